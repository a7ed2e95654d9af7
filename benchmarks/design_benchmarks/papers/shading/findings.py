"""The qualitative findings of Chen, Janssen and Schlueter (2015), each put to our model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from design_benchmarks.explorer import BuildingModel, Cluster, Exploration
from design_benchmarks.explorer.analysis import Settings
from design_envs.core.arrays import Floats, Ints
from design_envs.shading import Building, forms
from design_envs.shading.factors import GLAZING, HEIGHT, ROTATION, WALL

HEAT, COST, LIGHT = "thermal_transfer", "cost", "daylight"
GLASS, SHAPE = "window_to_wall_ratio", "shape_factor"
PAPER_COUNT = 3


class Verdict(NamedTuple):
    holds: bool
    evidence: str


class Finding(NamedTuple):
    claim: str
    verdicts: list[Verdict]  # one for each run of the search, or a single one for the whole space
    of_search: bool

    @property
    def holds(self) -> bool:
        """In most runs."""
        return 2 * sum(verdict.holds for verdict in self.verdicts) > len(self.verdicts)


def paper_analysis(building: Building, genes: Ints, exemplars: bool = True) -> Exploration:
    """The paper's 3 × 3 clusters of a search's designs."""
    population = BuildingModel(building).population(genes)
    return Exploration.of(population, Settings(PAPER_COUNT, PAPER_COUNT, archetypes=3 if exemplars else 0))


def check_findings(building: Building, runs: list[Exploration]) -> list[Finding]:
    searches, space = [_Search(building, run) for run in runs], _Space(building)
    return [
        *(Finding(claim, [check(space)], False) for claim, check in _OF_SPACE.items()),
        *(Finding(claim, list(map(check, searches)), True) for claim, check in _OF_SEARCH.items()),
    ]


def _long_sides_north_south(rotation: Floats) -> Floats:
    """1 within 45° of it, 0 beyond, and a half on the diagonal. Unturned, the long axis runs east."""
    return np.asarray((1 + np.sign(np.cos(np.radians(2 * rotation)).round(9))) / 2)


class _Space:
    """Controlled comparisons: every form, in the same random sample of the other genes."""

    SAMPLE = 600

    def __init__(self, building: Building) -> None:
        genes = np.empty((forms.FORMS, self.SAMPLE, len(building.sizes)), np.int64)
        genes[..., :HEIGHT] = forms.DIGITS[:, None]
        genes[..., HEIGHT:] = np.random.default_rng(0).integers(
            building.sizes[HEIGHT:], size=(self.SAMPLE, 4)
        )
        self.building, self.genes, self.figures = building, genes, building.evaluate(genes)

    def orientation(self) -> Verdict:
        bearings, genes = np.array(self.building.assumptions.bearings), self.genes[:, :50].copy()
        heat = np.empty((len(bearings), *genes.shape[:2]))
        for step in range(len(bearings)):
            genes[..., ROTATION] = step
            heat[step] = self.building.objectives(genes)[..., 0]
        share = _long_sides_north_south(bearings[heat.argmin(axis=0)]).mean()
        saving = (1 - heat.min(axis=0) / heat.max(axis=0)).mean()
        evidence = f"the coolest turn of {share:.0%} of buildings; it saves {saving:.1%} on the worst turn"
        return Verdict(share > 0.5, evidence)

    def self_shading(self) -> Verdict:
        most, none = forms.SOFFITS.max() == forms.SOFFITS, forms.SOFFITS == 0
        shaded, plain = (self.figures.thermal_transfer[group].mean() for group in (most, none))
        slope = _slope(self.figures.window_to_wall_ratio[most], self.figures.thermal_transfer[most])
        return Verdict(
            (plain - shaded) / slope > 0,
            f"{shaded:.1f} W/m² with the most overhangs and {plain:.1f} with none, which is worth "
            f"{100 * (plain - shaded) / slope:.1f} points of window-to-wall ratio",
        )

    def overhangs(self) -> Verdict:
        correlation = _correlation(self.figures.shape_factor[:, 0], forms.SOFFITS)
        return Verdict(
            correlation > 0.3, f"shape factor and overhanging cells correlate at {correlation:.2f}"
        )

    def shape_cost(self) -> Verdict:
        shape, cost = self.figures.shape_factor[:, 0], self.figures.cost.mean(axis=1)
        rise = cost[shape == shape.max()].mean() / cost[shape == shape.min()].mean() - 1
        return Verdict(rise > 0, f"the least compact forms cost {1 + rise:.2f} times the most compact")

    def window_light(self) -> Verdict:
        slope = _slope(self.figures.window_to_wall_ratio, self.figures.daylight)
        return Verdict(slope > 0, f"{10 * slope:.1f} points of daylit floor for 10 of window-to-wall ratio")


class _Search:
    """One run's clusters. High and low are judged by cluster means, beside the mean of the run."""

    def __init__(self, building: Building, run: Exploration) -> None:
        given, population = building.assumptions, run.population
        self.families, self.leaves = list(run.tree.children), run.leaves
        self.figures = {name: population[name] for name in (HEAT, COST, LIGHT, GLASS, SHAPE)}
        wall, glazing = (population.columns[gene].values.astype(int) for gene in (WALL, GLAZING))
        self.figures["wall_U-value"] = np.array([one.u_value for one in given.walls])[wall]
        coefficients = np.array([one.shading_coefficient for one in given.glazings])
        self.figures["shading_coefficient"] = coefficients[glazing]
        self.facing = _long_sides_north_south(population["rotation"])
        self.by_chance = _long_sides_north_south(np.array(given.bearings)).mean()

    def mean(self, name: str, cluster: Cluster) -> float:
        return float(self.figures[name][cluster.rows].mean())

    def extreme(self, name: str, sign: int, among: list[Cluster]) -> Cluster:
        return max(among, key=lambda cluster: sign * self.mean(name, cluster))

    def compare(self, cluster: Cluster, expected: dict[str, int], among: list[Cluster]) -> Verdict:
        """1 expects a high mean and 2 the highest; -1 and -2 are low and lowest."""
        holds, parts = True, []
        for name, wanted in expected.items():
            sign, mean, overall = int(np.sign(wanted)), self.mean(name, cluster), self.figures[name].mean()
            ends = {self.extreme(name, 1, among): "highest", self.extreme(name, -1, among): "lowest"}
            word = ends.get(cluster, "high" if mean > overall else "low")
            holds &= (
                self.extreme(name, sign, among) is cluster
                if abs(wanted) == 2
                else sign * (mean - overall) > 0
            )
            parts.append(f"{name.replace('_', ' ')} {mean:,.{2 * (mean < 10)}f} ({word})")
        return Verdict(bool(holds), f"{cluster.name}: {', '.join(parts)}")

    def balanced(self) -> Verdict:
        signs = {HEAT: 1, COST: 1, LIGHT: -1}
        worst = {name: self.extreme(name, sign, self.families) for name, sign in signs.items()}
        listed = ", ".join(f"{cluster.name} in {name.replace('_', ' ')}" for name, cluster in worst.items())
        return Verdict(any(family not in worst.values() for family in self.families), f"worst are {listed}")

    def orientation(self) -> Verdict:
        coolest = self.extreme(HEAT, -1, self.families)
        share = self.facing[coolest.rows].mean()
        evidence = f"{share:.0%} of the designs of {coolest.name}, against {self.by_chance:.0%} by chance"
        return Verdict(share > max(self.by_chance, 0.5), evidence)

    def self_shading(self) -> Verdict:
        siblings = list(self.extreme(HEAT, -1, self.families).children)
        pair = [self.extreme(SHAPE, sign, siblings) for sign in (1, -1)]
        glass = [self.mean(GLASS, cluster) for cluster in pair]
        light = [self.figures[LIGHT][cluster.rows].max() for cluster in pair]
        return Verdict(
            glass[0] > glass[1] and light[0] > light[1],
            f"{pair[0].name} against {pair[1].name}: window-to-wall ratio {glass[0]:.2f} against "
            f"{glass[1]:.2f}, best daylight {light[0]:.0%} against {light[1]:.0%}",
        )


