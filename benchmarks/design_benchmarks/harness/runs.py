"""One run: train an agent on an environment with one seed, and score its final policy."""

import functools
import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from design_agents.agent import Env
from design_agents.planning import ConvergenceWarning
from design_agents.registry import make_agent
from design_benchmarks.harness.scoring import Scorer
from design_benchmarks.harness.suites import Entry


@dataclass(frozen=True, eq=False)
class Run:
    entry: Entry
    agent: str
    seed: int
    steps: int


@dataclass
class Result:
    """A row of `scores.csv`, with the run's learning curve."""

    env: str
    agent: str
    seed: int
    score: float = math.nan
    mean_return: float = math.nan
    random_return: float = math.nan
    optimal_return: float = math.nan
    optimum: str = ""  # exact, estimate, bound or best known
    evaluation: str = ""  # exact or episodes
    reads_model: bool = False
    steps: int = 0
    seconds: float = math.nan  # of training, without the scoring
    note: str = ""
    failed: bool = False
    curve: list[tuple[int, float]] = field(default_factory=list)  # steps, and the score on training briefs


def execute(run: Run, report: Callable[[int], None] = lambda _: None) -> Result:
    """Do a run. If it raises, the result holds the cause, so that the other runs can go on."""
    result = Result(run.entry.label, run.agent, run.seed)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            _train_and_score(run, result, report)
        result.note = "; ".join(dict.fromkeys(str(warning.message) for warning in caught))
    except Exception as error:
        result.failed, result.note = True, f"{type(error).__name__}: {error}"
    return result


def _train_and_score(run: Run, result: Result, report: Callable[[int], None]) -> None:
    env, final, rough = _env_and_scorers(run.entry)
    began, watching = time.perf_counter(), 0.0
    agent = make_agent(run.agent, env, run.seed)

    def watch(steps: int) -> None:
        nonlocal watching
        paused = time.perf_counter()
        result.curve.append((steps, rough.score(agent).score))
        report(steps)
        watching += time.perf_counter() - paused

    if agent.learns:
        watch(0)
    agent.learn(run.steps, watch)
    result.seconds = time.perf_counter() - began - watching
    result.score, result.mean_return, result.random_return, result.optimal_return, exact = final.score(agent)
    bare: Any = env.unwrapped
    result.optimum, result.evaluation = bare.task.optimum_kind or "", "exact" if exact else "episodes"
    result.reads_model, result.steps = agent.reads_model, agent.steps_taken


@functools.lru_cache(maxsize=1)
def _env_and_scorers(entry: Entry) -> tuple[Env, Scorer, Scorer]:
    """Runs on one entry follow each other, so they share its model, its optimum and its random return."""
    env = entry.make()
    return env, Scorer(env), Scorer(env, "train", rough=True)
