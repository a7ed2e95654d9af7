"""Rules that look up a design which they have seen before, and go straight to it."""

from typing import Any, ClassVar

import numpy as np

from design_agents.agent import Env, Watch
from design_agents.oracles.parametric import BestKnownRoom
from design_agents.specialist import Specialist
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools
from design_envs.core.env import DesignEnv
from design_envs.core.vector import DesignVectorEnv
from design_envs.shading.factors import ROTATION
from design_envs.shading.tasks.shading import Shading


class BestSeen(Specialist):
    """Notes the random designs with which episodes start, and builds the best of them for the brief."""

    task: Shading
    tasks = (Shading,)
    rule = stationary = learns = True
    defaults: ClassVar[dict[str, Any]] = {"designs": 1000}

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._genes, self._turns = len(self.task.action_names) - 1, self.task.building.sizes[ROTATION]
        self._seen = np.zeros((1, self._genes + 3), np.float32)  # a row a design: its genes, then its merits

    def train(self, steps: int, watch: Watch) -> None:
        count, host = min(checks.whole_number("designs", self.settings["designs"]), steps), self.env.unwrapped
        assert isinstance(host, DesignEnv)
        batch = DesignVectorEnv(num_envs=count, **host.arguments())
        self._seen = batch.reset(seed=self.seed)[0][:, : self._genes + 3]
        self.steps_taken += count

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        genes, merits = np.hsplit(self._seen, [self._genes])
        weights, limits = np.hsplit(observations[:, self._genes + 3 : self._genes + 9], 2)
        shortfall = sum((limits[:, [goal]] - merits[:, goal]).clip(0) for goal in range(3))
        fits_site = observations[:, -self._turns :] @ genes[:, -self._turns :].T > 0
        worth = np.where(shortfall > 0, -shortfall, weights @ merits.T)
        goals = genes[np.where(fits_site, worth, -np.inf).argmax(axis=1)]
        missing = (goals > 0) & (observations[:, : self._genes] == 0)
        return np.where(missing.any(axis=1), missing.argmax(axis=1), self.task.action_names.index("stop"))

    def weights(self) -> dict[str, Array]:
        return {"seen": self._seen}

    def set_weights(self, weights: dict[str, Array]) -> None:
        self._seen = weights["seen"]


class NearestBrief(BestKnownRoom):
    """Goes to the best known room of whichever of the first training briefs is most like the client's."""

    rule = True
    defaults: ClassVar[dict[str, Any]] = {"briefs": 60}

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        count = checks.whole_number("briefs", self.settings["briefs"], most=len(self.task.briefs["train"]))
        self._as_observed = self._as_observed[:count]
