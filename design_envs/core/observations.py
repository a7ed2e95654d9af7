"""Observations of any shape. Rules fill an array or a record, and agents get it as a dict or flat."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from design_envs.core.arrays import Array, record_of

_LEAVES = spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box


def layout_of(space: spaces.Space[Any]) -> np.dtype[Any]:
    """The type of one whole member of a space."""
    if isinstance(space, spaces.Dict):
        return record_of({key: layout_of(part) for key, part in space.items()})
    if not isinstance(space, _LEAVES):
        raise ValueError(
            f"a task's space is Discrete, MultiDiscrete, MultiBinary, Box or a Dict of those, not {space}. "
            "Pad a set or a graph to a fixed size, and mark which of its rows are present"
        )
    return np.dtype((np.dtype(space.dtype).type, space.shape))


def leaves(space: Any, filled: Any, name: str = "observation") -> Iterator[tuple[str, Any, Any]]:
    """The name, space and values of each part that is no `Dict`."""
    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            yield from leaves(part, filled[key], f"{name}[{key!r}]")
    else:
        yield name, space, filled


def bounds_of(space: Any) -> tuple[Array, Array]:
    """The least and the greatest value of each entry, as flat arrays."""
    if isinstance(space, spaces.Box):
        return space.low.flatten(), space.high.flatten()
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(math.prod(space.shape), np.int64), np.ones(math.prod(space.shape), np.int64)
    counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return np.ravel(space.start).copy(), np.ravel(space.start + counts - 1)


def unpacked(space: Any, filled: Any) -> Any:
    """A record, or an array of them, as a dict of views."""
    if isinstance(space, spaces.Dict):
        return {key: unpacked(part, filled[key]) for key, part in space.items()}
    return filled if isinstance(space, spaces.Discrete) else np.asarray(filled, space.dtype)


def packed(space: Any, observations: Any) -> Array:
    """The reverse of `unpacked`."""
    if not isinstance(space, spaces.Dict):
        return np.asarray(observations)
    _, first_space, first = next(leaves(space, observations))
    records = np.zeros(np.shape(first)[: np.ndim(first) - len(first_space.shape)], layout_of(space))
    for (*_, field), (*_, values) in zip(leaves(space, records), leaves(space, observations), strict=True):
        field[...] = values
    return records


class Flattening:
    """Gives what `gymnasium.spaces.flatten` gives, but as float32, and for a batch too."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._source, self._layout = space, layout_of(space)
        flat: Any = spaces.flatten_space(space)
        self.space = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
        # For each part: its span of a row and, if it is one-hot, where each entry's value 0 would lie.
        self._parts: list[tuple[slice, Array | None]] = []
        end = 0
        for _, part, _ in leaves(space, np.zeros((), self._layout)):
            first, end, offsets = end, end + spaces.flatdim(part), None
            if isinstance(part, spaces.Discrete | spaces.MultiDiscrete):
                low, high = (bound.astype(np.int64) for bound in bounds_of(part))
                offsets = first + np.cumsum(high - low + 1) - high - 1
            self._parts.append((slice(first, end), offsets))

    def rows(self, filled: Any) -> Array:
        """The row of one observation, or the rows of a batch."""
        batch = np.shape(filled)[: np.ndim(filled) - self._layout.ndim]
        rows = np.zeros((math.prod(batch), *self.space.shape), np.float32)
        for (span, offsets), (*_, values) in zip(self._parts, leaves(self._source, filled), strict=True):
            entries = np.asarray(values).reshape(len(rows), -1)
            if offsets is None:
                rows[:, span] = entries
            else:
                rows.put(np.arange(0, rows.size, rows.shape[1])[:, None] + (entries + offsets), 1)
        return rows.reshape(*batch, -1)

    def observations(self, rows: Any) -> Array:
        """The reverse of `rows`."""
        given = np.asarray(rows)
        if given.shape[-1:] != self.space.shape:
            raise ValueError(f"a flat observation is {self.space.shape[0]} numbers")
        filled = np.zeros(given.shape[:-1], self._layout)
        for (span, offsets), (*_, field) in zip(self._parts, leaves(self._source, filled), strict=True):
            values = given[..., span]
            if offsets is not None:
                if np.any(np.count_nonzero(values, axis=-1) != len(offsets)):
                    raise ValueError(f"a flat observation is one-hot in {len(offsets)} entries")
                values = np.nonzero(values)[-1].reshape(-1, len(offsets)) + span.start - offsets
            field[...] = values.reshape(field.shape)
        return filled
