"""Find a site's best form: by trying every one, by hill climbing, or by simulated annealing."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import choose, new_stream, uniform
from design_envs.core.compiled import uncompiled, unlocked
from design_envs.shading.massing.levels import USUAL_WEIGHTS
from design_envs.shading.massing.model import UNIT, Model, Site
from design_envs.shading.massing.support import can_go, standing, supported
from design_envs.shading.massing.terms import Terms, flip, terms_of

_NOTHING = -(2**62)  # the worth of the best form before there is one
# Temperatures, in points for a usual client. The runs take each list in turn.
_HEIGHT_HEATS, _COLD = (0.75, 0.35, 0.75, 0.2), 0.03
_CELL_HEATS = (0.05, 0.05, 0.05, 0.05, 0.3, 0.05, 0.05, 0.05, 1.0)  # the hot ones find forms that hang
_HOPELESS = 10.0  # a move whose log odds lie this far below 0 is not drawn


class Found(NamedTuple):
    form: Ints  # for each column of the grid, a bit for each storey
    worth: float  # in points


def enumerate_forms(model: Model, site: Site, count: int) -> Found:
    """The best of all forms of `count` cells. Only a small grid has few enough."""
    form, worth = _enumerate(terms_of(model, site), model.beside, site.limits, model.shape[2], count)
    return Found(form, worth / UNIT)


@unlocked
def _enumerate(terms: Terms, beside: Ints, limits: Ints, storeys: int, count: int) -> tuple[Ints, int]:
    """Depth first. Slots list each cell as one that stands and then as one that hangs, so no form recurs."""
    cells, scratch = len(limits) * storeys, np.empty(len(terms.weights) + 1, np.uint32)
    form, best_form, taken = np.zeros_like(limits), np.zeros_like(limits), np.zeros(count, np.int64)
    slot, depth, worth, best = 0, 0, 0, _NOTHING
    while slot < 2 * cells or depth:
        change = 1
        if slot == 2 * cells:
            slot, change = taken[depth - 1], -1
        cell = slot % cells
        column, bit = cell // storeys, 1 << cell % storeys
        if change > 0:
            top = standing(form[column]) + 1
            free = top if slot < cells else supported(form, beside, column) & ~top & ~form[column]
            change = int(free & bit != 0 and cell % storeys < limits[column])
        if change > 0 and depth == count - 1:
            if worth + terms.gains[cell] > best:
                best, best_form = worth + terms.gains[cell], form.copy()
                best_form[column] |= bit
        elif change:
            taken[depth], form[column] = slot, form[column] ^ bit
            depth, worth = depth + change, worth + change * terms.gains[cell]
            flip(terms, cell, change, scratch)
        slot += 1
    return best_form, best


def climb(model: Model, site: Site, count: int) -> Found:
    """Build greedily. Then move one cell at a time to its best place, until no such move helps."""
    form = np.zeros_like(site.limits)
    worth = _climb(terms_of(model, site), model.beside, site.limits, model.shape[2], count, form)
    return Found(form, worth / UNIT)


@unlocked
def _climb(terms: Terms, beside: Ints, limits: Ints, storeys: int, count: int, form: Ints) -> int:
    scratch, cells = np.empty(len(terms.weights) + 1, np.uint32), len(limits) * storeys
    worth, turn, last_gain = 0, 0, count
    while turn < last_gain + cells:
        before, cell, turn = worth, turn % cells, turn + 1
        if turn > count:
            column, storey = cell // storeys, cell % storeys
            if not (form[column] >> storey & 1 and can_go(form, beside, column, storey)):
                continue
            form[column], worth = form[column] ^ 1 << storey, worth - terms.gains[cell]
            flip(terms, cell, -1, scratch)
        best = -1
        for column in range(len(limits)):
            free = supported(form, beside, column) & ~form[column]
            for storey in range(limits[column]):
                if free >> storey & 1 and (
                    best < 0 or terms.gains[column * storeys + storey] > terms.gains[best]
                ):
                    best = column * storeys + storey
        form[best // storeys] |= 1 << best % storeys
        worth += terms.gains[best]
        flip(terms, best, 1, scratch)
        last_gain = max(last_gain, turn) if worth > before else last_gain
    return worth


def anneal(model: Model, site: Site, count: int, runs: int, sweeps: int, seed: int = 0) -> Found:
    """The best form of `count` cells that some runs of annealing find.

    A run settles the columns' heights in `sweeps` passes over the plot, and then moves single cells. Both
    stages let the number of cells stray, and steer it back by a price on each cell. Every other run starts
    from the best form so far, and only warms it.
    """
    solid, exact = terms_of(model, site, solid=True), terms_of(model, site)
    chance, plot = new_stream(seed), (site.limits, model.shape[2], count)
    point = UNIT * float(np.max(site.weights / USUAL_WEIGHTS))
    best = Found(np.zeros_like(site.limits), -np.inf)
    for run in range(runs):
        form = uncompiled(standing)(best.form) * (run % 2)
        cooling = point * np.geomspace(_HEIGHT_HEATS[run % len(_HEIGHT_HEATS)], _COLD, sweeps)
        price = _anneal_heights(_fresh(solid), *plot, cooling, point / count, form, chance)
        cooling = point * np.geomspace(_CELL_HEATS[run % len(_CELL_HEATS)], _COLD / 3, 20 + sweeps // 10)
        worth = _anneal_cells(_fresh(exact), model.beside, *plot, cooling, price, form, chance)
        if worth / UNIT > best.worth:
            best = Found(form, worth / UNIT)
    return best


def _fresh(terms: Terms) -> Terms:
    return terms._replace(tallies=terms.tallies.copy(), gains=terms.gains.copy())


@unlocked
def _anneal_heights(
    terms: Terms,
    limits: Ints,
    storeys: int,
    count: int,
    temperatures: Floats,
    spring: float,
    form: Ints,
    chance: Array,
) -> float:
    """Draw each column's whole height afresh, so that a tower can come or go in one move.

    `form` is changed, and ends with only about `count` cells. Returns the price of a cell.
    """
    scratch, odds = np.empty(len(terms.weights) + 1, np.uint32), np.zeros(storeys + 1)
    heights, excess, price = np.zeros_like(limits), -count, 0.0
    for cell in range(len(limits) * storeys):
        if form[cell // storeys] >> cell % storeys & 1:
            heights[cell // storeys], excess = cell % storeys + 1, excess + 1
            flip(terms, cell, 1, scratch)
    for temperature in temperatures:
        for column in range(len(limits)):
            first, old, options = column * storeys, heights[column], limits[column] + 1
            excess, total, top = excess - old, 0.0, 0.0
            for storey in range(limits[column]):
                total += terms.gains[first + storey] - price - spring * (2 * (excess + storey) + 1)
                odds[storey + 1], top = total, max(top, total)
            odds[0] = 0
            for height in range(options):
                below_top = (odds[height] - top) / temperature
                odds[height] = np.exp(below_top) if below_top > -_HOPELESS else 0
            new = choose(chance, odds[:options])
            for storey in range(min(old, new), max(old, new)):
                flip(terms, first + storey, 1 if new > old else -1, scratch)
            heights[column], form[column], excess = new, (1 << new) - 1, excess + new
        price += 0.1 * spring * excess
    return price


@unlocked
def _anneal_cells(
    terms: Terms,
    beside: Ints,
    limits: Ints,
    storeys: int,
    count: int,
    temperatures: Floats,
    price: float,
    form: Ints,
    chance: Array,
) -> int:
    """Add and take away single cells, hanging ones too. `form` becomes the best of `count` cells seen."""
    scratch, now = np.empty(len(terms.weights) + 1, np.uint32), form.copy()
    worth, best, excess, sweep = 0, _NOTHING, -count, 0
    for cell in range(len(limits) * storeys):
        if now[cell // storeys] >> cell % storeys & 1:
            worth, excess = worth + terms.gains[cell], excess + 1
            flip(terms, cell, 1, scratch)
    while sweep < len(temperatures) or best == _NOTHING:
        temperature, sweep = temperatures[min(sweep, len(temperatures) - 1)], sweep + 1
        for column in range(len(limits)):
            free = supported(now, beside, column)
            for storey in range(limits[column]):
                if excess == 0 and worth > best:
                    best = worth
                    for each in range(len(form)):
                        form[each] = now[each]
                cell, change = column * storeys + storey, 1 - 2 * (now[column] >> storey & 1)
                log_odds = change * (terms.gains[cell] - price) / temperature - 0.1 * (
                    2 * excess * change + 1
                )
                if (
                    log_odds < -_HOPELESS
                    or not free >> storey & 1
                    or uniform(chance) * (1 + np.exp(-log_odds)) > 1
                ):
                    continue
                if change > 0 or can_go(now, beside, column, storey):
                    now[column] ^= 1 << storey
                    worth, excess = worth + change * terms.gains[cell], excess + change
                    flip(terms, cell, change, scratch)
                    free = supported(now, beside, column)
        price += 0.05 * temperature * excess
    return best
