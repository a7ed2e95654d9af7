"""The four objectives of a batch of states, wall by wall and in all."""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.shading.massing.model import POINT, Model, open_rays
from design_envs.shading.massing.rays import unpacked
from design_envs.shading.massing.sunshine import FACING

SIGNS = np.array([1, -1, -1, -1])  # of the objectives in the worth


class Appraisal(NamedTuple):
    """Points, before the client's weights. Each array has a row for each state."""

    built: Array  # by x, y and storey
    daylight: Floats  # by cell, the wall's axis and its side: the low one, then the high one
    load: Floats  # likewise
    sun_taken: Floats  # by window
    envelope: Floats

    @property
    def totals(self) -> Floats:
        """A column for each objective."""
        return np.column_stack([part.reshape(len(part), -1).sum(axis=1) for part in self[1:]])


def appraise(model: Model, states: Array) -> Appraisal:
    """Add up the rays that are open, and the faces that are exposed."""
    cells, sensors, climates = (
        np.prod(model.shape),
        len(model.rays.kinds),
        (states["climate"], states["rotation"]),
    )
    built = (states["form"][..., None] >> np.arange(model.shape[2]) & 1).reshape(-1, *model.shape)
    walls = unpacked(
        states["open"][:, : 2 * cells].reshape(-1, cells, 2) * built.reshape(-1, cells, 1).astype(np.uint64)
    )
    daylight = np.einsum("ncad,asd->ncas", walls, model.daylight[:, None] * FACING)
    load = np.einsum("ncad,nasd->ncas", walls, model.load[climates][:, :, None] * FACING)
    lost = (open_rays(model, states["storeys"]) & ~states["open"][:, :sensors])[:, 2 * cells :]
    sun_taken = np.einsum(
        "nwd,nwd->nw", unpacked(lost), model.winter[climates][:, model.rays.kinds[2 * cells :] - 2]
    )
    exposed = [abs(np.diff(built, axis=axis, prepend=0, append=0)).sum(axis=(1, 2, 3)) for axis in (1, 2, 3)]
    return Appraisal(built, daylight / POINT, load / POINT, sun_taken / POINT, model.faces @ exposed / POINT)
