"""Q-learning and SARSA as agents."""

import itertools
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from design_agents.agent import WATCHES, Agent, Env, Watch
from design_agents.tabular.learning import Learner, run
from design_agents.tabular.worlds import GymnasiumWorld, StateNumbers
from design_agents.wrappers import native
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools
from design_envs.core.chance import new_stream
from design_envs.core.compiled import specialise
from design_envs.core.finite import FiniteTask
from design_envs.core.sampler import new_sampler, sampler_functions

MAX_TABLE_ENTRIES = 100_000_000
_STEPS_AT_ONCE = 500_000  # compiled code does not notice Ctrl-C


class TabularAgent(Agent):
    """Keeps `q`, states × actions, and predicts the action with the highest value."""

    on_policy: ClassVar[bool]
    stationary = True
    defaults: ClassVar[dict[str, Any]] = {
        "gamma": 0.99,
        "learning_rate": 1.0,  # divided by visits ** rate_decay
        "rate_decay": 0.5,  # 0 keeps the rate constant
        "choice": "epsilon-greedy",  # or "softmax"
        "epsilon": [1.0, 0.05],  # a number, or [first, last] over a call of learn
        "temperature": [1.0, 0.01],  # likewise
        "initial_value": 0.0,
        "use_masks": True,
    }
    search_space: ClassVar[dict[str, Any]] = {
        "gamma": [0.0, 0.6, 0.9, 0.99, 1.0],
        "rate_decay": "0.0:1.0",
        "epsilon": [1.0, [1.0, 0.05], [0.5, 0.0], [0.2, 0.0]],
    }

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        assert isinstance(env.action_space, spaces.Discrete)
        self.numbers, self._first_action = StateNumbers(env), int(env.action_space.start)
        n_actions, chosen = int(env.action_space.n), self.settings
        self.q = np.full(
            (self.numbers.count, n_actions), checks.number("initial_value", chosen["initial_value"])
        )
        self.visits = np.zeros(self.q.shape, np.int64)
        softmax = checks.one_of("choice", chosen["choice"], ["epsilon-greedy", "softmax"]) == "softmax"
        schedules = {
            name: [checks.number(name, value, *bounds) for value in checks.schedule(name, chosen[name])]
            for name, bounds in (("epsilon", (0, 1)), ("temperature", (1e-9, 1e9)))
        }
        self._exploration = schedules["temperature" if softmax else "epsilon"]
        self._rule: dict[str, Any] = {
            "on_policy": self.on_policy,
            "softmax": softmax,
            "use_masks": checks.flag("use_masks", chosen["use_masks"]),
            **{
                key: checks.number(key, chosen[key], 0, 1) for key in ("gamma", "learning_rate", "rate_decay")
            },
        }

    @classmethod
    def unsuited(cls, env: Env) -> str | None:
        states = StateNumbers(env).count
        if not isinstance(env.action_space, spaces.Discrete) or states == 0:
            return "it needs discrete observations and Discrete actions"
        if states * int(env.action_space.n) > MAX_TABLE_ENTRIES:
            return f"its table would have over {MAX_TABLE_ENTRIES:,} entries"
        return super().unsuited(env)

    def train(self, steps: int, watch: Watch) -> None:
        own_seed, world_seed = (
            np.random.SeedSequence([self.seed, self.steps_taken]).generate_state(2).tolist()
        )
        n_actions = self.q.shape[1]
        scratch: dict[str, Any] = {"allowed": np.ones(n_actions, np.int8), "weights": np.zeros(n_actions)}
        learner = Learner(self.q, self.visits, chance=new_stream(own_seed), **scratch, **self._rule)
        loop, world = self._loop_and_world(world_seed)

        first, last = self._exploration
        state, action, change = -1, 0, (last - first) / steps
        for done, goal in itertools.pairwise(sorted({steps * k // WATCHES for k in range(WATCHES + 1)})):
            for begun in range(done, goal, _STEPS_AT_ONCE):
                count = min(_STEPS_AT_ONCE, goal - begun)
                state, action = loop(learner, world, state, action, count, first + change * begun, change)
                self.steps_taken += count
            watch(goal)

    def _loop_and_world(self, seed: int) -> tuple[Callable[..., tuple[int, int]], Any]:
        host = native(self.env)
        if host is not None and host is self.numbers.host and host.task.evaluate is None:
            assert isinstance(host.task, FiniteTask)
            brief = int(host.episodes.brief_pool[0])
            return specialise(run, **sampler_functions(host.task)), new_sampler(host.task, brief, seed)
        return run, GymnasiumWorld(self.env, self.numbers, seed)

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        states = self.numbers.of(observations)
        # An action that was masked whenever its state came up still has its initial value: never pick it.
        tried = self.visits[states] > 0
        allowed = masks if masks is not None and self.settings["use_masks"] else np.ones_like(tried)
        allowed = np.where((allowed & tried).any(axis=1, keepdims=True), allowed & tried, allowed)
        return np.asarray(self._first_action + np.where(allowed, self.q[states], -np.inf).argmax(axis=1))

    def weights(self) -> dict[str, Array]:
        return {"q": self.q, "visits": self.visits}

    def set_weights(self, weights: dict[str, Array]) -> None:
        if not weights["q"].shape == weights["visits"].shape == self.q.shape:
            raise ValueError(f"the saved table has the shape {weights['q'].shape}, not {self.q.shape}")
        self.q[:], self.visits[:] = weights["q"], weights["visits"]


class QLearning(TabularAgent):
    """Learns towards the value of the best next action."""

    on_policy = False


class Sarsa(TabularAgent):
    """Learns towards the value of the next action that it takes."""

    on_policy = True
