"""Draw a form among its neighbours, seen from the side of the midday sun."""

from typing import Any

import numpy as np
from PIL.Image import Image

from design_envs.core.arrays import Array, Floats
from design_envs.core.canvas import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, PAPER, Canvas
from design_envs.light import sun_directions, turned
from design_envs.palette import BROKEN, SHADOW, SURFACES, mixed
from design_envs.shading.massing.appraisal import SIGNS, Appraisal
from design_envs.shading.massing.levels import STREET
from design_envs.shading.massing.model import POINT_OF_SKY, POINT_OF_SUN, Setting

_WIDTH, _PANEL = 720, 528  # of the picture, and of its drawing
_ALTITUDE, _OFF_AXIS = np.radians(36), np.radians(33)
_EQUINOX, _SOLSTICES, _SHADOW_HOUR = 80, (172, 355), 10.0
_GARDEN, _PLOT, _GHOST = "#c5d8b0", "#f8f6ef", "#aab1bb"
_STEPS = 12
_DAYLIGHT = [mixed("#27506b", "#79b0b8", k / 5) for k in range(6)] + [
    mixed("#79b0b8", "#ffe9a8", k / 7) for k in range(1, 8)
]
_SUN_TAKEN = [mixed("#eef1f4", BROKEN, k / _STEPS) for k in range(_STEPS + 1)]
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_LABELS = ("Daylight", "Solar load", "Sun taken", "Envelope")


class _View:
    """A parallel projection that fits the plot and the street around it into the drawing."""

    def __init__(self, canvas: Canvas, setting: Setting, towards: Floats) -> None:
        self.canvas, self.sides = canvas, np.where(towards[:2] >= 0, 1, 0)  # of the walls that are seen
        level = np.array([np.sin(_OFF_AXIS), np.cos(_OFF_AXIS)])[
            :: 1 if abs(towards[1]) >= abs(towards[0]) else -1
        ]
        self.viewer = np.append(level * (2 * self.sides - 1), 0)
        up = np.array([0, 0, np.cos(_ALTITUDE)]) - self.viewer * np.sin(_ALTITUDE)
        self.screen = np.column_stack([np.cross([0, 0, 1], self.viewer), -up])
        margin = STREET + 2 * setting.cell[0]
        self.low, self.high = np.full(2, -margin), setting.plot[:2] + margin
        self.ceiling = setting.plot[2] + 2 * setting.cell[2]
        ground = _level_faces(self.low, self.high, 0) @ self.screen
        far = _level_faces(self.low + margin / 2, self.high - margin / 2, self.ceiling) @ self.screen
        ends = np.vstack([ground, far])
        self.screen *= (scale := min((_PANEL - 16, 362) / np.ptp(ends, axis=0)))
        self.shift = (_PANEL / 2, 228) - scale * (ends.min(axis=0) + ends.max(axis=0)) / 2

    def flat(self, points: Floats) -> Any:
        return (points @ self.screen + self.shift).tolist()

    def fill(self, faces: Floats, colour: str | None, outline: str | None = None) -> None:
        for face in self.flat(faces.reshape(-1, 4, 3)):
            self.canvas.polygon(face, colour)
            if outline:
                self.canvas.line([*face, face[0]], outline, 0.5)

    def faces(self, low: Floats, high: Floats) -> Floats:
        """The two walls that are seen, and the roof, of each of some boxes."""
        units = [np.insert(_SQUARE, axis, side, axis=1) for axis, side in enumerate([*self.sides, 1])]
        return np.asarray(low[..., None, None, :] + (high - low)[..., None, None, :] * units)


def _level_faces(low: Floats, high: Floats, height: float) -> Floats:
    corners = low[..., None, :] + (high - low)[..., None, :] * _SQUARE
    return np.asarray(np.insert(corners, 2, height, axis=-1))


