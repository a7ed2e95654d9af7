"""The search methods as agents, which play `Parametric-v0` an evaluation a step."""

from typing import Any, ClassVar

import numpy as np

from design_agents.agent import Env
from design_agents.search.methods import settings_of
from design_agents.search.protocol import Method
from design_agents.search.searcher import Searcher
from design_agents.specialist import Specialist
from design_envs.core.arrays import Array, Bools, Floats
from design_envs.parametric.tasks.parametric import Parametric


class _Player:
    """One episode's search. It proposes a round's designs one by one, and tells their outcomes together."""

    def __init__(self, searcher: Searcher, task: Parametric) -> None:
        self._searcher, self._task = searcher, task
        self._actions = task.action_of(searcher.ask())
        self._seen: list[Floats] = []

    def first(self) -> Array:
        return np.asarray(self._actions[0])

    def next(self, observation: Floats) -> Array:
        if not self._searcher.ending:
            self._seen.append(observation)
        if len(self._seen) == len(self._actions):
            objectives, violations = self._task.outcome_of(np.array(self._seen))
            unseen = len(self._task.problem.figures) - objectives.shape[1]
            self._searcher.tell(np.pad(objectives, [(0, 0), (0, unseen)]), violations)
            self._seen = []
            if not self._searcher.ending:  # after which it repeats a design, and gains nothing
                self._actions = self._task.action_of(self._searcher.ask())
        return np.asarray(self._actions[len(self._seen)])


class SearchAgent(Specialist):
    """Knows the problem's ranges, and learns all else from observations. Its settings are its method's."""

    method: ClassVar[Method]
    task: Parametric
    tasks = (Parametric,)
    stationary = False

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._players: dict[int, _Player] = {}
        self._seeds = np.random.default_rng(self.seed)

    @classmethod
    def setting_names(cls) -> set[str]:
        return set(settings_of(cls.method))

    @classmethod
    def unsuited_task(cls, task: Parametric) -> str | None:
        try:
            Searcher(task.problem, cls.method, task.horizon)
        except ValueError as error:
            return str(error)
        return None

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        task, actions = self.task, []
        for episode, observation in enumerate(np.array(observations)):
            if starts[episode]:
                seed = int(self._seeds.integers(2**31))
                searcher = Searcher(task.problem, type(self).method, task.horizon, seed, **self.settings)
                self._players[episode] = _Player(searcher, task)
            player = self._players[episode]
            actions.append(player.first() if starts[episode] else player.next(observation))
        return np.array(actions)
