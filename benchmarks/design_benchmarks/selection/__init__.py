"""The best designs of a catalogue for a brief, and the trade-offs around them."""

from design_benchmarks.selection.results import Choice, Design, Selection, WeightRange
from design_benchmarks.selection.selection import select
from design_benchmarks.selection.shortfall import ImpossibleBriefError, Shortfall

__all__ = ["Choice", "Design", "ImpossibleBriefError", "Selection", "Shortfall", "WeightRange", "select"]