def form_picture(
    setting: Setting, state: Any, boxes: Floats, appraisal: Appraisal, facts: dict[str, Any]
) -> Image:
    """Walls are coloured by their daylight, and the neighbours' windows by the winter sun that they lose."""
    canvas, latitude, rotation = Canvas(), setting.climates[state.climate].latitude, facts["rotation"]
    view = _View(canvas, setting, turned(np.array([0, -1 if latitude >= 0 else 1, 0.0]), rotation))
    low = np.insert(boxes[:, 0:4:2].clip(view.low, view.high), 2, 0, axis=1)
    high = np.column_stack([boxes[:, 1:4:2].clip(view.low, view.high), boxes[:, 4].clip(0, view.ceiling)])
    places = np.argwhere(appraisal.built[0])
    shown = np.flatnonzero((high > low).all(axis=1))
    sun = turned(sun_directions(min(max(latitude, -80), 80), _EQUINOX, _SHADOW_HOUR)[0], rotation)
    _ground(
        view,
        setting,
        state.limits,
        np.vstack([low[shown], places * setting.cell]),
        np.vstack([high[shown], (places + 1) * setting.cell]),
        sun,
    )

    shown = shown[np.argsort((low + high)[shown] @ view.viewer)]
    in_front: Any = np.where(view.sides, low[:, :2] >= setting.plot[:2], high[:, :2] <= 0).any(axis=1)
    for box in shown[in_front[shown]]:
        view.fill(_level_faces(low[box, :2], high[box, :2], 0), SURFACES["neighbour"])
    for box in shown[~in_front[shown]]:
        for face, shade in zip(view.faces(low[box], high[box]), (0.86, 0.94, 1), strict=True):
            view.fill(face, mixed("black", "#e3e6ea", shade), MUTED)
        _windows(view, setting, box, high[box, 2], appraisal.sun_taken[0])
    for box in shown[in_front[shown]]:
        view.fill(view.faces(low[box], high[box]), None, _GHOST)
    _cells(view, setting, appraisal, places, -1 if facts["cells_left"] == 0 else state.latest)

    canvas.text(16, 20, f"{facts['climate'].replace('-', ' ').title()}: {facts['cells']} cells", 15, room=330)
    canvas.text(
        16, 39, f"{facts['floor_area_m2']:,.0f} m2 of floor, {facts['cells_left']} cells to place", 11, MUTED
    )
    canvas.text(
        16, 419, "Shadows at 10:00 on the equinox. The nearest neighbours are drawn in outline.", 10, MUTED
    )
    _sun_paths(view, latitude, rotation)
    _figures(canvas, facts)
    return canvas.finish()


def _ground(view: _View, setting: Setting, limits: Array, low: Floats, high: Floats, sun: Floats) -> None:
    view.fill(_level_faces(view.low, view.high, 0), "#e9e8e1")
    view.fill(_level_faces(np.zeros(2), setting.plot[:2], 0), _GARDEN)
    columns = np.argwhere(limits.reshape(setting.shape[:2])) * setting.cell[:2]
    view.fill(_level_faces(columns, columns + setting.cell[:2], 0), _PLOT, FAINT)
    # A box's shadow is that of its roof and of the two walls that face the sun.
    units = [np.insert(_SQUARE, axis, side, axis=1) for axis, side in enumerate([*(sun[:2] > 0), 1])]
    lit = low[:, None, None] + (high - low)[:, None, None] * units
    view.fill(lit - lit[..., 2:] / sun[2] * sun, mixed(SHADOW, MUTED, 0.08))
    rim = _level_faces(view.low, view.high, 0)
    beyond = rim + 20 * (rim - rim.mean(axis=0))
    view.fill(np.stack([rim, np.roll(rim, 1, 0), np.roll(beyond, 1, 0), beyond], axis=1), PAPER)
    view.fill(_level_faces(np.zeros(2), setting.plot[:2], 0), None, MUTED)


def _windows(view: _View, setting: Setting, box: int, height: float, taken: Floats) -> None:
    middles, axes, boxes = setting.windows
    within = ((middles[:, :2] >= view.low) & (middles[:, :2] <= view.high)).all(axis=1)
    for window in np.flatnonzero((boxes == box) & (middles[:, 2] < height) & within):
        half = setting.cell * (0.3 * np.eye(3)[1 - axes[window]] + (0, 0, 0.25))
        pane = view.faces(middles[window] - half, middles[window] + half)[axes[window]]
        view.fill(pane, _SUN_TAKEN[round(min(taken[window], 1) * _STEPS)])


