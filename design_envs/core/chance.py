"""Random draws for a task's rules, which can be sampled or enumerated.

Every draw takes a `chance` array. A *stream* (one number) samples, by SplitMix64. A *script* (longer)
instead takes the branch that it names and notes its probability, so that running a transition under
every script lists all of its outcomes. That is how one transition gives both the environment and its
exact model. Only `below`, `happens`, `choose` and `draw` can be enumerated.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, kernel, public, uncompiled

MAX_SCRIPTED_DRAWS = 32
_BUCKETS_PER_ENTRY = 4
_JUST_UNDER_ONE = 1.0 - 2.0**-53
# A script holds these two numbers, then (branch taken, branches) for each draw.
_DRAWS, _PROBABILITY, _HEADER = 0, 1, 2


def new_streams(seeds: Iterable[int]) -> Array:
    """One stream a seed, as the rows of an array. Nearby seeds give unrelated streams."""
    numbers = np.array([int(seed) % 2**64 for seed in seeds], dtype=np.uint64)
    scrambled: Array = uncompiled(_scramble)(numbers)
    return scrambled.reshape(-1, 1)


def new_stream(seed: int) -> Array:
    """A single stream, to pass as `chance`."""
    return new_streams([seed]).reshape(1)


@inlined
def _scramble(bits: Any) -> Any:
    # The operators would warn of the overflow where this runs as Python.
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return bits ^ (bits >> np.uint64(31))


@inlined
def restart(stream: Array, brief: int) -> None:
    """Make a stream that of a brief, which is unrelated to that of the seed with the same number."""
    stream[0] = _scramble(_scramble(np.uint64(brief) + np.uint64(1)))


@inlined
def _sample(stream: Array) -> float:
    stream[0] = np.add(stream[0], np.uint64(0x9E3779B97F4A7C15))
    return float(np.int64(_scramble(stream[0]) >> np.uint64(11))) * 2.0**-53


@inlined
def uniform(chance: Array) -> float:
    """A number from 0 up to, but not including, 1. A finite task cannot use it.

    Args:
        chance: what the rule was given under that name.
    """
    if len(chance) > 1:
        raise ValueError("a finite task may draw with below, happens, choose and draw alone")
    return _sample(chance)


@inlined
def normal(chance: Array) -> float:
    """A number from the standard normal distribution. A finite task cannot use it.

    Args:
        chance: what the rule was given under that name.
    """
    return math.sqrt(-2.0 * math.log(1.0 - uniform(chance))) * math.cos(math.tau * uniform(chance))


@inlined
def below(chance: Array, count: int) -> int:
    """A whole number from 0 to `count` - 1, all equally likely.

    Args:
        chance: what the rule was given under that name.
        count: how many numbers there are to draw from.
    """
    if len(chance) > 1:
        _weigh(chance, 1.0 / count)
        return _branch(chance, count)
    return int(_sample(chance) * count)


@inlined
def happens(chance: Array, probability: float) -> bool:
    """Whether an event happens.

    Args:
        chance: what the rule was given under that name.
        probability: of the answer True.
    """
    if len(chance) > 1:
        happened = _branch(chance, 2) == 1
        _weigh(chance, probability if happened else 1.0 - probability)
        return happened
    return _sample(chance) < probability


@public
def choose(chance: Array, weights: Floats) -> int:
    """An index, drawn in proportion to some weights. If they are known in advance, `draw` is faster.

    Args:
        chance: what the rule was given under that name.
        weights: an array or, in plain Python, a list. No weight is negative.
    """
    total = 0.0
    for weight in weights:
        total += weight
    if len(chance) > 1:
        chosen = _branch(chance, len(weights))
        _weigh(chance, weights[chosen] / total)
        return chosen
    target, passed, chosen = _sample(chance) * total, weights[0], 0
    while passed <= target and chosen < len(weights) - 1:
        chosen += 1
        passed += weights[chosen]
    return chosen


class Lottery(NamedTuple):
    """Rows of probabilities, of any lengths, laid out so that a draw takes constant time."""

    starts: Ints
    edges: Floats  # each row's running sum, from 0 to 1
    guide: Array  # for equal slices of [0, 1), the first entry that reaches into each


def new_lottery(rows: Sequence[Sequence[float] | Floats] | Floats) -> Lottery:
    """A table of categorical distributions for `draw`, to keep in a task's data.

    Args:
        rows: a list of weights for each distribution. No weight is negative, and each row has some.
    """
    edges, guide = [], []
    for weights in rows:
        running = np.concatenate([[0.0], np.cumsum(weights)])
        if not (0 < running[-1] < np.inf and np.min(weights) >= 0):
            raise ValueError(f"weights must be finite, not negative and not all zero, not {weights}")
        edges.append(running / running[-1])
        # The slices start a little early, so that rounding cannot skip an entry.
        slices = (np.arange(_BUCKETS_PER_ENTRY * len(running)) - 1e-6) / (_BUCKETS_PER_ENTRY * len(weights))
        guide.append(np.searchsorted(edges[-1], slices.clip(0, _JUST_UNDER_ONE), side="right") - 1)
    starts = np.cumsum([0, *map(len, edges)], dtype=np.int64)
    return Lottery(starts, np.concatenate(edges), np.concatenate(guide).astype(np.int32))


@public
def draw(chance: Array, lottery: Lottery, row: int, barred: int = -1) -> int:
    """An index from a categorical distribution, in constant time.

    Args:
        chance: what the rule was given under that name.
        lottery: the distributions, from `new_lottery`.
        row: which of them to draw from.
        barred: an index that must not come up, if any.
    """
    # Unsigned indices spare numba a test for negative ones.
    at, edges = np.uint64, lottery.edges
    first = lottery.starts[at(row)]
    count = lottery.starts[at(row + 1)] - first - 1
    gap_start = gap_end = 1.0
    if barred >= 0:
        gap_start, gap_end = edges[at(first + barred)], edges[at(first + barred + 1)]
    if len(chance) > 1:
        entry = _branch(chance, count)
        share = (edges[first + entry + 1] - edges[first + entry]) / (gap_start + (1.0 - gap_end))
        _weigh(chance, 0.0 if entry == barred else share)
        return entry
    point = _sample(chance)
    if barred >= 0:
        point *= gap_start + (1.0 - gap_end)
        point = min(point if point < gap_start else gap_end + (point - gap_start), _JUST_UNDER_ONE)
    entry = lottery.guide[at(_BUCKETS_PER_ENTRY * first + int(point * (_BUCKETS_PER_ENTRY * count)))]
    entry += point >= edges[at(first + entry + 1)]  # nearly always enough, and no branch to mispredict
    while point >= edges[at(first + entry + 1)]:
        entry += 1
    return int(entry)


@kernel
def new_script() -> Array:
    """The first script: it takes branch 0 of every draw."""
    script = np.zeros(_HEADER + 2 * MAX_SCRIPTED_DRAWS, np.uint64)
    script[_PROBABILITY] = np.float64(1.0).view(np.uint64)
    return script


@inlined
def script_probability(script: Array) -> float:
    """The probability of the branches taken so far."""
    return float(np.uint64(script[_PROBABILITY]).view(np.float64))


@inlined
def next_script(script: Array) -> bool:
    """Turn a script that has run into the next one, as an odometer does. False when it starts over."""
    draws = int(np.int64(script[_DRAWS]))
    script[_DRAWS] = 0
    script[_PROBABILITY] = np.float64(1.0).view(np.uint64)
    for place in range(_HEADER + 2 * (draws - 1), _HEADER - 1, -2):
        script[place] += np.uint64(1)
        if script[place] < script[place + 1]:
            return True
        script[place] = 0
    return False


@inlined
def _branch(script: Array, count: int) -> int:
    place = _HEADER + 2 * int(np.int64(script[_DRAWS]))
    if place >= len(script):
        raise ValueError("a step of a finite task may make at most 32 draws")
    script[_DRAWS] += np.uint64(1)
    script[place + 1] = count
    return int(np.int64(script[place]))


@inlined
def _weigh(script: Array, probability: float) -> None:
    script[_PROBABILITY] = np.float64(script_probability(script) * probability).view(np.uint64)
