"""A catalogue of building components, and the utility of a design made from it."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from design_envs.condo.names import metrics_called, without_stages
from design_envs.core import checks
from design_envs.core.arrays import Floats, Ints
from design_envs.tables.units import in_base_unit

MAX_COMPONENTS = 100_000
FAMILIARITY = "familiarity"
UNKNOWN = -1
_COST_WORDS = ("cost", "price")


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Options, grouped by component. A design takes one option of each component, and its figures add up.

    Attributes:
        components: Their names, in the order of assembly.
        options: Their names, component after component.
        starts: Component `c` holds the options from `starts[c]` up to `starts[c + 1]`.
        occurrence: Each option's share of built projects.
        metrics: Their names, in lower case.
        figures: Options × metrics.
        directions: For each metric, 1 where more is better and -1 where less is.
        units: For each metric, if any are known.
        exclusions: Pairs of options that no design holds together, the earlier option first.
        listings: Built projects × components: the option that each project has, or -1 if it is unknown.
        notes: How a user's files were read, and what was left out.
        interactions: Pairs of options that change a design's figures together, the earlier option first.
        effects: Interactions × metrics: what each pair adds. Metrics past its last column are not changed.
    """

    components: tuple[str, ...]
    options: tuple[str, ...]
    starts: Ints
    occurrence: Floats
    metrics: tuple[str, ...]
    figures: Floats
    directions: Floats
    units: tuple[str, ...] = ()
    exclusions: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    listings: Ints = field(default_factory=lambda: np.empty((0, 0), np.int64))
    notes: tuple[str, ...] = field(default=(), compare=False)
    interactions: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    effects: Floats = field(default_factory=lambda: np.empty((0, 0)))

    def __post_init__(self) -> None:
        checks.whole_number("the number of components", len(self.components), most=MAX_COMPONENTS)

    @property
    def sizes(self) -> Ints:
        """The number of options of each component."""
        return np.diff(self.starts)

    @functools.cached_property
    def component_of(self) -> Ints:
        """The component of each option."""
        return np.repeat(np.arange(len(self.components)), self.sizes)

    def require_additive(self, user: str) -> None:
        """Refuse interactions, for a `user` that would leave them out of its sums."""
        if len(self.interactions):
            raise ValueError(f"{user} cannot count this catalogue's interactions; CondoSynergy-v0 does")

    def merits(self, weighed: Iterable[int] = ()) -> Floats:
        """Scale the figures, so that they can be weighed.

        Args:
            weighed: The places of the metrics that count. See `scales`.

        Returns:
            Options × metrics. A design's sum is 0 for the worst whole building, and 1 for one that is
            better by the metric's scale.
        """
        merits: Floats = self._gains() / self.scales(weighed)
        return merits

    def scales(self, weighed: Iterable[int] = ()) -> Floats:
        """Find how much of each metric is worth a merit of 1.

        Args:
            weighed: The places of the metrics that count. Those of one unit share the widest of their
                ranges, so that a kilogram of one counts as a kilogram of another.

        Returns:
            For each metric, in its own unit, that shared range, or else its own from worst to best building.
        """
        spans = np.maximum.reduceat(self._gains(), self.starts[:-1]).sum(axis=0)
        units = [self._base_unit(metric) for metric in range(len(self.metrics))]
        widest: dict[str, float] = {}
        for metric in weighed:
            base, size = units[metric]
            widest[base] = max(widest.get(base, 0.0), spans[metric] * size)
        scales = [
            widest[base] / size if widest.get(base) and widest[base] != span * size else span
            for span, (base, size) in zip(spans, units, strict=True)
        ]
        return np.array([scale or 1.0 for scale in scales])

    def _gains(self) -> Floats:
        signed = self.figures * self.directions
        gains: Floats = signed - np.minimum.reduceat(signed, self.starts[:-1])[self.component_of]
        return gains

    def _base_unit(self, metric: int) -> tuple[str, float]:
        """Without a unit a metric stands alone, unless it is one stage of a life cycle among others."""
        if self.units and self.units[metric].strip("-–"):
            return in_base_unit(self.units[metric])
        return f"no unit: {without_stages(self.metrics[metric])}", 1.0

    def metric_number(self, name: str) -> int:
        """The place of a metric, named in any letter case, and with or without its unit."""
        if len(found := metrics_called(name, self.metrics)) != 1:
            problem = "several metrics are" if found else "no metric is"
            raise ValueError(f"{problem} called {name!r}; choose from {', '.join(self.metrics)}")
        return found[0]

    def cost_metric(self) -> int:
        """The place of the metric that a budget limits: cost, price, or the one with either in its name."""
        lowered = [metric for metric, way in zip(self.metrics, self.directions, strict=True) if way < 0]
        exact = [word for word in _COST_WORDS if word in lowered][:1]
        found = exact or [metric for metric in lowered if set(metric.split("_")) & set(_COST_WORDS)]
        if len(found) != 1:
            raise ValueError(
                f"a budget needs a metric 'cost (min)'; the metrics are {', '.join(self.metrics)}"
            )
        return self.metrics.index(found[0])

    def weight_vector(self, weights: Mapping[str, float] | None = None) -> Floats:
        """Weights that sum to 1, in the order of `metrics`. A metric that is left out has weight 0."""
        if weights is None:
            return np.full(len(self.metrics), 1 / len(self.metrics))
        vector = np.zeros(len(self.metrics))
        for metric, weight in checks.named("weights", weights).items():
            vector[self.metric_number(metric)] = checks.number(f"weights[{metric!r}]", weight, 0)
        if not vector.any():
            raise ValueError(f"weights must not all be zero, as in {dict(weights)}")
        return vector / float(vector.sum())