def _cells(view: _View, setting: Setting, appraisal: Appraisal, places: Array, latest: int) -> None:
    places = places[np.lexsort((places @ view.viewer, places[:, 2]))]
    numbers = np.ravel_multi_index(tuple(places.T), setting.shape)
    built, ways = np.pad(appraisal.built[0], 1), np.diag([*(2 * view.sides - 1), 1])
    covered = built[tuple((places[:, None] + 1 + ways).transpose(2, 0, 1))].tolist()
    light = (
        (appraisal.daylight[0, numbers][:, [0, 1], view.sides].clip(0, 1) * _STEPS)
        .round()
        .astype(int)
        .tolist()
    )
    boxes = view.flat(view.faces(places * setting.cell, (places + 1) * setting.cell))
    for number, faces, hidden, steps in zip(numbers, boxes, covered, light, strict=True):
        colours = _DAYLIGHT[steps[0]], _DAYLIGHT[steps[1]], HIGHLIGHT if number == latest else "white"
        for face, colour, is_hidden in zip(faces, colours, hidden, strict=True):
            if not is_hidden:
                view.canvas.polygon(face, colour)
                view.canvas.line([*face, face[0]], INK, 0.5)


def _sun_paths(view: _View, latitude: float, rotation: float) -> None:
    """The sun's paths on the solstices and the equinox, in a plan that is turned as the drawing is."""
    canvas, screen = view.canvas, 44 * np.column_stack([np.cross([0, 0, 1], view.viewer), view.viewer])

    def flat(directions: Floats) -> Any:
        return (turned(directions, rotation) @ screen + (622, 66)).tolist()

    around = np.radians(np.arange(0, 360, 10))
    rim = np.column_stack([np.sin(around), np.cos(around), 0 * around])
    canvas.polygon(flat(rim), SURFACES["ground"], FAINT)
    for letter, (x, y) in zip("NESW", flat(1.22 * rim[::9]), strict=True):
        canvas.text(x, y, letter, 10, INK if letter == "N" else MUTED, "mm")
    for day in (*_SOLSTICES, _EQUINOX):
        if len(path := flat(sun_directions(latitude, day, np.linspace(0, 24, 97)))) > 1:
            canvas.line(path, HIGHLIGHT, 0.5 if day == _EQUINOX else 1.5)
    for x, y in flat(sun_directions(latitude, _EQUINOX, _SHADOW_HOUR)):
        canvas.dot(x, y, 4, "#ffd45e", HIGHLIGHT)


def _figures(canvas: Canvas, facts: dict[str, Any]) -> None:
    left, right = _PANEL + 12, _WIDTH - 14
    middle = (left + right) / 2
    parts = SIGNS * [*facts["weights"].values()] * [*facts["objectives"].values()]
    for row, (label, weight, part) in enumerate(zip(_LABELS, facts["weights"].values(), parts, strict=True)):
        y = 142 + 36 * row
        canvas.text(left, y, f"{label} x {weight:g}", 11, MUTED, room=136)
        canvas.text(right, y, f"{part:+.2f}" if abs(part) >= 0.005 else "0", 11, anchor="rm")
        canvas.box(left, y + 10, right - left, 7, "#efede7")
        canvas.box(
            middle,
            y + 10,
            (right - middle) * part / max(2, *abs(parts)),
            7,
            ACCENT if part > 0 else HIGHLIGHT,
        )
    canvas.text(left, 294, "Worth", 14)
    canvas.text(right, 294, f"{facts['worth']:.3f}", 14, anchor="rm")
    keys = (
        ("Walls: sky component", _DAYLIGHT, f"{POINT_OF_SKY:.0%}"),
        ("Windows: winter sun lost", _SUN_TAKEN, f"{POINT_OF_SUN:g} kWh/m2"),
    )
    for y, (label, colours, most) in zip((330, 380), keys, strict=True):
        canvas.text(left, y, label, 11, MUTED)
        for step, colour in enumerate(colours):
            canvas.box(
                left + step * (right - left) / len(colours), y + 10, (right - left) / len(colours), 7, colour
            )
        canvas.text(left, y + 26, "0", 10, MUTED)
        canvas.text(right, y + 26, most, 10, MUTED, "rm")


def form_text(facts: dict[str, Any]) -> str:
    """A plan for each storey, side by side, with y upwards."""
    plans = ["  ".join(rows) for rows in zip(*facts["plans"], strict=True)]
    figures = [
        f"{name}: {value:.3f} x {facts['weights'][name]:g}" for name, value in facts["objectives"].items()
    ]
    heading = f"{facts['climate']}, turned {facts['rotation']:g}°: {facts['cells_left']} cells to place"
    return "\n".join([heading, *plans, *figures, f"worth: {facts['worth']:.3f}", ""])
