"""Tasks in plain Python: the rules are methods, and a state is an object that holds anything."""

import copy
import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import spaces

from design_envs.core.arrays import Array
from design_envs.core.discovery import Discovery
from design_envs.core.finite import FiniteTask
from design_envs.core.observations import leaves
from design_envs.core.rules import Rules
from design_envs.core.task import Task


class PlainTask(Task):
    """A task whose rules are ordinary methods, with lists, dicts, a debugger and real tracebacks.

    A subclass sets `observation_space`, `action_space` and `horizon`, and writes `start`, `transition` and
    `observe`. A state is an object on which those set any attributes. Draw random numbers only by passing
    `chance` to the functions of `design_envs.core.chance`.
    """

    state_dtype = object

    def start(self, state: Any, brief: int, chance: Array) -> None:
        """Begin an episode.

        Args:
            state: an empty object, on which to set all that changes in an episode.
            brief: the number of the episode's brief; 0 in a task without briefs.
            chance: the source of random draws.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method start(self, state, brief, chance)")

    def transition(self, state: Any, action: Any, chance: Array) -> tuple[Any, bool]:
        """Take one step, by changing the state.

        Args:
            state: the episode's state.
            action: an int, or an array if the actions are not `Discrete`.
            chance: the source of random draws.

        Returns:
            The reward (a list, with vector rewards), and whether the episode terminates.
        """
        raise NotImplementedError(
            f"{type(self).__name__} needs a method transition(self, state, action, chance)"
        )

    def observe(self, state: Any) -> Any:
        """What the agent sees of a state: a number, nested lists, an array or a dict of those.

        Args:
            state: one episode's state.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method observe(self, state)")

    def mask(self, state: Any) -> Any:
        """A list of whether each `Discrete` action has an effect in a state. By default all do.

        Args:
            state: one episode's state.
        """
        return [True] * getattr(self.action_space, "n", 0)

    def generate(self, state: Any, brief: int, chance: Array) -> None:
        """Set a new instance on the state, before `start`. Its draws depend on the brief's number alone.

        Args:
            state: an empty object.
            brief: the brief's number.
            chance: the source of random draws.
        """

    def describe(self, state: Any) -> dict[str, Any]:
        return {name: _as_json(value) for name, value in vars(state).items()}

    @property
    def data(self) -> Any:
        return self

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        own = type(self)
        transition = _transition if self.reward_space is None else _transition_with_rewards
        observe = _observe_number if isinstance(self.observation_space, spaces.Discrete) else _observe
        generate = None if own.generate is PlainTask.generate else own.generate
        return Rules(_start, transition, observe, _mask, generate=generate)


class PlainFiniteTask(PlainTask, FiniteTask):
    """A `PlainTask` with finitely many states, which also gets an exact model and optimum.

    The states are found by trying every action and every draw, and are numbered in the order of their
    observations. So the observation must show the whole state. To keep more in it, such as a history for a
    picture, or to generate instances, set `n_states` and write `number` and `restore` yourself.
    """

    def number(self, state: Any) -> int:
        """The number of a state, from 0 to `n_states` - 1.

        Args:
            state: one episode's state.
        """
        return self._found.number(state)

    def restore(self, state: Any, brief: int, number: int) -> None:
        """Rebuild a state from its number.

        Args:
            state: an empty object, or one that `generate` has filled.
            brief: the brief's number.
            number: what `number` gave.
        """
        vars(state).update(copy.deepcopy(vars(self._found.states[number])))

    @functools.cached_property
    def n_states(self) -> int:  # type: ignore[override]
        return len(self._found.states)

    @functools.cached_property
    def _found(self) -> Discovery:
        return Discovery(self)

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        return super().rules._replace(number=type(self).number, restore=type(self).restore)


def _start(task: PlainTask, state: SimpleNamespace, brief: int, chance: Array) -> None:
    task.start(state, int(brief), chance)


def _transition(task: PlainTask, state: SimpleNamespace, action: Any, chance: Array) -> tuple[Any, bool]:
    if Discovery.is_final(state):
        return 0.0, True
    outcome = task.transition(state, action.copy() if np.ndim(action) else int(action), chance)
    if not (isinstance(outcome, tuple) and len(outcome) == 2):
        raise ValueError(f"transition must end in `return reward, terminated`, but gave {outcome!r:.200}")
    return outcome[0], bool(outcome[1])


def _transition_with_rewards(task: PlainTask, state: Any, action: Any, chance: Array, rewards: Array) -> bool:
    vector, terminated = _transition(task, state, action, chance)
    _fill(rewards, vector, "the reward")
    return terminated


def _observe_number(task: PlainTask, state: SimpleNamespace) -> int:
    if np.asarray(seen := task.observe(state)).dtype.kind not in "biu" or np.ndim(seen):
        raise ValueError(f"observe must return a whole number for a Discrete space, not {seen!r:.200}")
    return int(seen)


def _observe(task: PlainTask, state: SimpleNamespace, observation: Any) -> None:
    space, seen = task.observation_space, task.observe(state)
    if isinstance(space, spaces.Dict) and not (isinstance(seen, dict) and seen.keys() == space.keys()):
        raise ValueError(f"observe must return a dict with the keys {list(space)}, not {seen!r:.200}")
    filled = np.zeros(np.shape(observation), observation.dtype)  # the numbers in a record are no views
    for (name, _, field), (*_, values) in zip(leaves(space, filled), leaves(space, seen), strict=True):
        _fill(field, values, f"the {name}")
    for key in filled.dtype.names or [...]:
        observation[key] = filled[key]


def _mask(task: PlainTask, state: SimpleNamespace, allowed: Array) -> None:
    _fill(allowed, np.asarray(task.mask(state), np.bool_), "the mask")


def _fill(target: Array, values: Any, name: str) -> None:
    if np.shape(values) != target.shape:
        raise ValueError(f"{name} must have the shape {target.shape}, not {np.shape(values)}")
    target[...] = values


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [*map(_as_json, sorted(value, key=repr) if isinstance(value, set | frozenset) else value)]
    return value if isinstance(value, int | float | str | None) else repr(value)
