"""Text and a picture of a design project, from `FBSDesign.describe`."""

import math
from typing import Any

from PIL.Image import Image

from design_envs._support.text import printable
from design_envs.core.canvas import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, PAPER, Canvas
from design_envs.fbs.project.board import ACTIVITIES
from design_envs.palette import BACKGROUND_POINTS, SURFACES, mixed

View = dict[str, Any]

ACTIVITY_COLOURS = dict(zip(ACTIVITIES, ("#8d6a9f", "#d9b44a", "#5f9fb8", "#4f8a5b"), strict=False))
_MOST_SKETCHES, _MOST_MOVES = 48, 130
# A concept's sketch is one of these, as blocks of (x, y, width, depth, height), the furthest first.
_FORMS = (
    ((0, 0, 3, 1, 1), (0, 1, 1, 1, 1), (2, 1, 1, 1, 1), (0, 2, 3, 1, 1)),
    ((0.8, 0.8, 1.5, 1.5, 2.4),),
    ((0, 0, 3, 1, 1.9), (0, 1, 3, 1, 1.2), (0, 2, 3, 1, 0.6)),
    ((0, 0, 3, 1.1, 1.4), (0, 1.1, 1.1, 1.9, 1.4)),
    ((0, 0, 3, 0.9, 1.5), (0, 2.1, 3, 0.9, 1)),
    ((0, 0, 1.3, 1.3, 2), (1.3, 0, 1.7, 1.3, 0.6), (0, 1.3, 3, 1.7, 0.6)),
    ((0, 0.9, 3, 1.2, 1.6),),
)


def _amount(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.2f}"


def _headline(view: View) -> str:
    worths = [own["estimates"][-1] for own in view["candidates"] if not own["ahead"]]
    spent = f"Time spent: {_amount(view['time'])}."
    if view["handed_in"]:
        return f"Handed in {view['latest']}, worth {_amount(view['worth'])}. {spent}"
    return f"Best finished design: {_amount(max([0, *worths]))}. {spent}"


def project_text(view: View) -> str:
    lines, concept = [_headline(view), "Ahead of each candidate: cost (+gain/-loss) of every activity."], None
    if view["weights_hidden"]:
        lines.append("The client's hidden weights multiply each gain and loss.")
    for number, own in enumerate(view["candidates"], 1):
        if concept != own["concept"]:
            lines.append(concept := own["concept"])
        ahead = ("{} (+{}/-{})".format(*map(_amount, activity.values())) for activity in own["ahead"])
        estimate = _amount(own["estimates"][-1])
        lines.append(f"{number:>4} {own['name']:<13} {estimate:>6}  {own['next']:<13} {'  '.join(ahead)}")
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def project_picture(view: View) -> Image:
    """The candidates as sketches, the tree of their estimates, and the activities in order."""
    canvas = Canvas()
    canvas.text(20, 24, _headline(view), 18, room=680)
    _pin_board(canvas, view)
    _tree(canvas, view)
    moves = view["protocol"][-_MOST_MOVES:]
    width = min(18, 680 / max(len(moves), 1))
    canvas.box(20, 388, 680, 12, mixed(FAINT, PAPER, 0.6))
    for place, activity in enumerate(moves):
        canvas.box(20 + place * width, 388, width - 1.5, 12, ACTIVITY_COLOURS[activity])
    canvas.text(20, 414, "Activities, in order:", 12, MUTED)
    for x, (activity, colour) in zip((140, 254, 342, 424), ACTIVITY_COLOURS.items(), strict=True):
        canvas.dot(x, 414, 4, colour)
        canvas.text(x + 9, 414, activity, 12, MUTED)
    return canvas.finish()


def _pin_board(canvas: Canvas, view: View) -> None:
    """A sketch gains substance as its candidate does. Its form only tells the concepts apart."""
    candidates = view["candidates"]
    furthest = sorted(range(len(candidates)), key=lambda row: -len(candidates[row]["estimates"]))
    shown = sorted(furthest[:_MOST_SKETCHES])
    forms = {name: number for number, name in enumerate(dict.fromkeys(own["concept"] for own in candidates))}
    across = math.ceil(math.sqrt(len(shown)))
    size = min(340 / across, 163)
    depth = min(326 / math.ceil(len(shown) / across), 1.1 * size)
    for place, row in enumerate(shown):
        own, x, y = candidates[row], 20 + place % across * size, 50 + place // across * depth
        latest = own["name"] == view["latest"]
        tint = mixed(FAINT, PAPER, 0.45 if forms[own["concept"]] % 2 else 0.8)
        canvas.box(x, y, size - 3, depth - 3, tint, HIGHLIGHT if latest else None)
        canvas.text(x + 3, y + 8, str(row + 1), 9, MUTED)
        stretch = 0.8 + 0.1 * (row * 3 % 5)
        for *plan, height in _FORMS[forms[own["concept"]] % len(_FORMS)]:
            origin = x + size / 2 - 1.5, y + 0.39 * depth
            _block(canvas, origin, min(size, depth) / 8.5, (*plan, height * stretch), own["next"])
        if own["next"] != "Reformulation":
            worth = _amount(own["estimates"][-1])
            canvas.text(x + size - 6, y + depth - 10, worth, 10 if size < 60 else 12, INK, "rm", size - 8)