def _extreme_has(name: str, sign: int, expected: dict[str, int], stage: int) -> Callable[[_Search], Verdict]:
    def check(search: _Search) -> Verdict:
        among = search.families if stage == 1 else search.leaves
        return search.compare(search.extreme(name, sign, among), expected, among)

    return check


def _slope(x: Floats, y: Floats) -> float:
    return float(np.cov(x.ravel(), y.ravel(), ddof=0)[0, 1] / x.var()) if np.ptp(x) else np.nan


def _correlation(x: Floats, y: Ints) -> float:
    return float(np.corrcoef(x, y)[0, 1])


_OF_SPACE: dict[str, Callable[[_Space], Verdict]] = {
    "Long façades to north and south let in least heat": _Space.orientation,
    "Self-shading affords more glass for the same heat": _Space.self_shading,
    "Compact forms have fewer overhangs": _Space.overhangs,
    "A higher shape factor costs more": _Space.shape_cost,
    "Less window gives less daylight": _Space.window_light,
}
_OF_SEARCH: dict[str, Callable[[_Search], Verdict]] = {
    "One family is balanced, and the worst in no objective": _Search.balanced,
    "The coolest family is the dearest": _extreme_has(HEAT, -1, {COST: 2}, 1),
    "The cheapest family is the hottest and brightest": _extreme_has(COST, -1, {HEAT: 2, LIGHT: 2}, 1),
    "In the coolest family, long façades mostly face north and south": _Search.orientation,
    "In the coolest family, the least compact cluster has more glass and light than the most compact": (
        _Search.self_shading
    ),
    "The coolest cluster is the darkest, with little glass and good materials": _extreme_has(
        HEAT, -1, {LIGHT: -2, GLASS: -1, "wall_U-value": -1, "shading_coefficient": -1}, 2
    ),
    "The dearest cluster has much glass, of a good kind": _extreme_has(
        COST, 1, {GLASS: 1, "shading_coefficient": -1}, 2
    ),
    "The cheapest cluster is compact and hot, with poor materials": _extreme_has(
        COST, -1, {SHAPE: -1, HEAT: 1, "wall_U-value": 1, "shading_coefficient": 1}, 2
    ),
    "The brightest cluster is the hottest, with much glass of a poor kind": _extreme_has(
        LIGHT, 1, {HEAT: 2, GLASS: 1, "shading_coefficient": 1}, 2
    ),
    "The brightest cluster has a high shape factor": _extreme_has(LIGHT, 1, {SHAPE: 1}, 2),
}
