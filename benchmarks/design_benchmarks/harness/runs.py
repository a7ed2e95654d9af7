"""One run: train an agent within its budget, and score its final policy."""

import contextlib
import functools
import json
import math
import os
import platform
import random
import sys
import time
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from gymnasium.envs.registration import EnvSpec

from design_agents.agent import Agent
from design_agents.registry import agent_class, make_agent
from design_benchmarks.blocks import encoded
from design_benchmarks.harness import sources
from design_benchmarks.harness.episodes import play_episodes
from design_benchmarks.harness.inputs import Inputs, loaded_libraries
from design_benchmarks.harness.results import Result, Run
from design_benchmarks.harness.scoring import Score, Scorer
from design_benchmarks.harness.tradeoffs import TradeoffScorer
from design_envs._support.imports import users_fault
from design_envs.core.budget import BudgetSpent, budget
from design_envs.core.env import DesignEnv
from design_envs.registry import REGISTRATION

# Points of a curve lie at least this share of the budget apart. Episodes cost more than an exact score.
_EXACT_SPACING, _SAMPLED_SPACING = 0.02, 0.08

AnyScorer = Scorer | TradeoffScorer


def execute(run: Run, on_loaded: Callable[[], None]) -> Result:
    """Do a run in this process, whose folder and generators it changes. A failure is noted in the result."""
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    result = Result.of(run, machine=machine, libraries=sources.library_versions(run.location))
    inputs = Inputs(run.folder)
    try:
        watching = inputs.watch() if run.has_users_files else contextlib.nullcontext()
        with warnings.catch_warnings(record=True) as caught, watching:
            _train_and_score(run, result, inputs, on_loaded)
        result.note = "; ".join(filter(None, [result.note, *dict.fromkeys(str(w.message) for w in caught)]))
    except (Exception, SystemExit) as error:
        result.failed, result.note = True, users_fault(error) or f"{type(error).__name__}: {error!s:.1000}"
    result.inputs, result.unseen = inputs.states | loaded_libraries(), inputs.unseen
    return result


def run_seed(run: Run) -> int:
    """Seeds 0, 1 and 2 would share streams in any agent that adds 1 for its next environment."""
    return int(np.random.SeedSequence([run.seed, zlib.crc32(run.env_id.encode())]).generate_state(1)[0] >> 1)


def _train_and_score(run: Run, result: Result, inputs: Inputs, on_loaded: Callable[[], None]) -> None:
    os.chdir(run.folder)
    sys.path += [root for root in run.import_roots if root not in sys.path]
    with inputs.paused():
        named = sources.digest(map(Path, run.files))
    if named != run.files_digest:
        raise ValueError("its code or data changed after the benchmark began; run the command again")
    truth, final, rough = _scorers(json.dumps(run.arguments), run.files_digest, run.split)
    result.task_inputs |= inputs.states
    kind, seed = agent_class(run.location), run_seed(run)
    result.reads_model, result.optimum = bool(kind.reads_model), truth.task.optimum_kind or ""

    env = DesignEnv(**truth.arguments())
    env.spec = EnvSpec(run.env_id, kwargs=run.arguments, **REGISTRATION)
    _seed_everything(env, seed)
    on_loaded()
    clock, due = _Clock(), 0.0
    with budget.of(run.budget, sealed=not kind.reads_model):
        agent = make_agent(run.location, env, seed, **run.settings)

        def watch(_: int = 0) -> None:
            nonlocal due
            if (steps := run.budget - int(budget.left[0])) >= due:
                seconds, score = clock.pause(), _score(rough, agent)
                result.curve.append([steps, round(seconds, 3), round(score.score, 4)])
                due = steps + run.budget * (_EXACT_SPACING if score.exact else _SAMPLED_SPACING)
                clock.resume()

        try:
            agent.learn(run.budget, watch)
        except BudgetSpent:
            result.note = "it was stopped at the end of its budget"
        result.steps = run.budget - int(budget.left[0])
        if result.steps > (result.curve[-1][0] if result.curve else 0):
            due = 0
            watch()
    result.seconds, result.settings = clock.pause(), agent.settings

    began, score = time.perf_counter(), _score(final, agent)
    result.scoring_seconds = time.perf_counter() - began
    result.score, result.mean_return, result.random_return, result.optimal_return = score[:4]
    vector = truth.task.reward_space is not None
    result.evaluation = "hypervolume" if vector else "exact" if score.exact else "episodes"
    places = np.unique(np.geomspace(1, max(len(score.return_by_step), 1), 40).round().astype(int))
    result.search_curve = [[int(n), score.return_by_step[n - 1]] for n in places if score.return_by_step]
    if run.seed == 0 and not vector:
        _keep_design(truth, agent, result)


def _score(scorer: AnyScorer, agent: Agent) -> Score:
    with budget.of():
        return scorer.score(agent)


@functools.lru_cache(maxsize=1)
def _scorers(arguments: str, files_digest: str, split: str) -> tuple[DesignEnv, AnyScorer, AnyScorer]:
    """Runs on one task follow each other, so they share its model, its optimum and its random return."""
    env = DesignEnv(**json.loads(arguments))
    scored: str | Sequence[int] = split
    if split not in env.task.briefs:  # a task without validation briefs lends its last training briefs
        train = env.task.briefs["train"]
        kept = len(train) - math.ceil(len(train) / 10)
        scored = list(train[kept:])
        env = DesignEnv(**env.arguments(briefs=list(train[: max(kept, 1)])))
    kind = Scorer if env.task.reward_space is None else TradeoffScorer
    return env, kind(env, scored), kind(env, env.arguments()["briefs"], rough=True)


def _seed_everything(env: DesignEnv, seed: int) -> None:
    """So that an agent which draws from a global generator, or never seeds its environment, repeats too."""
    seeds = np.random.SeedSequence(seed).generate_state(5).tolist()
    env.reset(seed=seeds[0])
    env.action_space.seed(seeds[1])
    random.seed(seeds[2])
    np.random.seed(seeds[3])  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seeds[4])


def _keep_design(env: DesignEnv, agent: Agent, result: Result) -> None:
    briefs = [env.task.briefs["test"][0]]
    agent = agent.for_brief(briefs[0])
    with budget.of():
        state = play_episodes(env, agent, 1, briefs).final_states[0]
    result.design, result.picture = env.task.describe(state), encoded(env.task.picture(state))


class _Clock:
    """Seconds of training: it stands still while the curve is scored."""

    def __init__(self) -> None:
        self._seconds, self._since = 0.0, time.perf_counter()

    def pause(self) -> float:
        self._seconds += time.perf_counter() - self._since
        return self._seconds

    def resume(self) -> None:
        self._since = time.perf_counter()
