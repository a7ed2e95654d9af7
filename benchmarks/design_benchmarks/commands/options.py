"""Options that several commands take."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

EnvArgument = Annotated[
    str, Argument(metavar="ID", help="One of our environments, or your own as file.py:ID.")
]
EnvKeywordOption = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="For the environment. Repeatable.")
]
PageOption = Annotated[Path | None, Option(help="The page to write.", show_default="in results/")]
SeedOption = Annotated[int, Option(help="The same seed gives the same result.")]
WeatherOption = Annotated[str | None, Option(help="A built-in climate or an EPW file.")]
BuildingOption = Annotated[Path | None, Option(help="A TOML file of your own dimensions or materials.")]
ArgumentOption = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="For the problem. Repeatable.")
]
NetworksOption = Annotated[bool, Option(help="Include the feed-forward and LSTM networks, which are slow.")]
SensitivityOption = Annotated[bool, Option(help="Also train the LSTM under four other settings.")]


def ending_in(suffix: str, option: str, path: Path | None) -> Path | None:
    """`path`, if it names a file of the kind that is to be written, and so is hardly some other file."""
    if path and path.suffix.lower() != suffix and (path.suffix.lower(), suffix) != (".htm", ".html"):
        raise ValueError(f"{option} must name a {suffix} file, not {path}")
    return path


def named_values(option: str, texts: list[str] | None) -> dict[str, Any]:
    """From repeated NAME=VALUE. A value is JSON where it can be, and otherwise text."""
    pairs = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"{option} takes NAME=VALUE, not {text!r}")
        try:
            pairs[name.replace("-", "_")] = json.loads(value)
        except RecursionError:
            raise ValueError(f"{option} {name} is nested too deeply") from None
        except json.JSONDecodeError:
            pairs[name.replace("-", "_")] = value
    return pairs
