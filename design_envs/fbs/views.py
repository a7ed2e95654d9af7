"""Text and pictures for the two design-thinking environments."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from design_envs._support.text import printable
from design_envs.core.arrays import Floats
from design_envs.core.canvas import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, PAPER, Canvas

_MOST_LABELS = 24


def walk_text(stages: Sequence[str], matrix: Floats, state: int, source: str) -> str:
    names = list(map(printable, stages))
    lines = [f"In {names[state]}. Rewards from the {printable(source)}:"]
    for action, (name, reward) in enumerate(zip(names, matrix[state], strict=True)):
        lines.append(
            f"{action:>3} {name:<{max(map(len, names))}} {reward:.2f} {'#' * round(40 * reward)}".rstrip()
        )
    return "\n".join(lines) + "\n"


def walk_picture(stages: Sequence[str], matrix: Floats, state: int, source: str) -> Image:
    """The states in a ring. The steps from the current one are as thick as their rewards."""
    canvas = Canvas()
    canvas.text(20, 24, stages[state], 18)
    canvas.text(20, 412, f"Rewards from the {source}", 12, MUTED, room=680)
    angles = np.linspace(0, 2 * np.pi, len(stages), endpoint=False) - np.pi / 2 + np.pi / len(stages)
    places = [(360 + 170 * float(np.cos(angle)), 218 + 150 * float(np.sin(angle))) for angle in angles]
    radius = min(24, 400 / len(stages))
    if len(stages) <= _MOST_LABELS:
        for first, second in zip(*np.triu_indices(len(stages), 1), strict=True):
            canvas.line([places[first], places[second]], FAINT)
    for place, reward in zip(places, matrix[state], strict=True):
        if reward > 0:
            canvas.line([places[state], place], ACCENT, 1 + 20 * reward)
    for stage, (x, y) in enumerate(places):
        canvas.dot(x, y, radius, HIGHLIGHT if stage == state else PAPER, INK)
        if len(stages) <= _MOST_LABELS:
            canvas.text(x, y, f"{matrix[state, stage]:.2f}", 13, INK, "mm")
            side = 1 if x >= 359 else -1
            canvas.text(x + side * (radius + 8), y, stages[stage], 14, INK, "lm" if side > 0 else "rm", 150)
    return canvas.finish()


def assist_text(view: dict[str, Any]) -> str:
    lines = [f"{view['right']} of {view['steps']} suggestions were right ({view['source']})."]
    for made, named in zip(view["latest_moves"], view["latest_suggestions"], strict=True):
        lines.append(printable(f"  {made:<16} {'right' if made == named else f'you said {named}'}"))
    return "\n".join(lines) + "\n"


def assist_picture(stages: Sequence[str], view: dict[str, Any]) -> Image:
    """The latest moves as dots on a line for each stage, with a ring for each suggestion."""
    canvas = Canvas()
    canvas.text(20, 24, f"{view['right']} of {view['steps']} suggestions were right", 18)
    canvas.text(
        20, 412, f"Dots: the latest moves ({view['source']}). Rings: the suggestions.", 12, MUTED, room=680
    )
    heights = dict(zip(stages, np.linspace(80, 360, len(stages)).tolist(), strict=True))
    for stage, y in heights.items():
        canvas.line([(160, y), (690, y)], FAINT)
        if len(stages) <= _MOST_LABELS:
            canvas.text(148, y, stage, 13, INK, "rm", 135)
    moves = [(200.0 + 64 * step, heights[made]) for step, made in enumerate(view["latest_moves"])]
    if len(moves) > 1:
        canvas.line(moves, MUTED, 1.5)
    for (x, y), named in zip(moves, view["latest_suggestions"], strict=True):
        for radius in (14, 13):
            canvas.dot(x, heights[named], radius, None, ACCENT if heights[named] == y else HIGHLIGHT)
        canvas.dot(x, y, 7, INK)
    return canvas.finish()
