"""One call of an evaluator: here, or in a process where a crash or an endless loop costs only that call."""

import math
import pickle
import sys
from collections.abc import Collection
from typing import NamedTuple

from design_envs._support.pool import Process
from design_envs.core.arrays import Floats
from design_envs.parametric.opened import noting_files
from design_envs.parametric.problem import Problem
from design_envs.parametric.program import Program


class Attempt(NamedTuple):
    result: Floats | str  # a row of figures for each design, or why the call failed
    files: Collection[str] = ()  # those that it read


def attempt(problem: Problem, genes: Floats, note_files: bool = False) -> Attempt:
    """One call of the evaluator, in this process."""
    if note_files:
        with noting_files() as files:
            return Attempt(attempt(problem, genes).result, files)
    try:
        return Attempt(problem.compute(genes))
    except (Exception, SystemExit) as error:
        return Attempt(f"{type(error).__name__}: {error}"[:500])


class Worker(Process):
    """Calls a function in a process of its own. A `Program` needs none, since it starts one for each call."""

    def __init__(self, problem: Problem, note_files: bool) -> None:
        super().__init__()
        self._problem, self._note_files = problem, note_files
        self._packed = b"" if isinstance(problem.evaluate, Program) else _pack(problem)

    def attempt(self, genes: Floats) -> Attempt:
        if not self._packed:
            return attempt(self._problem, genes, self._note_files)
        try:
            loaded = [] if self.is_running else self.call(_load, self._packed)  # which is not timed
        except ChildProcessError as error:
            raise ValueError(f"another process cannot load the evaluator ({error}): {_ADVICE}") from None
        try:
            timeout = self._problem.timeout or math.inf
            result, files = self.call(_attempt_here, genes, self._note_files, timeout=timeout)
        except TimeoutError as error:
            return Attempt(str(error))
        except ChildProcessError:
            return Attempt("the evaluator's process crashed")
        return Attempt(result, [*loaded, *files])

    def close(self) -> None:
        super().close()
        if isinstance(self._problem.evaluate, Program):
            self._problem.evaluate.stop()


_ADVICE = "use 0 jobs and no timeout"
_loaded: list[Problem] = []


def _pack(problem: Problem) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(problem))
    except (TypeError, ValueError, pickle.PicklingError) as error:
        raise ValueError(f"the evaluator cannot be sent to another process ({error}): {_ADVICE}") from None


def _load(packed: bytes) -> list[str]:
    sys.dont_write_bytecode = True  # Python trusts it by size and second, so it can miss a quick edit
    with noting_files() as files:
        _loaded.append(pickle.loads(packed).frozen())
    return list(files)


def _attempt_here(genes: Floats, note_files: bool) -> Attempt:
    return attempt(_loaded[0], genes, note_files)
