"""The code's heat and the cost are linear in the materials, so a few small tables give every design."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, kernel
from design_envs.shading.assumptions import Assumptions
from design_envs.shading.forms import ROOFS, SOFFITS, WALLS


class Factors(NamedTuple):
    """Indexed by form (f), window height (h), wall (w), glazing (g) and rotation (r)."""

    conduction: Floats  # h, w, g
    gain: Floats  # h, g
    solar: Floats  # f, h, r
    rttv: float
    facade_area: Floats  # f
    facade_price: Floats  # h, w, g
    slab_cost: Floats  # f
    daylight: Floats  # f, h, g
    loads: (
        Floats  # by the design's number. In a climate it takes the place of the first four; else it is empty
    )

    def coolest_rotations(self) -> Ints:
        """By form, window height, wall and glazing."""
        shape = len(self.solar), *self.conduction.shape
        if len(self.loads):
            return np.asarray(self.loads.reshape(*shape, -1).argmin(axis=-1))
        return np.broadcast_to(self.solar.argmin(axis=2)[..., None, None], shape)

    def heat_range(self) -> tuple[float, float]:
        """The least and the greatest thermal transfer of any design."""
        heat = self.loads
        if not len(heat):
            ends = np.stack([self.solar.max((0, 2)), self.solar.min((0, 2))], 1)[:, None, None]
            heat = self.conduction[..., None] + self.gain[:, None, :, None] * ends + self.rttv
        return float(heat.min()), float(heat.max())


def factors_of(assumptions: Assumptions, heat: Floats, daylight: Floats, simulated: bool = False) -> Factors:
    """Join the materials to the two tables that come from rays.

    `heat` is the solar table of Singapore's code or, if `simulated`, the table of yearly loads.
    """
    glazed = np.array(assumptions.window_heights)[:, None, None] / assumptions.storey_height
    wall_u, wall_price = np.array([(wall.u_value, wall.cost) for wall in assumptions.walls]).T[..., None]
    glass_u, coefficient, glass_price = np.array(
        [(glazing.u_value, glazing.shading_coefficient, glazing.cost) for glazing in assumptions.glazings]
    ).T
    return Factors(
        conduction=12.0 * (1 - glazed) * wall_u + 3.4 * glazed * glass_u,
        gain=211.0 * glazed[:, 0] * coefficient,
        solar=np.zeros(heat.shape[:2] + heat.shape[4:]) if simulated else np.ascontiguousarray(heat),
        rttv=0.0 if simulated else assumptions.rttv,
        facade_area=np.asarray(WALLS * assumptions.cell_size * assumptions.storey_height),
        facade_price=(1 - glazed) * wall_price + glazed * glass_price,
        slab_cost=assumptions.cell_size**2
        * (ROOFS * assumptions.roof_cost + SOFFITS * assumptions.soffit_cost),
        daylight=np.ascontiguousarray(daylight),
        loads=np.ascontiguousarray(heat).ravel() if simulated else np.empty(0),
    )


@inlined
def performance(
    factors: Factors, form: int, height: int, wall: int, glazing: int, rotation: int
) -> tuple[float, float, float]:
    """Thermal transfer (ETTV + RTTV, or the yearly load), cost and daylight."""
    if len(factors.loads):
        heights, walls, glazings = factors.conduction.shape
        materials = ((form * heights + height) * walls + wall) * glazings + glazing
        heat = factors.loads[materials * factors.solar.shape[2] + rotation]
    else:
        sun = factors.gain[height, glazing] * factors.solar[form, height, rotation]
        heat = factors.conduction[height, wall, glazing] + sun + factors.rttv
    cost = factors.facade_area[form] * factors.facade_price[height, wall, glazing] + factors.slab_cost[form]
    return heat, cost, factors.daylight[form, height, glazing]


# A row of genes is the core, the six sides, then these.
HEIGHT, WALL, GLAZING, ROTATION, GENES = 7, 8, 9, 10, 11


@inlined
def form_of(genes: Array) -> int:
    """The number of the form in a row of genes."""
    form = 0
    for gene in range(HEIGHT):
        form = 2 * form + int(genes[gene])
    return form


@inlined
def performance_of(factors: Factors, genes: Array) -> tuple[float, float, float]:
    """`performance` of a row of genes."""
    height, wall, glazing = int(genes[HEIGHT]), int(genes[WALL]), int(genes[GLAZING])
    return performance(factors, form_of(genes), height, wall, glazing, int(genes[ROTATION]))


@kernel
def look_up(factors: Factors, sizes: Ints, rows: Ints, figures: Floats) -> int:
    """Write the `performance` of each row of genes. Returns the first row that is no design, or else -1."""
    for row in range(len(rows)):
        for gene in range(GENES):
            if not 0 <= rows[row, gene] < sizes[gene]:
                return row
        figures[row, 0], figures[row, 1], figures[row, 2] = performance_of(factors, rows[row])
    return -1
