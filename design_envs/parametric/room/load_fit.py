"""A fit that stands in for the room's hourly simulation, at one site and rotation.

Each window adds to three sums: a load of its own, and two measures of the sun that it lets in. The load
is the first sum plus a quartic in the other two and the width of all glass, which covers how the windows
interact. Least squares finds all of this from simulated designs, and Gauss-Newton steps refine the measures.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from design_envs._support.table_cache import cached, table_name
from design_envs.core.arrays import Floats, Ints
from design_envs.heat import REVISION, Site, balance
from design_envs.heat.network import Network, fabric_of, network_of
from design_envs.heat.shadows import COSINES, Exposure
from design_envs.heat.simulation import CONSTRUCTIONS, OFFICE
from design_envs.heat.zone import GLASS, ROOF, WALL, Zone
from design_envs.parametric.room import geometry, sunshine
from design_envs.parametric.room.geometry import FLOOR_AREA, HIGH, LOW, ROTATIONS, WINDOW_HEIGHT
from design_envs.parametric.room.tables import DATA, NODES, nodes
from design_envs.weather import BUILT_IN, Climate, read_weather

PATH = DATA / "fits-v1.npz"
DESIGNS, SCORES, DEGREE, STEPS = 1024, 13, 4, 6
# The powers of the glass and of the two measures, in each term of the quartic.
POWERS = np.array([row for row in itertools.product(range(DEGREE + 1), repeat=3) if sum(row) <= DEGREE])
_CURVED = POWERS.sum(axis=1) > 1
RIDGES = 16  # any quartic in three variables is a sum of quartics along 15 directions


class Fit(NamedTuple):
    """The quartic's first variable is the sum of the windows' widths, as shares of their range, less 2."""

    sums: Floats  # by side and node: the window's own load, the two measures, and its own heating
    quartics: Floats  # for the load and for heating, a factor for each of `POWERS`
    extremes: Floats  # the least and the greatest load of any design

    def as_ridges(self, heating: bool) -> tuple[Floats, Floats]:
        """The load, or its `heating` part, as a sum of polynomials in one variable each, which vectorises.

        Returns each window's part in these variables, by side, node and ridge, and the polynomials' factors,
        by falling power and ridge. The last ridge is the windows' own load.
        """
        directions, conversion = _ridges()
        glass = np.broadcast_to(_inputs()[:, -1:], (*self.sums.shape[:2], 1))
        sums = np.dstack([np.dstack([glass, self.sums[..., 1:3]]) @ directions, self.sums[..., 3 * heating]])
        factors = np.zeros((DEGREE, RIDGES))
        factors[:-1, :-1] = (conversion @ self.quartics[int(heating), _CURVED]).reshape(DEGREE - 1, -1)
        factors[-1, -1] = 1
        return sums, factors


def fit_of(climate: Climate, rotation: float) -> Fit:
    """Those of the built-in climates at the briefs' rotations ship. Others are made once, and cached."""
    # The room is square, so a quarter turn only renames its sides.
    quarters, rest = divmod(rotation + 45, 90)
    name = _name(climate, rest - 45)
    factors = _shipped()[name] if name in _shipped() else cached(name, lambda: fitted(climate, rest - 45))
    by_score, quartics, extremes = np.split(factors, [-2 * len(POWERS) - 2, -2])
    sums = np.roll(_by_node(by_score.reshape(-1, 4)), -int(quarters % 4), axis=0)
    return Fit(sums, quartics.reshape(2, -1), extremes)


