"""The optimum of the tasks with vector rewards."""

from typing import Any

import numpy as np

from design_agents.agent import Env
from design_agents.specialist import Specialist
from design_envs.condo.designs import pareto_designs
from design_envs.condo.tasks.actions import FORWARD
from design_envs.condo.tasks.base import CatalogueTask
from design_envs.condo.tasks.mo_condo import MOCondo
from design_envs.core.arrays import Array, Bools, Ints
from design_envs.shading.tasks.mo_shading import MOShading


class FrontOracle(Specialist):
    """Reads the true front, and builds its designs in turn: one in each row of a batch."""

    task: MOCondo | MOShading
    tasks = (MOCondo, MOShading)
    reads_model = True
    stationary = False  # one observation gives another action in another row
    vector_rewards = True

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._front = _front_designs(self.task)

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return self._towards(observations, self._front[np.arange(len(observations)) % len(self._front)])

    def towards_nearest(self, observation: Array) -> int:
        """The next move towards the design of the front that keeps most of what is built."""
        if isinstance(self.task, MOCondo):
            kept = _kept(self.task, observation[None], self._front)
        else:
            kept = observation[self.task.data.edits.first[:-1] + self._front].sum(axis=1)
        return int(self._towards(observation[None], self._front[[kept.argmax()]])[0])

    def _towards(self, observations: Array, goals: Ints) -> Array:
        if isinstance(self.task, MOCondo):
            return assemble(self.task, observations, goals)
        return _edit(self.task, observations, goals)


def _front_designs(task: MOCondo | MOShading) -> Ints:
    if isinstance(task, MOShading):
        return task.front_designs()
    metrics = [task.catalogue.metric_number(name) for name in task.metrics]
    if (designs := pareto_designs(task.catalogue, metrics, {}, ties=False)) is None:
        raise ValueError("this catalogue's front is too large to list; choose fewer metrics")
    return designs


def _kept(task: CatalogueTask, choices: Ints, goals: Ints) -> Ints:
    """How many components, from the first on, hold the goal's option."""
    right = (choices > 0) & (task.catalogue.starts[:-1] + choices - 1 == goals)
    return np.asarray(right.cumprod(axis=1).sum(axis=1))


def assemble(task: CatalogueTask, choices: Ints, goals: Ints) -> Array:
    """Go back to the first wrong option, swap it until it is the goal's, then go on, or finish."""
    held, kept = np.count_nonzero(choices, axis=1), _kept(task, choices, goals)
    swap, end, back = task.action_names.index("W"), task.action_names.index("E"), FORWARD + 1
    return np.select([kept == choices.shape[1], kept == held, kept == held - 1], [end, FORWARD, swap], back)


def _edit(task: MOShading, observations: Array, goals: Ints) -> Array:
    """Set the first gene that differs from the goal's, and stop when none does."""
    rows, edits = np.arange(len(goals)), task.data.edits.first[:-1] + goals
    missing = observations[rows[:, None], edits] == 0
    return np.where(missing.any(axis=1), edits[rows, missing.argmax(axis=1)], task.action_names.index("stop"))
