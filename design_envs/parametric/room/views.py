"""The room as text, and as a plan beside its four elevations."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL.Image import Image

from design_envs.core.arrays import Floats
from design_envs.core.canvas import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, Canvas
from design_envs.light import turned
from design_envs.light.parts import SIDES
from design_envs.palette import SURFACES
from design_envs.parametric.room import geometry
from design_envs.parametric.room.geometry import HEAD, HEIGHT, NAMES, PARTS, SILL, WIDTH

WALL, GLASS, OVERHANG = SURFACES["wall"], SURFACES["window"], SURFACES["shade"]


def room_text(design: Mapping[str, Any]) -> str:
    rows = [f"{'':6}" + "".join(f"{part:>10}" for part in PARTS)]
    rows += [f"{side:6}" + "".join(f"{design[f'{side}_{part}']:8.2f} m" for part in PARTS) for side in SIDES]
    return "\n".join([_brief(design), *rows, _figures(design), ""])


def room_picture(design: Mapping[str, Any]) -> Image:
    canvas = Canvas()
    canvas.text(24, 26, _brief(design), 14)
    canvas.text(24, 408, _figures(design).replace("²", "2"), 13, MUTED)
    _plan(canvas, design)
    for place, side in enumerate(SIDES):
        _elevation(canvas, 430, 134 + 82 * place, side, *(design[f"{side}_{part}"] for part in PARTS))
    return canvas.finish()


def _plan(canvas: Canvas, design: Mapping[str, Any]) -> None:
    def on_screen(corners: Floats) -> list[tuple[float, float]]:
        return [(205 + 22 * x, 220 - 22 * y) for x, y, _ in turned(corners, -design["brief"]["rotation"])]

    faces = geometry.faces([design[name] for name in NAMES])
    for face in sorted(faces, key=lambda face: face.axis < 2):
        outline, is_shade = on_screen(face.rectangle.corners()), face.kind == "shade"
        if face.axis == 2:
            canvas.polygon(outline, OVERHANG if is_shade else WALL)
        else:
            canvas.line(outline, HIGHLIGHT if is_shade else INK, 3)
        if face.window:
            canvas.line(on_screen(face.window.corners()), GLASS, 5)
    for side, (x, y) in zip(
        SIDES, on_screen(np.array([[0, 3, 0], [3, 0, 0], [0, -3, 0], [-3, 0, 0]])), strict=True
    ):
        canvas.text(x, y, side, 11, MUTED, "mm")
    canvas.line([(36, 100), (36, 72)], INK, 1.5)
    canvas.polygon([(36, 66), (32, 76), (40, 76)], INK)
    canvas.text(36, 57, "N", 11, INK, "mm")


def _elevation(
    canvas: Canvas, left: float, ground: float, side: str, window: float, overhang: float, fin: float
) -> None:
    """The wall from outside and, to its right, in section."""
    scale = 17
    head, glass = ground - scale * HEAD, scale * (HEAD - SILL)
    canvas.text(left, ground - scale * HEIGHT - 10, side, 12, ACCENT)
    canvas.box(left, ground - scale * HEIGHT, scale * WIDTH, scale * HEIGHT, WALL, FAINT)
    canvas.box(left + scale * (WIDTH - window) / 2, head, scale * window, glass, GLASS)
    section = left + scale * WIDTH + 14
    canvas.box(section, head, scale * fin, glass, OVERHANG)
    canvas.line([(section, ground), (section, ground - scale * HEIGHT)], INK, 2)
    canvas.line([(section, head), (section + scale * overhang, head)], HIGHLIGHT, 2.5)
    for row, (part, length) in enumerate(zip(PARTS, (window, overhang, fin), strict=True)):
        canvas.text(section + 36, head + 16 * row, f"{part} {length:.2f} m", 11, MUTED)


def _brief(design: Mapping[str, Any]) -> str:
    brief = design["brief"]
    weights = ", ".join(f"{name} {weight:.2f}" for name, weight in brief["weights"].items())
    return f"Brief {brief['number']}: {brief['climate']}, turned {brief['rotation']:g}°; weights: {weights}"


def _figures(design: Mapping[str, Any]) -> str:
    return (
        "Load {load:.1f} kWh/m² (heating {heating:.1f}, cooling {cooling:.1f}), cost {cost:,.0f}, "
        "daylight {daylight:.0%}, utility {utility:.3f}"
    ).format(**design)