def fitted(climate: Climate, rotation: float) -> Floats:
    """Simulate the sample of designs and fit it. Returns all factors in one row."""
    chosen, site = _sample(), Site(climate)
    network = _networks(site.wind_at(geometry.HEIGHT / 2))
    heating, cooling = balance.run(network, balance.year_of(site, OFFICE, rotation))
    load, glass = heating + cooling, _glass(chosen)
    weights = 1 / (load + 1)[:, None]  # so that the error is relative
    inputs = _inputs()[chosen].reshape(DESIGNS, -1)

    def solve(columns: Floats, target: Floats, damping: float = 1e-10) -> Floats:
        weighted = columns * weights
        normal = weighted.T @ weighted
        normal += damping * normal.diagonal().mean() * np.eye(len(normal))
        return np.linalg.solve(normal, weighted.T @ (target * weights))

    both = np.column_stack([load, heating])
    measures = solve(inputs, both)
    for step in range(STEPS + 1):
        measures = _standardised(measures, inputs, glass)
        variables = np.column_stack([glass, inputs @ measures])
        columns = np.column_stack([inputs, _terms(variables, POWERS[_CURVED])])
        factors = solve(columns, both)
        own, curved = np.split(factors, [inputs.shape[1]])
        if step < STEPS:
            lowered = ((POWERS[_CURVED] - np.eye(3, dtype=int)[axis]).clip(0) for axis in (1, 2))
            slopes = [
                _terms(variables, powers) @ (curved[:, 0] * POWERS[_CURVED, axis])
                for axis, powers in enumerate(lowered, 1)
            ]
            moves = np.column_stack([columns, *(inputs * slope[:, None] for slope in slopes)])
            move = solve(moves, (both - columns @ factors)[:, :1], 1e-6)
            measures = measures + move[columns.shape[1] :].reshape(2, -1).T

    quartics = np.zeros((2, len(POWERS)))
    quartics[:, _CURVED] = curved.T
    by_score = np.column_stack([own[:, 0], measures, own[:, 1]])
    extremes = [
        _extreme(_by_node(by_score), quartics[0], chosen[np.argsort(sign * load)[:4]], sign)
        for sign in (1, -1)
    ]
    return np.concatenate([by_score.ravel(), quartics.ravel(), extremes])


def remake() -> None:
    """Replace the shipped fits."""
    sites = itertools.product(map(read_weather, BUILT_IN), ROTATIONS[:-1])
    fits = {_name(climate, rotation): fitted(climate, rotation) for climate, rotation in sites}
    np.savez_compressed(PATH, names=list(fits), factors=np.array(list(fits.values())))


def _name(climate: Climate, rotation: float) -> str:
    return table_name("room", REVISION, climate.digest(), round(float(rotation), 6) + 0.0)


@functools.cache
def _shipped() -> dict[str, Floats]:
    with np.load(PATH) as stored:
        return dict(zip(stored["names"].tolist(), stored["factors"], strict=True))


@functools.cache
def _ridges() -> tuple[Floats, Floats]:
    """The axes of an icosahedron's edges, and the matrix from the quartic's factors to those along them."""
    golden = (1 + 5**0.5) / 2
    axes = [(2, 0, 0), *((1, y * golden, z / golden) for y in (1, -1) for z in (1, -1))]
    directions = np.hstack([np.roll(axes, turn, axis=1).T for turn in range(3)]) / 2
    points = np.random.default_rng(0).uniform(-1, 1, (100, 3))
    along = np.hstack([(points @ directions) ** power for power in range(DEGREE, 1, -1)])
    return directions, np.linalg.lstsq(along, _terms(points, POWERS[_CURVED]), rcond=1e-9)[0]


@functools.cache
def _inputs() -> Floats:
    """By node, what the sums are linear in: a constant, the leading scores, and the window's width."""
    return np.column_stack([sunshine.scores()[:, :SCORES], _width_shares() - 0.5])


def _width_shares() -> Floats:
    return np.asarray((nodes()[:, 0] - LOW[0]) / (HIGH[0] - LOW[0]))


def _glass(designs: Ints) -> Floats:
    return np.asarray(_inputs()[designs, -1].sum(axis=-1))


def _by_node(by_score: Floats) -> Floats:
    sums = (_inputs() @ by_score.reshape(4, -1, 4)).reshape(4, *NODES, 4)
    # A deeper shade gains ever less, so straight lines between nodes lie too high. This centres their error.
    sums[:, :, 1:-1] -= np.diff(sums, 2, axis=2) / 12
    sums[:, :, :, 1:-1] -= np.diff(sums, 2, axis=3) / 12
    return np.asarray(sums.reshape(4, -1, 4))


