"""The best design of interacting options by variable elimination, or a bound by mini-bucket elimination.

Eliminating a component replaces the tables that mention it by one table over its neighbours, which holds the
best that it can do for each of their choices. The cost is linear in the components, and exponential in the
treewidth of their graph. Where that is too dear, the tables are maximised in small groups. Each group may
then choose differently, so the result is an upper bound.
"""

import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np

from design_envs.condo.synergies import Synergies
from design_envs.core.arrays import Floats, Ints

EXACT_ENTRIES = 50_000_000  # in all the tables of an exact solution
_MINI_BUCKET_ENTRIES = 2**14
_HOPELESS_DEGREE = 26  # with two options each, a table over so many components passes the limit


class Solution(NamedTuple):
    """A design, a value that no design passes, and whether the design is known to reach it."""

    design: Ints
    bound: float
    exact: bool


class _Table(NamedTuple):
    components: tuple[int, ...]  # in rising order, one for each axis
    values: Floats


def eliminate(problem: Synergies, most_entries: int = EXACT_ENTRIES) -> Solution:
    """Solve exactly if the tables stay within `most_entries`, and otherwise find a bound."""
    sizes, tables = _tables(problem)
    order, entries = _min_fill_order(sizes, tables)
    exact = entries <= most_entries
    room = math.inf if exact else min(_MINI_BUCKET_ENTRIES, most_entries // len(sizes))

    turn = np.argsort(order).tolist()
    buckets: list[list[_Table]] = [[] for _ in range(len(order) + 1)]  # the last one gathers the constants

    def file(table: _Table) -> None:
        buckets[min((turn[c] for c in table.components), default=-1)].append(table)

    for table in tables:
        file(table)
    for component, bucket in zip(order, buckets, strict=False):
        for table in _maximised([_sum(group) for group in _groups(bucket, sizes, room)], component):
            file(table)

    design = np.zeros(len(sizes), np.int64)
    for component, bucket in zip(order[::-1], buckets[-2::-1], strict=True):
        rows = (
            t.values[*(slice(None) if c == component else design[c] for c in t.components)] for t in bucket
        )
        design[component] = np.argmax(sum(rows))
    return Solution(design, float(sum(table.values for table in buckets[-1])), exact)


def is_narrow(problem: Synergies) -> bool:
    """Whether `eliminate` solves a problem exactly."""
    return _min_fill_order(*_tables(problem))[1] <= EXACT_ENTRIES


def _tables(problem: Synergies) -> tuple[list[int], list[_Table]]:
    """Each component's number of options, and the tables that add up to a design's worth."""
    sizes: list[int] = np.isfinite(problem.worth).sum(axis=1).tolist()
    tables = [_Table((c,), problem.worth[c, :size]) for c, size in enumerate(sizes)]
    links, effects = problem.tables()
    for (one, other), values in zip(links.tolist(), effects, strict=True):
        tables.append(_Table((one, other), values[: sizes[one], : sizes[other]]))
    return sizes, [_without_settled(table) for table in tables]


def _without_settled(table: _Table) -> _Table:
    """A component with a single option ties no others together."""
    kept = tuple(c for c, size in zip(table.components, table.values.shape, strict=True) if size > 1)
    return _Table(kept, table.values.squeeze())


def _min_fill_order(sizes: list[int], tables: list[_Table]) -> tuple[list[int], float]:
    """Next goes the component that joins the fewest new pairs. Also returns the entries of all tables."""
    near: list[set[int]] = [set() for _ in sizes]
    for table in tables:
        for one, other in itertools.permutations(table.components, 2):
            near[one].add(other)

    def cost(component: int) -> tuple[int, int, int]:
        own = near[component]
        missing = len(own) ** 2 if len(own) > _HOPELESS_DEGREE else sum(len(own - near[c]) - 1 for c in own)
        return missing, len(own), component

    costs = {component: cost(component) for component in range(len(sizes))}
    queue, order, entries = sorted(costs.values()), [], 0.0
    while costs:
        if costs.get(component := (first := heapq.heappop(queue))[-1]) != first:
            continue
        del costs[component]
        order.append(component)
        own = near[component]
        hopeless = len(own) > _HOPELESS_DEGREE
        entries += math.inf if hopeless else sizes[component] * math.prod(sizes[c] for c in own)
        for other in own:
            near[other].discard(component)
            near[other].update(() if hopeless else own - {other})
        for other in own:
            costs[other] = cost(other)
            heapq.heappush(queue, costs[other])
    return order, entries


def _groups(bucket: list[_Table], sizes: list[int], room: float) -> list[list[_Table]]:
    """The tables, largest first, each in the first group whose sum would still fit the room."""
    groups: list[tuple[set[int], list[_Table]]] = []
    for table in sorted(bucket, key=lambda table: -table.values.size):
        for scope, members in groups:
            if math.prod(sizes[c] for c in scope.union(table.components)) <= room:
                scope.update(table.components)
                members.append(table)
                break
        else:
            groups.append((set(table.components), [table]))
    return [members for _, members in groups]


def _sum(tables: list[_Table]) -> _Table:
    scope = sorted({component for table in tables for component in table.components})
    total = np.zeros(())
    for components, values in reversed(tables):
        total = total + values[*(slice(None) if c in components else None for c in scope)]
    return _Table(tuple(scope), total)


def _maximised(tables: list[_Table], component: int) -> list[_Table]:
    """Each table at its best option. They are first shifted to agree on each option, for a tighter bound."""
    views = [np.moveaxis(values, components.index(component), -1) for components, values in tables]
    if len(views) > 1:
        bests = [view.reshape(-1, view.shape[-1]).max(axis=0) for view in views]
        mean = np.mean(bests, axis=0)
        views = [view + (mean - best) for view, best in zip(views, bests, strict=True)]
    return [
        _Table(tuple(c for c in table.components if c != component), view.max(axis=-1))
        for table, view in zip(tables, views, strict=True)
    ]
