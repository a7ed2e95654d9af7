"""Evaluate designs safely: a failure costs one design, and a result is remembered."""

import os
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np

from design_envs._support.pool import count_jobs
from design_envs.core import checks
from design_envs.core.arrays import Floats, Ints
from design_envs.core.typed import typed
from design_envs.parametric.journal import Journal
from design_envs.parametric.problem import Problem
from design_envs.parametric.program import Program
from design_envs.parametric.workers import Attempt, Workers, attempt

MAX_JOBS = 256
# Results are forgotten when they fill this many bytes. A design seldom recurs where a range is continuous.
MEMORY_IF_FINITE, MEMORY_IF_CONTINUOUS = 250_000_000, 1_000_000
NOT_FINITE = "a figure is NaN or infinite"


class AllFailedError(ValueError):
    """No design could be evaluated."""


def keys_of(genes: Floats) -> list[bytes]:
    """For each row, a key that equal designs share."""
    rows = np.ascontiguousarray(genes + 0.0)  # adding 0 turns -0 into 0
    keys: list[bytes] = rows.view(f"V{rows.shape[1] * 8}").ravel().tolist()
    return keys


class Evaluator:
    """Call it with rows of genes for rows of figures. Those of a design that failed are not finite.

    Args:
        jobs: how many processes evaluate at once; -1 is one a core. With 0 and no timeout, this one does.
        journal: a file in which each result is saved as it ends, and from which earlier ones are taken.
        patience: if this many designs fail before any succeeds, `AllFailedError` says why.
        on_result: is told how many designs have just been evaluated.
    """

    @typed
    def __init__(
        self,
        problem: Problem,
        jobs: int = 0,
        journal: str | os.PathLike[str] | None = None,
        patience: int = 20,
        on_result: Callable[[int], None] = lambda count: None,
    ) -> None:
        self.problem, self.on_result = problem, on_result
        self.patience = checks.whole_number("patience", patience)
        self.jobs = count_jobs(jobs, 0, MAX_JOBS)
        if problem.timeout is not None:
            if isinstance(problem.evaluate, Program):
                raise ValueError("give the timeout to the Program, not to the Problem")
            self.jobs = max(self.jobs, 1)
        self.errors: dict[bytes, str] = {}
        self._known: dict[bytes, Floats] = {}
        memory = MEMORY_IF_FINITE if problem.size < np.inf else MEMORY_IF_CONTINUOUS
        self._room = memory // (200 + 8 * (len(problem.parameters) + len(problem.figures)))
        self._workers: Workers | None = None
        self._journal = None if journal is None else Journal(journal, problem)
        # Looking up the results of a batched function in this process would cost more than the function.
        self._remembers = bool(not problem.quick or self.jobs or self._journal)
        for genes, figures, error in self._journal.recover() if self._journal else ():
            self._remember(genes[None], figures[None], [error])
        self.recovered = len(self._known)
        self._has_worked = self.recovered > 0

    def __call__(self, genes: Floats) -> Floats:
        if len(self._known) + len(self.errors) > self._room and self._has_worked and not self._journal:
            self._known.clear()
            self.errors.clear()
        figures = np.empty((len(genes), len(self.problem.figures)))
        if not self._remembers:
            self._compute(genes, figures)
            return figures
        keys = keys_of(genes)
        fresh = {key: row for row, key in enumerate(keys) if key not in self._known}
        self._compute(genes[list(fresh.values())], figures[: len(fresh)])
        for row, key in enumerate(keys):
            figures[row] = self._known[key]
        return figures

    def errors_of(self, genes: Floats) -> list[str]:
        """Why each of some designs of the latest call failed."""
        return [self.errors.get(key, "") for key in keys_of(genes)]

    def require_success(self) -> None:
        """Raise `AllFailedError` if designs were tried and none has worked."""
        if self.errors and not self._has_worked:
            key, error = next(iter(self.errors.items()))
            (design,) = self.problem.designs(np.frombuffer(key)[None])
            values = ", ".join(f"{name}={value!r}" for name, value in design.items())
            raise AllFailedError(
                f"every design failed ({len(self.errors):,} tried). {error} (the first was {values:.200})"
            )

    def close(self) -> None:
        """End any workers. A later call starts new ones."""
        workers, self._workers = self._workers, None
        if workers:
            workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _compute(self, genes: Floats, figures: Floats) -> None:
        rows = np.arange(len(genes))
        calls = min(max(self.jobs, 1), len(rows)) if self.problem.batched else len(rows)
        pending: list[Ints] = [rows] if calls == 1 else np.array_split(rows, calls) if calls else []
        try:
            while pending:
                batches, pending = pending, list[Ints]()
                for batch, result in self._attempts(genes, batches):
                    if not isinstance(result, str) or len(batch) == 1:
                        figures[batch] = np.nan if isinstance(result, str) else result
                        self._record(genes.take(batch, axis=0), figures.take(batch, axis=0), result)
                    else:  # some design in the batch is at fault: find out which
                        pending += np.array_split(batch, 2 if self._has_worked else len(batch))
        except BaseException:
            self.close()
            raise

    def _attempts(self, genes: Floats, batches: list[Ints]) -> Iterator[tuple[Ints, Attempt]]:
        if not self.jobs:
            return ((batch, attempt(self.problem, genes.take(batch, axis=0))) for batch in batches)
        self._workers = self._workers or Workers(self.problem, self.jobs)
        attempts = self._workers.attempts([genes[batch] for batch in batches])
        return ((batches[place], result) for place, result in attempts)

    def _record(self, genes: Floats, figures: Floats, result: Attempt) -> None:
        failed = self.problem.violations(figures) == np.inf
        self._has_worked = self._has_worked or not failed.all()
        if self._remembers or failed.any():
            errors = [(result if isinstance(result, str) else NOT_FINITE) * bad for bad in failed.tolist()]
            self._remember(genes, figures, errors)
            if self._journal:
                self._journal.add(genes, figures, errors)
        self.on_result(len(genes))
        if len(self.errors) >= self.patience:
            self.require_success()

    def _remember(self, genes: Floats, figures: Floats, errors: list[str]) -> None:
        for key, row, error in zip(keys_of(genes), figures, errors, strict=True):
            if self._remembers:
                self._known[key] = row
            if error:
                self.errors[key] = error