@functools.cache
def _sample() -> Ints:
    """Designs, as a node for each side. Many lie at the ends of the ranges, where optima do."""
    random = np.random.default_rng(0)
    shares = random.uniform(-0.28, 1.08, (DESIGNS, 4, 3)) + random.uniform(-0.4, 0.6, (DESIGNS, 1, 3))
    steps = np.rint(shares.clip(0, 1) * np.subtract(NODES, 1)).astype(np.int64)
    return np.asarray(np.ravel_multi_index(tuple(np.moveaxis(steps, -1, 0)), NODES))


@functools.lru_cache(maxsize=1)
def _networks(wind: float) -> Network:
    """Those of the sample. Sunshine is linear in the exposure, so each pattern is converted once."""
    bare = Zone.of(geometry.shoebox(np.zeros(12)))
    fabric, areas, volume = fabric_of(CONSTRUCTIONS, bare.glass, wind), bare.areas(), bare.volume()
    patterns = [pattern for side in range(4) for pattern in sunshine.patterns(side)]
    roof = Exposure(*np.zeros_like(patterns[0]))
    roof.direct[ROOF, -1] = FLOOR_AREA * COSINES[-1]
    parts = [network_of(fabric, areas, volume, exposure) for exposure in (*patterns, roof)]
    scores = np.pad(sunshine.scores()[_sample()].reshape(DESIGNS, -1), ((0, 0), (0, 1)), constant_values=1)

    network = Network(*(np.broadcast_to(field, (*field.shape[:-1], DESIGNS)) for field in parts[0]))
    areas, glass = network.areas.copy(), nodes()[_sample(), 0].sum(axis=1) * WINDOW_HEIGHT
    areas[GLASS], areas[WALL] = glass, areas[WALL] - glass
    return network._replace(
        areas=areas,
        sky_cooling=np.hstack([part.sky_cooling for part in parts]) @ scores.T,
        sunshine=np.tensordot(np.dstack([part.sunshine for part in parts]), scores.T.astype(np.float32), 1),
    )


def _terms(variables: Floats, powers: Ints) -> Floats:
    first, second, third = (np.vander(column, DEGREE + 1, increasing=True) for column in variables.T)
    return np.asarray(first[:, powers[:, 0]] * second[:, powers[:, 1]] * third[:, powers[:, 2]])


def _standardised(measures: Floats, inputs: Floats, glass: Floats) -> Floats:
    """Mix the measures so that they are centred, alike in size, and unrelated to the glass."""
    given = np.zeros((4, inputs.shape[1] // 4, 4))
    given[:, 0, 0], given[:, -1, 1] = 0.25, 1
    # A climate without heating, or without sun, would leave a measure empty; these two are never so.
    given[:, 1, 2], given[:, 2, 3] = 1e-6, 1e-6
    mixed = given.reshape(-1, 4) + np.pad(measures, ((0, 0), (2, 0)))
    triangle = np.linalg.qr(inputs @ mixed, "r")
    return np.asarray(mixed @ np.linalg.inv(triangle)[:, 2:] * len(glass) ** 0.5 / 2)


def _extreme(sums: Floats, quartic: Floats, starts: Ints, sign: int) -> float:
    """The least load, or with a `sign` of -1 the greatest, by taking each side's best node in turn."""
    found = []
    for design in starts.copy():
        for side in [0, 1, 2, 3] * 3:
            trials = np.tile(design, (sums.shape[1], 1))
            trials[:, side] = np.arange(len(trials))
            own, first, second, _ = sums[np.arange(4), trials].sum(axis=1).T
            loads = sign * (own + _terms(np.column_stack([_glass(trials), first, second]), POWERS) @ quartic)
            design[side] = loads.argmin()
        found.append(loads.min())
    return float(sign * min(found))
