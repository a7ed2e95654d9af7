"""Massing-v0: shape a building among its neighbours, one cell at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from design_envs.briefs import CHALLENGE_SPLITS
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import new_stream
from design_envs.core.task import State, Task
from design_envs.core.typed import typed
from design_envs.shading.massing.appraisal import appraise
from design_envs.shading.massing.best_known import best_known
from design_envs.shading.massing.levels import LEVELS, OBJECTIVES
from design_envs.shading.massing.model import UNIT, Site, synthetic_model
from design_envs.shading.massing.own_site import OwnSite, read_site
from design_envs.shading.massing.search import Found, anneal, enumerate_forms
from design_envs.shading.massing.support import building_order
from design_envs.shading.tasks import massing_rules as rules
from design_envs.shading.tasks.massing_rules import Data

if TYPE_CHECKING:
    from PIL.Image import Image

SPLITS = {
    "train": CHALLENGE_SPLITS["train"],
    "validation": CHALLENGE_SPLITS["validation"][:10],
    "test": CHALLENGE_SPLITS["test"][:20],
    "shifted": CHALLENGE_SPLITS["shifted"][:10],
}
RUNS, SWEEPS = 64, 1000  # of the annealing behind a best known form


class Massing(Task):
    """Shape a building among its neighbours, one cell at a time, on a new site in each episode.

    A cell is one bay of one storey, 6 x 6 x 4 m. It stands on the ground or on a cell that stands, or it
    hangs beside a cell that stands. Each cell takes light from the others and sun from the neighbours, so
    the best cell now is seldom part of the best form.

    | `level` | Grid | Cells to place | Optimum |
    | --- | --- | --- | --- |
    | `"small"` | 3 x 3 x 3 | 8 | Exact, by enumeration |
    | `"medium"` | 6 x 6 x 5 | 54 | Best known, by annealing |
    | `"large"` | 10 x 10 x 8 | 240 | Best known, by annealing |

    ## Observation
    A `Dict`. Worth is in *points*: the daylight on one unobstructed wall of a cell is 1.

    | `"grid"` channel | Content, for each cell by x, y and storey |
    | --- | --- |
    | 0, 1 | Whether it is built, and whether it can be built now |
    | 2 | If it can be built now, the points that it would add |
    | 3 | Whether the site allows building there |
    | 4 | Its daylight less its solar load, weighted, if the plot were empty |
    | 5 | The neighbours' winter sun that it would take, weighted, if the plot were empty |

    | `"globals"` entries | Content |
    | --- | --- |
    | 0 | The share of the cells that is left to place |
    | 1 to 4 | The client's weights: daylight, solar load, sun taken, envelope |
    | 5 to 7 | The sine and cosine of the site's rotation, and the latitude over 90° |
    | 8 to 15 | The solar load, and then the winter sun, on open walls that face -x, +x, -y and +y |
    | 16 on | The height of the neighbour on each lot, over the grid's height |

    ## Actions
    `Discrete`, with one action for each cell, in the order of a flattened channel. Cells that cannot be
    built now are masked. A masked action builds the next cell in that order that can be built.

    ## Reward
    The points that the cell adds, over the number of cells to place. So the return is the finished form's
    worth for each cell: its daylight, less its solar load, the winter sun that it takes from the neighbours'
    windows, and its envelope, each times the client's weight.

    ## Episode end
    Placing the last cell terminates.

    ## Arguments
    - `level`: `"small"`, `"medium"` or `"large"`.
    - `site`: your own plot, neighbours and weather, as a dict or a TOML file's path, for every episode.
    - `horizon`: the most steps in an episode. By default, the number of cells to place.
    """

    rules = rules.RULES
    data: Data
    fully_observed = True
    test_episodes = len(SPLITS["test"])

    @typed
    def __init__(
        self, level: str = "medium", site: OwnSite | None = None, horizon: int | None = None
    ) -> None:
        self.level, size = checks.one_of("level", level, LEVELS), LEVELS[level]
        if site is None:
            self.setting, model = synthetic_model(level)
            self.briefs, unused = SPLITS, np.zeros(0, np.int64)
            self.data = Data(model, size.cells, True, Site(0, 0, unused, unused, unused))
        else:
            self.setting, model, own, count = read_site(site, size)
            self.data = Data(model, count, False, own)
        self.horizon = self.data.to_place if horizon is None else checks.horizon(horizon)
        self.optimum_kind = "exact" if level == "small" else "best known"
        lots = 4 * size.lots_a_side
        self.state_dtype = rules.state_of(model, lots)
        self.action_names = tuple(f"{x},{y},{z}" for x, y, z in np.ndindex(size.shape))
        self.action_space = spaces.Discrete(len(self.action_names))
        self.observation_space = spaces.Dict(
            grid=spaces.Box(-rules.BOUND, rules.BOUND, (len(rules.CHANNELS), *size.shape), np.float32),
            globals=spaces.Box(-rules.BOUND, rules.BOUND, (rules.STOREYS + lots,), np.float32),
        )

    def site(self, brief: int) -> Site:
        """The site with this number."""
        state = np.zeros(1, self.state_dtype)[0]
        rules.draw_site(self.data, state, checks.whole_number("brief", brief, 0), new_stream(0))
        return Site(int(state.climate), int(state.rotation), state.weights, state.storeys, state.limits)

    def read(self, grid: Array, rest: Array) -> Site:
        """The site that one observation's `"grid"` and `"globals"` show."""
        if not self.data.drawn:
            return self.data.site
        outlook = self.data.model.outlook
        misfit = abs(outlook - rest[rules.OUTLOOK : rules.STOREYS]).sum(axis=2)
        climate, rotation = divmod(int(misfit.argmin()), outlook.shape[1])
        parts = 100 * rest[rules.WEIGHTS : rules.OUTLOOK], grid.shape[3] * rest[rules.STOREYS :]
        limits = grid[rules.BUILDABLE].sum(axis=2).ravel()
        return Site(climate, rotation, *(part.round().astype(np.int64) for part in (*parts, limits)))

    def greedy_scores(self, observations: Mapping[str, Array]) -> Array:
        """The points that each action would add at once, for a batch of observations."""
        return np.reshape(observations["grid"][:, rules.GAIN], (-1, len(self.action_names)))

    def search(self, site: Site) -> Found:
        """The best form of a site: by enumeration on the small level, and else by annealing."""
        problem = self.data.model, site, min(self.data.to_place, self.horizon)
        return enumerate_forms(*problem) if self.optimum_kind == "exact" else anneal(*problem, RUNS, SWEEPS)

    def best_form(self, brief: int = 0) -> Found:
        """The best form that is known for the site with this number. Unless it ships, it is searched for."""
        if self.data.drawn and self.horizon >= self.data.to_place and brief in best_known(self.level):
            return best_known(self.level)[brief]
        searched: dict[tuple[int, int], Found] = vars(self).setdefault("_forms", {})
        if (brief, self.horizon) not in searched:
            searched[brief, self.horizon] = self.search(self.site(brief))
        return searched[brief, self.horizon]

    def best_actions(self, brief: int = 0) -> list[int]:
        """The actions that build the best known form of a site.

        Args:
            brief: the site's number. A site of your own is 0.
        """
        return [*map(int, building_order(self.best_form(brief).form, self.data.model.shape[2]))]

    def optimal_return(self, briefs: Ints) -> float:
        return float(np.mean([self.best_form(brief).worth for brief in briefs.tolist()])) / self.data.to_place

    def describe(self, state: State) -> dict[str, Any]:
        shape, count = self.data.model.shape, self.data.to_place
        built, buildable = state.grid[[rules.BUILT, rules.BUILDABLE]].reshape(2, *shape).astype(int)
        marks = np.array([*"x.#"])[built + buildable].transpose(2, 1, 0)[:, ::-1]
        objectives = appraise(self.data.model, np.array([state])).totals[0] / count
        return {
            "climate": self.setting.climates[state.climate].name,
            "rotation": float(self.setting.rotations[state.rotation]),
            "weights": dict(zip(OBJECTIVES, (state.weights / 100).tolist(), strict=True)),
            "objectives": dict(zip(OBJECTIVES, objectives.tolist(), strict=True)),
            "worth": int(state.worth) / (UNIT * count),
            "cells": int(state.placed),
            "cells_left": count - int(state.placed),
            "floor_area_m2": float(state.placed * self.setting.cell[0] ** 2),
            "plans": [["".join(row) for row in plan] for plan in marks],
        }

    def infos(self, states: Array) -> dict[str, Array]:
        """Each objective is in points, over the number of cells to place."""
        totals = appraise(self.data.model, states).totals / self.data.to_place
        return {f"objectives/{name}": column for name, column in zip(OBJECTIVES, totals.T, strict=True)}

    def neighbours(self, state: State) -> Floats:
        """A row `(x0, x1, y0, y1, height)` in metres for each neighbour. An empty lot's height is 0."""
        boxes = self.setting.boxes
        return (
            np.column_stack([boxes[:, :4], state.storeys * self.setting.cell[2]])
            if self.data.drawn
            else boxes
        )

    def text(self, state: State) -> str:
        from design_envs.shading.massing.views import form_text

        return form_text(self.describe(state))

    def picture(self, state: State) -> Image:
        from design_envs.shading.massing.views import form_picture

        appraisal = appraise(self.data.model, np.array([state]))
        return form_picture(self.setting, state, self.neighbours(state), appraisal, self.describe(state))
