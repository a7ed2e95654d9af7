"""Evenly spread points and directions, which converge much faster than random ones."""

import functools

import numpy as np

from design_envs.core.arrays import Array, Floats

GOLDEN = (5**0.5 - 1) / 2
FANS = 61


def fibonacci_lattice(count: int) -> Floats:
    """`count` points of the unit square, no two in one row or column. Best where `count` is 34, 55, 89, ...

    On a regular grid a whole row of sensors crosses a threshold at once, which makes shares jump.
    """
    step = round(count * GOLDEN)
    while np.gcd(step, count) != 1:
        step += 1
    index = np.arange(count)
    return np.column_stack([index + 0.5, index * step % count + 0.5]) / count


@functools.cache
def fans(rays: int, count: int = FANS) -> Array:
    """Fans of rays over a hemisphere, shaped (fan, 6, ray). Neighbours take different fans, so errors cancel.

    The six rows are the direction (along the normal, then along the next two axes), the start within a
    unit patch, and the ray's share of the irradiance. Rays are even in solid angle, not weighted by
    cosine: floors, ceilings and sensors see windows at low angles, and need their rays there.
    """
    index, fan = np.arange(rays), np.arange(count)[:, None]
    normal = (index + (fan + 0.5) / count) / rays
    around = 2 * np.pi * (index * GOLDEN + fan * 2**0.5 + 0.1)
    across = np.sqrt(1 - normal**2)
    first, second = (index * 0.7548776662 + fan * 3**0.5) % 1, (index * 0.5698402910 + fan * 7**0.5) % 1
    share = normal / normal.sum(axis=1, keepdims=True)
    rows = [normal, across * np.cos(around), across * np.sin(around), first, second, share]
    return np.stack(rows, axis=1).astype(np.float32)
