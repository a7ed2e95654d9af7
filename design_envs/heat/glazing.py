"""What a window does to sunshine at each angle, and how well it insulates."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Floats
from design_envs.light import Glass, glass

COSINES = np.linspace(0, 1, 65)
EMISSIVITY = 0.84

# The simple glazing model of Arasteh, Kohler and Griffith (2009), as EnergyPlus has it. Each of its curves is
# two polynomials in the cosine of incidence, from the first power up: the transmittance over that head on,
# and that plus the share of the way from the reflectance head on to 1, less 1.
_A = (3.36, -3.85, 1.49, 0.01), (-0.70, 2.57, -3.20, 1.33)
_BDCD = (2.745, -2.29, 0.05, 0.505), (-2.0225, 6.925, -8.25, 3.36)
_D = (2.85, -2.58, 0.40, 0.35), (-1.85, 6.40, -7.64, 3.11)
_E = (1.51, 2.49, -5.87, 2.88), (-1.57, 5.60, -6.82, 2.80)
_FGHI = (1.0175, 3.61, -6.80, 3.185), (-3.4625, 11.8875, -14.09, 5.68)
_FH = (1.095, 3.485, -6.75, 3.18), (-3.27, 11.34, -13.54, 5.48)
_J = (0.08, 6.02, -8.84, 3.74), (-4.35, 14.27, -16.32, 6.39)
_DOUBLE = {0.25: _FH, 0.3: _FGHI, 0.5: _FGHI, 0.55: _E}
_CURVES = {  # by U-value, then by solar heat gain coefficient; between them, interpolated
    1.4195: {0.35: _J, 0.45: _E},
    1.7034: _DOUBLE,
    3.4068: _DOUBLE,
    4.5424: {0.3: _D, 0.45: _BDCD, 0.6: _BDCD, 0.65: _A},
}


@dataclass(frozen=True)
class DoublePane(Glass):
    """Two panes of uncoated glass with air between them, which heat follows pane by pane.

    Args:
        u_value, shgc: Those of a `Glass`, for which it stands in. They are not used.
        transmittance: The share of visible light that passes, as in a `Glass`.
        solar_transmittance: That of one pane, at normal incidence.
        gap: The width of the air gap, in metres.
    """

    solar_transmittance: float = 0.834
    gap: float = 0.012

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("solar_transmittance", self.solar_transmittance, 0.05, 0.9)
        checks.number("gap", self.gap, 0.004, 0.016)  # in a wider gap the air circulates

    @property
    def solar_reflectance(self) -> float:
        """That of one pane, at normal incidence."""
        return float(glass.pane(self.solar_transmittance)[1, -1])


PANE_THICKNESS, PANE_CONDUCTIVITY = 0.003048, 1.0


class Optics(NamedTuple):
    """The arrays have an entry for each of `COSINES`."""

    resistance: float  # from surface to surface, in m²K/W
    transmitted: Floats
    absorbed: Floats
    depth: Floats  # where it is absorbed on average, as a resistance from the outer surface


@functools.lru_cache(maxsize=1024)
def optics_of(window: Glass) -> Optics:
    return _two_panes(window) if isinstance(window, DoublePane) else _one_layer(window.u_value, window.shgc)


def diffuse(by_cosine: Floats) -> float:
    """The mean of a property for light that comes evenly from all directions."""
    return float(by_cosine @ _HEMISPHERE)


_HEMISPHERE = COSINES * np.where(COSINES < 1, 1, 0.5) / (COSINES.sum() - 0.5)


def _one_layer(u_value: float, shgc: float) -> Optics:
    """The single layer that has this U-value and solar heat gain coefficient under the rating's films."""
    inner = 0.359073 * math.log(u_value) + 6.949915 if u_value < 5.85 else 1.788041 * u_value - 2.886625
    resistance = max(1 / u_value - 1 / inner - 1 / (0.025342 * u_value + 29.163853), 1e-3)
    multiple = 0.4104 * shgc if shgc <= 0.15 else 0.085775 * shgc**2 + 0.963954 * shgc - 0.084958
    single = 0.939998 * shgc**2 + 0.20332 * shgc if shgc < 0.7206 else 1.30415 * shgc - 0.30515
    passed = float(np.interp(u_value, [3.4, 4.5], [multiple, single]))
    summer_inside, summer_outside = 1 / 8, 1 / 21
    inward = (summer_outside + resistance / 2) / (summer_outside + resistance + summer_inside)
    mirrored = max(1 - passed - (shgc - passed) / inward, 0.0)

    curves = _between({u: _between(row, shgc) for u, row in _CURVES.items()}, u_value)
    relative, both = curves @ COSINES ** np.arange(1, 5)[:, None]
    transmitted = passed * relative / relative[-1]
    glancing = 1 + both - relative
    reflected = mirrored + (1 - mirrored) * (glancing - glancing[-1] * COSINES)
    absorbed = (1 - transmitted - reflected).clip(0)
    return Optics(resistance, transmitted, absorbed, np.full(len(COSINES), resistance / 2))


def _between(table: Mapping[float, object], at: float) -> Floats:
    weights = [np.interp(at, list(table), row) for row in np.eye(len(table))]
    return np.tensordot(weights, np.array(list(table.values())), 1)


def _two_panes(window: DoublePane) -> Optics:
    sampled = (np.arange(glass.ANGLES) + 0.5) / glass.ANGLES
    passed, mirrored = (
        np.interp(COSINES, sampled, row[: glass.ANGLES]) for row in glass.pane(window.solar_transmittance)
    )
    kept, between = 1 - passed - mirrored, passed / (1 - mirrored**2)
    outer, inner = kept * (1 + between * mirrored), kept * between
    # Still air, and radiation between two panes at about 10 °C.
    gap = 1 / (0.025 / window.gap + 5.15 / (2 / EMISSIVITY - 1))
    pane = PANE_THICKNESS / PANE_CONDUCTIVITY
    return Optics(
        gap + 2 * pane, passed * between, outer + inner, pane / 2 + (gap + pane) * inner / (outer + inner)
    )
