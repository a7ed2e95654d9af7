"""Turn a window entry into parameters to search, and a design's values back into windows."""

import math
from collections.abc import Mapping
from typing import Any

from design_envs.light import Window
from design_envs.parametric.office.description import WindowEntry
from design_envs.parametric.parameters import Integer, Parameter, Real

SHADES = ("overhang", "fins", "louvres", "louvre_depth", "shade_above", "shade_beside", "shade_below")
LOWEST_WINDOW = 0.1


class Opening:
    """One entry of `windows`, in a wall of some length and height. Its parameters start with `name`."""

    def __init__(self, name: str, entry: WindowEntry, length: float, height: float) -> None:
        self.name, self.entry, self.count = name, entry, int(entry.count)
        if self.count > 1 and entry.offset:
            raise ValueError(f"the {name} windows are spread evenly along their wall, so they take no offset")
        self.bay = length / self.count
        free = self.bay - 2 * abs(entry.offset)
        if free < 0.5 and entry.width is None:
            raise ValueError(f"no {name} window fits a wall of {length:g} m at that count and offset")
        head = entry.head or (round(height - 0.3, 2),) * 2
        highest_sill = max(min(1.2, round(head[0] - 0.5, 2)), 0)
        self.ranges: dict[str, tuple[float, float]] = {
            "width": entry.width or (math.ceil(3 * free) / 10, math.floor(9 * free) / 10),
            "sill": entry.sill or (min(0.8, highest_sill), highest_sill),
            "head": head,
            **{part: getattr(entry, part) for part in SHADES},
        }
        if head[0] - (sill := self.ranges["sill"][1]) < LOWEST_WINDOW - 1e-9:
            raise ValueError(f"the {name} window's sill ({sill:g} m) must lie below its head ({head[0]:g} m)")
        if any(end % 1 for end in entry.louvres):
            raise ValueError(f"the {name} window's louvres are a count of slats, not {list(entry.louvres)}")

    def parameters(self) -> dict[str, Parameter]:
        """One for each part that has a range. Lengths go in steps of 10 cm, or finer where needed."""
        found: dict[str, Parameter] = {}
        for part, (least, most) in self.ranges.items():
            if least < most:
                span = round(1000 * (most - least))
                step = next((step for step in (100, 50) if span % step == 0 and span >= 3 * step), 10) / 1000
                whole = part == "louvres"
                found[f"{self.name}_{part}"] = (
                    Integer(int(least), int(most)) if whole else Real(least, most, step)
                )
        return found

    def windows(self, design: Mapping[str, Any]) -> list[Window]:
        """The windows of a design, which holds a value for each of `parameters`."""
        values = {part: design.get(f"{self.name}_{part}", least) for part, (least, _) in self.ranges.items()}
        values |= {"height": values["head"] - values["sill"], "louvres": int(values["louvres"])}
        del values["head"]
        offsets = (
            self.entry.offset + (place - (self.count - 1) / 2) * self.bay for place in range(self.count)
        )
        return [Window(self.entry.side, offset=offset, **values) for offset in offsets]

    def extreme(self, largest: bool) -> list[Window]:
        """The windows with the most glass and shade, or with the least."""
        ends = {part: ends[largest != (part == "sill")] for part, ends in self.ranges.items()}
        return self.windows({f"{self.name}_{part}": end for part, end in ends.items()})
