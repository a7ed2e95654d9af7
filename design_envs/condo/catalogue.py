"""A catalogue of building components, and the utility of a design made from it."""

import csv
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from design_envs.core.arrays import Floats, Ints

FAMILIARITY = "familiarity"


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Options, grouped by component. A design takes one option of each component, and its figures add up."""

    components: tuple[str, ...]
    options: tuple[str, ...]
    starts: Ints  # component c holds the options from starts[c] up to starts[c + 1]
    occurrence: Floats  # each option's share of built projects
    metrics: tuple[str, ...]
    figures: Floats  # options × metrics
    directions: Floats  # for each metric, 1 where more is better and -1 where less is

    @property
    def sizes(self) -> Ints:
        """The number of options of each component."""
        return np.diff(self.starts)

    @property
    def component_of(self) -> Ints:
        """The component of each option."""
        return np.repeat(np.arange(len(self.components)), self.sizes)

    def merits(self) -> Floats:
        """Options × metrics: a design's sum runs from 0 (the worst whole building) to 1 (the best)."""
        signed = self.figures * self.directions
        gains = signed - np.minimum.reduceat(signed, self.starts[:-1])[self.component_of]
        spans = np.maximum.reduceat(gains, self.starts[:-1]).sum(axis=0)
        merits: Floats = gains / np.where(spans > 0, spans, 1.0)
        return merits

    def weight_vector(self, weights: Mapping[str, float] | None = None) -> Floats:
        """Weights that sum to 1, in the order of `metrics`. A metric that is left out has weight 0."""
        if weights is None:
            return np.full(len(self.metrics), 1 / len(self.metrics))
        if unknown := set(weights) - set(self.metrics):
            raise ValueError(f"no metric is called {min(unknown)!r}; choose from {', '.join(self.metrics)}")
        vector = np.array([weights.get(metric, 0.0) for metric in self.metrics], dtype=np.float64)
        if not (vector.min() >= 0 and 0 < vector.sum() < np.inf):
            raise ValueError(f"weights must be finite, not negative and not all zero, not {dict(weights)}")
        return vector / float(vector.sum())


@functools.cache
def edmonton() -> Catalogue:
    """Table 3 of BuHamdan and co-authors: 35 options, from 63,694 listings in Edmonton.

    Cost is in CA$, time on market is a change in per cent, fossil fuel is in MJ, warming in tonnes of CO2
    equivalent and ozone in mg of CFC-11 equivalent. Zeros for heating and flooring are data that the
    authors lacked. Familiarity, the sixth metric, is the occurrence.
    """
    text = Path(__file__).with_name("edmonton.csv").read_text(encoding="utf-8")
    header, *rows = csv.reader(text.splitlines())
    owners = [row[0] for row in rows]
    components = tuple(dict.fromkeys(owners))
    numbers = np.array([row[2:] for row in rows], dtype=np.float64)
    return Catalogue(
        components=components,
        options=tuple(row[1] for row in rows),
        starts=np.array([*map(owners.index, components), len(rows)]),
        occurrence=numbers[:, 0].copy(),
        metrics=(*header[3:], FAMILIARITY),
        figures=np.roll(numbers, -1, axis=1),
        directions=np.array([-1.0] * len(header[3:]) + [1.0]),
    )
