"""Optional libraries, and the message for one that is missing."""

import importlib.util


class MissingExtraError(ImportError):
    """A feature needs a library that is not installed."""


def installed(module: str) -> bool:
    """Whether `module` can be imported. It is not loaded."""
    return importlib.util.find_spec(module) is not None


def require(module: str, extra: str, feature: str) -> None:
    """Raise `MissingExtraError`, with the install command, unless `module` can be imported."""
    if not installed(module):
        raise MissingExtraError(
            f'{feature} needs the "{extra}" extra: in the design-envs folder, run pip install ".[{extra}]"'
        )