def _block(canvas: Canvas, origin: tuple[float, float], scale: float, block: Any, stage: str) -> None:
    x, y, width, depth, height = block

    def at(east: float, south: float, up: float) -> tuple[float, float]:
        return origin[0] + scale * (east - south), origin[1] + scale * ((east + south) / 2 - up)

    left, front, right = (x, y + depth), (x + width, y + depth), (x + width, y)
    edge = {"Reformulation": mixed(FAINT, BACKGROUND_POINTS, 0.5), "Synthesis": MUTED}.get(stage, INK)
    solid = stage not in ("Reformulation", "Synthesis")
    for one, other, shade in (left, front, 0.0), (front, right, 0.2):
        wall = mixed(SURFACES["wall"], INK, shade) if solid else PAPER
        canvas.polygon([at(*one, 0), at(*other, 0), at(*other, height), at(*one, height)], wall, edge)
        for floor in range(int(height / 0.55) if stage in ("Evaluation", "Hand in") else 0):
            canvas.line([at(*one, 0.55 * floor + 0.3), at(*other, 0.55 * floor + 0.3)], ACCENT, scale / 5)
    roof = mixed(ACTIVITY_COLOURS["Evaluation"], PAPER, 0.35) if stage == "Hand in" else PAPER
    canvas.polygon([at(*corner, height) for corner in ((x, y), right, front, left)], roof, edge)


def _tree(canvas: Canvas, view: View) -> None:
    """Each candidate's estimate, from the brief on the left to its Evaluation on the right."""
    candidates, left, right = view["candidates"], 420, 668
    values = [0.0, *(value for own in candidates for value in own["estimates"])]
    low, span = min(values), max(values) - min(values) or 1.0

    def height(value: float) -> float:
        return 346 - 270 * (value - low) / span

    canvas.text(376, 56, "Estimated worth", 12, MUTED)
    for value in low, low + span:
        canvas.text(left - 6, height(value), _amount(value), 10, MUTED, "rm", 52)
    canvas.line([(left, height(0)), (right, height(0))], BACKGROUND_POINTS)
    canvas.text(right + 6, height(0), "stock", 10, MUTED)
    stages = [left + (right - left) * share for share in (0, 0.2, 0.4, 0.8, 1)]
    for x, name in zip(stages, ("Brief", "Concept", "Made", "Analysed", "Evaluated"), strict=True):
        canvas.line([(x, 70), (x, 352)], FAINT)
        canvas.text(x, 364, name, 10, MUTED, "mm")
    by_progress = sorted(
        enumerate(candidates, 1),
        key=lambda pair: (pair[1]["name"] == view["latest"], len(pair[1]["estimates"])),
    )
    for number, own in by_progress:
        analyses = len(own["estimates"]) + len(own["ahead"]) - 4
        between = [stages[2] + (stages[3] - stages[2]) * (done + 1) / analyses for done in range(analyses)]
        points = list(zip([*stages[:3], *between, right], map(height, own["estimates"]), strict=False))
        made, latest = len(points) > 2, own["name"] == view["latest"]
        colour = HIGHLIGHT if latest else MUTED if made else BACKGROUND_POINTS
        if len(points) > 1:
            canvas.line(points, colour, 2.5 if latest else 1)
        canvas.dot(*points[0], 2, BACKGROUND_POINTS)
        kinds = ["Reformulation", "Synthesis", *["Analysis"] * analyses, "Evaluation"]
        for point, kind in zip(points[1:], kinds, strict=False):
            canvas.dot(*point, 3.5 if made else 2.5, ACTIVITY_COLOURS[kind])
        if latest or not own["ahead"]:
            canvas.text(points[-1][0] + 7, points[-1][1], str(number), 11, colour)
