"""A set of distinct designs, with a role for each column."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from design_benchmarks.explorer.columns import Column, Role
from design_benchmarks.explorer.model import FEASIBLE, Model
from design_envs.core.arrays import Array, Bools
from design_envs.pareto import non_dominated
from design_envs.tables import listed, name_key, split_brackets

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Population:
    title: str
    columns: tuple[Column, ...]
    model: Model | None = None
    notes: tuple[str, ...] = ()  # what a reader should know of how the table was read
    reading: str = ""  # which column had which role, and why

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getitem__(self, name: str) -> Array:
        """A column's numbers or text."""
        return self.column(name).cells()

    def column(self, name: str) -> Column:
        return self.columns[place_of(name, [column.name for column in self.columns])]

    def having(self, *roles: Role) -> list[Column]:
        """The columns of these roles, role by role."""
        return [column for role in roles for column in self.columns if column.role == role]

    def design(self, row: int) -> dict[str, Any]:
        return {column.name: column.cell(column.values[row]) for column in self.columns}

    def take(self, rows: Array) -> "Population":
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({column.name: column.cells() for column in self.columns})

    @property
    def feasible(self) -> Bools:
        flags = [column.values != 0 for column in self.columns if column.name == FEASIBLE]
        return flags[0] if flags else np.ones(len(self), bool)

    @functools.cached_property
    def front(self) -> Bools:
        """The feasible designs that no other beats in the outputs that have a direction."""
        signs = {"minimize": 1, "maximize": -1}
        losses = [signs[column.direction] * column.values for column in self.columns if column.direction]
        front, feasible = np.zeros(len(self), bool), self.feasible
        if losses:
            front[feasible] = non_dominated(np.column_stack(losses)[feasible], ties=True)
        return front


def place_of(name: str, names: Sequence[str]) -> int:
    """The place of the column that a user named, in any letter case, and with or without its unit."""
    if name in names:
        return names.index(name)
    keys = [spellings(known) for known in names]
    for way, wanted in enumerate(spellings(name)[:2] + spellings(name)[1:2] * 2):
        places = [place for place, own in enumerate(keys) if own[way] == wanted]
        if len(places) == 1:
            return places[0]
        if places:
            raise ValueError(
                f"{name!r} may be {' or '.join(repr(names[own]) for own in places)}; give it in full"
            )
    raise ValueError(f"no column is called {name!r}; there are {listed(list(map(repr, names)), 30)}")


def spellings(name: str) -> list[str]:
    """A name's key, and the same without gaps, then without brackets, then without Optuna's prefix."""
    bare = name_key(split_brackets(name)[0])
    looser = (name_key(name), bare, re.sub("^(params|values?|user_attrs)_", "", bare))
    return [name_key(name), *(key.replace("_", "") for key in looser)]
