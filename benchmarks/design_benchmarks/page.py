"""The one template for pages: a single HTML file that works offline."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import jinja2
import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

from design_benchmarks.blocks import Gallery, Heading, Note, Table
from design_envs._support.files import replacing
from design_envs.core.canvas import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, PAPER
from design_envs.palette import BROKEN

COLOURS = (
    ACCENT,
    HIGHLIGHT,
    "#3f8f5b",
    BROKEN,
    "#7b5ea7",
    "#8c6d46",
    "#d067a4",
    "#5fb4c9",
    "#9a9a2e",
    INK,
)
_FEWEST_CONTENTS = 3
# The page's CSS variables, which an `App` uses too.
_THEME = {
    "paper": PAPER,
    "ink": INK,
    "muted": MUTED,
    "line": FAINT,
    "accent": ACCENT,
    "highlight": HIGHLIGHT,
    "bad": BROKEN,
    "tint": "#fdf0e3",
}


@dataclass(frozen=True)
class App:
    """An interactive block. Its first three parts are our own code; users' text belongs in `data` alone."""

    markup: str
    style: str
    script: str  # runs once, with `root` (the element around the markup) and `data` in scope
    data: str  # from `script_json`


@dataclass(frozen=True)
class Panels:
    """Plots that stand side by side on a wide screen, and one below the other on a phone."""

    plots: Sequence[go.Figure]


def script_json(value: Any) -> str:
    """Strict JSON in ASCII, in which no text can end the script element that holds it."""
    return str(jinja2.utils.htmlsafe_json_dumps(value, separators=(",", ":"), allow_nan=False))


Block: TypeAlias = App | Heading | Note | Table | Gallery | Panels | str | go.Figure


def figure(title: str, x: str = "", y: str = "", height: int = 400) -> go.Figure:
    """An empty plot in the pages' style. The page shows the title, since Plotly would not wrap it."""
    axis = {"gridcolor": FAINT, "zerolinecolor": FAINT, "automargin": True}
    return go.Figure(
        layout={
            "meta": {"title": title},
            "template": {},
            "colorway": COLOURS,
            "font": {"family": "system-ui, sans-serif", "color": INK},
            "height": height,
            "margin": {"l": 40, "r": 16, "t": 28, "b": 40},
            "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
            "xaxis": {"title": {"text": label(x), "standoff": 6}, **axis},
            "yaxis": {"title": {"text": label(y), "standoff": 6}, **axis},
        }
    )


def label(text: Any) -> str:
    """Plotly reads tags in its labels, so pass every user's text through this."""
    return html.escape(str(text), quote=False)


def write_page(path: str | Path, title: str, blocks: Sequence[Block]) -> None:
    """Write blocks one below the other, with a list of contents before the first heading.

    A string is a paragraph, and all text stays text.
    """
    text = page_html(title, blocks)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def page_html(title: str, blocks: Sequence[Block]) -> str:
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    headings = [block.text for block in blocks if isinstance(block, Heading)]
    return template.render(
        title=title,
        theme=_THEME,
        contents=headings if len(headings) >= _FEWEST_CONTENTS else [],
        blocks=[(type(block).__name__, block) for block in blocks],
        plotly_script=get_plotlyjs()
        if any(isinstance(block, go.Figure | Panels) for block in blocks)
        else "",
        plot_html=_plot_html,
    )


def _plot_html(plot: go.Figure) -> str:
    config = {"displaylogo": False, "responsive": True, "showSendToCloud": False}
    fluid = plot.to_dict()
    del fluid["layout"]["height"]  # the page sets it, so that a plot can be enlarged
    return str(plotly.io.to_html(fluid, config, include_plotlyjs=False, full_html=False, validate=False))
