"""Rules for the condo tasks."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from design_agents.agent import Env
from design_agents.oracles.fronts import assemble
from design_agents.rules.trial import TriedRule
from design_agents.specialist import Specialist
from design_envs.condo.integer_program import IntegerProgram
from design_envs.condo.tasks.actions import FORWARD
from design_envs.condo.tasks.condo import Condo
from design_envs.condo.tasks.condo_brief import CondoBrief
from design_envs.condo.tasks.condo_paper import CondoPaper
from design_envs.core.arrays import Array, Bools

BACK = FORWARD + 1


class FixedDesign(Specialist):
    """Builds the catalogue's design of highest utility, however many swaps that takes."""

    task: Condo
    tasks = (Condo,)
    rule = reads_model = stationary = True

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._design = IntegerProgram(self.task.catalogue, {}).best(self.task.merits @ self.task.weights)

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return assemble(self.task, observations, np.asarray(self._design))


class OneCladding(TriedRule, Specialist):
    """Goes to the last component, swaps until one option comes up, and then collects E's reward for ever."""

    task: CondoPaper
    tasks = (CondoPaper,)
    learns = True

    def candidates(self) -> Sequence[Any]:
        return range(*self.task.catalogue.starts[-2:])

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        swap, end = map(self.task.action_names.index, "WE")
        early = observations < self.task.catalogue.starts[-2]
        return np.select([early, observations == self.choice], [FORWARD, end], swap)


class Threshold(TriedRule, Specialist):
    """Keeps a candidate if its utility, plus a price times its cheapness, reaches a bar.

    The price falls as more of the budget is spare. The three parameters are the bar, the price with nothing
    spare, and how fast it falls. Over the budget it swaps or, if no swap can help, goes back.
    """

    task: CondoBrief
    tasks = (CondoBrief,)
    learns = True

    def candidates(self) -> Sequence[Any]:
        return list(itertools.product((0, -0.25, 0.25), (2, 1, 3, 5), (2, 1, 4, 0.5, 8)))

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        seen = dict(zip(self.task.observation_names, observations.T, strict=True))
        bar, first_price, fall = self.choice
        price = first_price * np.exp(-fall * seen["spare each"].clip(0))
        good = seen["standing"] + price * seen["thrift"] >= bar
        keep = good & (seen["over"] == 0) & (seen["excluded"] == 0)
        last = seen[f"on the table: {self.task.catalogue.components[-1]}"] > 0
        swap, end = map(self.task.action_names.index, "WE")
        return np.select([seen["over before"] > 0, keep & last, keep], [BACK, end, FORWARD], swap)
