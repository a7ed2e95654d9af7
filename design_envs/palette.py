"""The colours of buildings, which the environments' pictures and the explorer's share."""

from collections.abc import Iterable

from PIL import ImageColor

SURFACES = {
    "wall": "#e9e1d2",
    "roof": "#f6f3ec",
    "shade": "#f3d3b4",
    "window": "#5f9fb8",
    "neighbour": "#c9ced6",
    "ground": "#eef0e6",
}
SHADOW = "#d3d6c9"
BROKEN = "#b23a48"  # a limit that does not hold
BACKGROUND_POINTS = "#b9bcc0"
_DARK_GLASS, _CLEAR_GLASS = "#143c55", "#96c8e1"


def hex_colour(channels: Iterable[float]) -> str:
    """From red, green and blue, each from 0 to 255."""
    return "#" + bytes(map(round, channels)).hex()


def mixed(one: str, other: str, share: float) -> str:
    """The colour that lies this share of the way from one to the other."""
    ends = zip(ImageColor.getrgb(one), ImageColor.getrgb(other), strict=True)
    return hex_colour(start + share * (end - start) for start, end in ends)


def glass_colour(transmittance: float) -> str:
    """The clearer the glazing, the lighter."""
    return mixed(_DARK_GLASS, _CLEAR_GLASS, transmittance)
