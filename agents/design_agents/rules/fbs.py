"""Rules that name a designer's next move in `FBSAssist-v0`, from the latest few."""

from typing import Any, ClassVar

import numpy as np

from design_agents.agent import Env, Watch
from design_agents.specialist import Specialist
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools, Ints
from design_envs.fbs.tasks.fbs_assist import FBSAssist


class _Remembering(Specialist):
    task: FBSAssist
    tasks = (FBSAssist,)
    rule = True
    stationary = False

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._none = len(self.task.action_names)  # the observation before a designer's first move
        self._latest: Ints = np.empty((0, 0), np.int64)

    def _remember(self, observations: Ints, starts: Bools, length: int) -> Ints:
        """Each episode's latest moves, the oldest first."""
        if starts.all():
            self._latest = np.empty((len(starts), length), np.int64)
        self._latest[starts] = self._none
        self._latest = np.column_stack([self._latest[:, 1:], observations])
        return self._latest


class MoveBeforeLast(_Remembering):
    """Names the move before last, since designers often alternate between two stages."""

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return self._remember(observations, starts, 2)[:, 0] % self._none


class CountTable(_Remembering):
    """Counts in training what follows each run of `length` moves, and names the most frequent.

    After a run that it never saw, it uses the longest ending of that run which it did see.
    """

    learns = True
    defaults: ClassVar[dict[str, Any]] = {"length": 5}

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._length = checks.whole_number("length", self.settings["length"], most=5)
        self.counts = np.zeros([self._none + 1] * self._length + [self._none], np.int64)

    def train(self, steps: int, watch: Watch) -> None:
        run = (self._none,) * self._length
        self.env.reset(seed=self.seed + self.steps_taken)
        for step in range(steps):
            move, _, terminated, truncated, _ = self.env.step(0)
            self.counts[(*run, move)] += 1
            run = (*run[1:], move)
            if (terminated or truncated) and step < steps - 1:
                run = (self._none,) * self._length
                self.env.reset()
        self.steps_taken += steps

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        runs, table = self._remember(observations, starts, self._length), self.counts
        found = np.zeros((len(runs), self._none), np.int64)
        for oldest in range(self._length):
            found = np.where(found.any(axis=1, keepdims=True), found, table[tuple(runs[:, oldest:].T)])
            table = table.sum(axis=0)
        return np.asarray(found.argmax(axis=1))

    def weights(self) -> dict[str, Array]:
        return {"counts": self.counts}

    def set_weights(self, weights: dict[str, Array]) -> None:
        self.counts = weights["counts"]
