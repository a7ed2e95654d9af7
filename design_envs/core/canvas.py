"""The colours and type that every environment's picture shares."""

import functools

from PIL import Image, ImageDraw, ImageFont

PAPER, INK, MUTED, FAINT = "#fbfaf7", "#1f2933", "#6b7480", "#dcdad3"
ACCENT, HIGHLIGHT = "#1f6f8b", "#d9772b"


class Canvas:
    """Draws at twice the final size and then shrinks, since Pillow does not smooth edges."""

    SCALE = 2

    def __init__(self, width: int = 720, height: int = 432) -> None:
        self._image = Image.new("RGB", (width * self.SCALE, height * self.SCALE), PAPER)
        self._pen = ImageDraw.Draw(self._image)

    def polygon(
        self, points: list[tuple[float, float]], fill: str | None, outline: str | None = None
    ) -> None:
        if fill is not None:
            self._pen.polygon(self._scaled(points), fill)
        if outline is not None:
            self.line([*points, points[0]], outline)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str | None, outline: str | None = None
    ) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], fill, outline)

    def line(self, points: list[tuple[float, float]], colour: str = INK, width: float = 1) -> None:
        self._pen.line(self._scaled(points), colour, round(width * self.SCALE), joint="curve")

    def dot(self, x: float, y: float, radius: float, fill: str | None, outline: str | None = None) -> None:
        corners = self._scaled([(x - radius, y - radius), (x + radius, y + radius)])
        self._pen.ellipse(corners, fill, outline, self.SCALE)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        size: int = 13,
        colour: str = INK,
        anchor: str = "lm",
        room: float = 700,
    ) -> None:
        """One line, placed by a Pillow `anchor`, and cut short if it is wider than `room`."""
        font, words = _font(size * self.SCALE), " ".join(words[:200].split())
        while len(words) > 3 and font.getlength(words) > room * self.SCALE:
            words = words[:-4] + "..."
        self._pen.text((x * self.SCALE, y * self.SCALE), words, colour, font, anchor)

    def finish(self) -> Image.Image:
        return self._image.reduce(self.SCALE)

    def _scaled(self, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(x * self.SCALE, y * self.SCALE) for x, y in points]


def text_picture(text: str) -> Image.Image:
    """The picture of a task that has only text to show."""
    canvas = Canvas()
    for row, line in enumerate(text.splitlines()[:20]):
        canvas.text(20, 24 + 20 * row, line, room=680)
    return canvas.finish()


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
