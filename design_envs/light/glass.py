"""How much light a pane passes and reflects at each angle, by Fresnel's equations."""

import numpy as np

from design_envs.core.arrays import Array

INDEX = 1.52
ANGLES = 128


def transmissivity(transmittance: float) -> float:
    """The share that survives one crossing of the glass itself, for a pane of this normal transmittance."""
    mirror = ((INDEX - 1) / (INDEX + 1)) ** 2
    entering = (1 - mirror) ** 2
    return float(2 * transmittance / (entering + np.hypot(entering, 2 * mirror * transmittance)))


def pane(transmittance: float) -> Array:
    """Shares passed (row 0) and reflected (row 1), in `ANGLES` even steps of the cosine of incidence."""
    cosine = (np.arange(ANGLES + 1).clip(max=ANGLES - 1) + 0.5) / ANGLES
    refracted = np.sqrt(1 - (1 - cosine**2) / INDEX**2)
    crossing = min(transmissivity(transmittance), 1.0) ** (1 / refracted)
    mirror = np.square(
        [
            (cosine - INDEX * refracted) / (cosine + INDEX * refracted),
            (refracted - INDEX * cosine) / (refracted + INDEX * cosine),
        ]
    )
    passed = (1 - mirror) ** 2 * crossing / (1 - (mirror * crossing) ** 2)
    reflected = mirror * (1 + crossing * passed)
    # Plain glass passes at most 0.918. A clearer pane is coated: it passes what it would have reflected.
    gain = passed.mean(axis=0) * max(transmittance * (INDEX**2 + 1) / (2 * INDEX) - 1, 0.0)
    return np.array([passed.mean(axis=0) + gain, (reflected.mean(axis=0) - gain).clip(0)], np.float32)


def passed(table: Array, cosines: Array) -> Array:
    """The share that passes at each cosine of incidence, read from the table of a `pane`."""
    return np.asarray(table[0].take((abs(cosines) * ANGLES).astype(np.intp)))
