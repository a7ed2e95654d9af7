"""Optional libraries, and the message for one that is missing."""

import importlib.util


class MissingExtraError(ImportError):
    """A feature needs a library that is not installed."""


def require(module: str, extra: str, feature: str) -> None:
    """Raise `MissingExtraError`, with the install command, unless `module` can be imported."""
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(
            f'{feature} needs the "{extra}" extra: in the design-envs folder, run pip install ".[{extra}]"'
        )
