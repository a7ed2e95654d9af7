"""What the engine needs of a task: its rules, its data, and the form of its state."""

from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numba.extending import is_jitted

from design_envs.core.arrays import Array, Bools, record_of
from design_envs.core.chance import restart
from design_envs.core.compiled import inlined, specialise, uncompiled

# One episode's state: a record with named fields, a flat row, or in plain Python an object.
State = Any

_FIRST_HELD_OUT = 10**12
GENERATED: Mapping[str, Sequence[int]] = {
    "train": range(_FIRST_HELD_OUT),
    "validation": range(_FIRST_HELD_OUT, _FIRST_HELD_OUT + 1000),
    "test": range(_FIRST_HELD_OUT + 1000, _FIRST_HELD_OUT + 2000),
}


class Rules(NamedTuple):
    """The functions of a task. Each takes the task's `data`, then one episode's `state`.

    If all are decorated with `@inlined`, a step runs as machine code. If not, it runs as Python.

    Attributes:
        start: `start(data, state, brief, chance)` fills the state, which comes as zeros. `brief` is 0 in a
            task without briefs.
        transition: `transition(data, state, action, chance)` changes the state and returns
            `(reward, terminated)`. With vector rewards it fills a fifth argument, `rewards`, and returns
            `terminated` alone.
        observe: `observe(data, state, observation)` fills the observation, which comes as zeros: an array
            or, for a `Dict` space, a record with a field for each key. For a `Discrete` space it takes no
            third argument, and returns the number. What it leaves out is hidden from the agent.
        mask: `mask(data, state, allowed)` writes 1 for each action that is allowed. Without it, all are.
        number: in a finite task, `number(data, state)` returns the state's number.
        restore: in a finite task, `restore(data, state, brief, number)` fills the state from its number.
        generate: `generate(data, state, brief, chance)` writes an instance into the state, before `start` or
            `restore`. Its draws depend on the brief's number alone, so a number names an instance.
    """

    start: Callable[..., None]
    transition: Callable[..., Any]
    observe: Callable[..., Any]
    mask: Callable[..., None] | None = None
    number: Callable[..., int] | None = None
    restore: Callable[..., None] | None = None
    generate: Callable[..., None] | None = None


def named_state(**fields: Any) -> np.dtype[Any]:
    """The `state_dtype` of a state with named fields, which rules read as `state.name`.

    Args:
        fields: each one's type, such as `int`, `float` or `numpy.int8`; for an array, `(type, shape)`.

    Returns:
        A numpy record type. The rules are compiled once for each such type.

    Example:
        `named_state(placed=int, budget=float, grid=(int, (4, 4)))`
    """
    if taken := [name for name in fields if hasattr(np.record, name)]:
        raise ValueError(f"a field cannot be called {taken[0]!r}, as numpy's records use that name")
    return record_of(fields)


def capacity(length: int) -> int:
    """A length for an array in a named state, rounded up so that tasks of like size share machine code."""
    return max(8, 1 << (length - 1).bit_length())


class Definition:
    """The attributes of a `Task` from which its episodes are run."""

    rules: Rules
    data: Any
    state_dtype: Any = np.int64
    state_size: int
    observation_space: spaces.Space[Any]
    action_space: spaces.Space[Any]
    reward_space: spaces.Box | None = None
    horizon: int
    briefs: Mapping[str, Sequence[int]] = {"train": (0,), "validation": (0,), "test": (0,)}
    # If the transition is a few branches on the action, a batch is stepped action by action, so that the
    # processor guesses them right. Each episode has its own stream, so the order changes no result.
    branches_on_action: bool = False
    evaluate: Callable[[Array, Array, Bools], None] | None = None

    @property
    def state_layout(self) -> np.dtype[Any]:
        """The type of one whole state."""
        kind = np.dtype(self.state_dtype)
        return kind if kind.names or kind.hasobject else np.dtype((kind, (self.state_size,)))

    def __getstate__(self) -> dict[str, Any]:
        """What is `_kept` can be made again, and is large or holds machine code."""
        return {name: value for name, value in vars(self).items() if name != "_kept"}


def merged(task: Definition, template: Callable[..., Any], **changes: Any) -> Any:
    """A generic loop with a task's rules in it. It is kept, as looking for a user's edits is slow."""
    kept, key = vars(task).setdefault("_kept", {}), (template, task.rules, *changes.items())
    if key not in kept:
        kept[key] = specialise(template, **functions_of(task) | changes)
    return kept[key]


def cells_of(states: Array) -> Array:
    """The view of some states through which `clear` empties one: their bytes, unless they are objects."""
    return states if states.dtype.hasobject else states.view(np.uint8).reshape(len(states), -1)


def functions_of(task: Definition) -> dict[str, Any]:
    """What `specialise` puts into a generic loop: the rules, defaults for those left out, and `clear`."""
    rules, allow_all, keep_instance = task.rules, _allow_all, _keep_instance
    if not is_jitted(rules.start):  # then the data and the state may be anything
        allow_all, keep_instance = uncompiled(allow_all), uncompiled(keep_instance)
    return rules._asdict() | {
        "mask": rules.mask or allow_all,
        "generate": specialise(_seeded, generate=rules.generate) if rules.generate else keep_instance,
        "clear": _new_object if task.state_layout.hasobject else _zero,
    }


generate: Any = None  # `functions_of` puts a task's own in its place


def _seeded(data: Any, state: State, brief: int, chance: Array) -> None:
    # A rule can make no array, so the episode's stream is borrowed.
    stream, own = chance[:1], chance[0]
    restart(stream, brief)
    generate(data, state, brief, stream)
    chance[0] = own


@inlined
def _keep_instance(data: Any, state: State, brief: int, chance: Array) -> None:
    pass


@inlined
def _allow_all(data: Any, state: State, allowed: Array) -> None:
    for action in range(len(allowed)):
        allowed[action] = 1


@inlined
def _zero(cells: Array, episode: int) -> None:
    cells[episode][:] = 0


def _new_object(cells: Array, episode: int) -> None:
    cells[episode] = SimpleNamespace()
