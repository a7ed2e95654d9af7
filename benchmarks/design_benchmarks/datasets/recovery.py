"""Recover the environment of a data set whose arguments name files. Stored specs hold this module's path."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from design_envs._support.files import sha256
from design_envs.core.env import DesignEnv

ENTRY_POINT = f"{__name__}:checked_env"


def file_digests(arguments: Mapping[str, Any]) -> dict[str, str]:
    """A digest of the file that each argument names, if it names one."""
    return {
        name: sha256(Path(value))
        for name, value in arguments.items()
        if isinstance(value, str) and os.path.isfile(value)  # noqa: PTH113, since Path refuses long text
    }


def checked_env(digests: Mapping[str, str] | None, **arguments: Any) -> DesignEnv:
    """The environment, if its files still hold what they held when the data set was recorded."""
    found = file_digests(arguments)
    for name, digest in (digests or {}).items():
        if found.get(name) != digest:
            raise ValueError(
                f"{arguments[name]} is missing, or has changed since the data set was recorded. Pass "
                f"{name}=PATH to recover_environment for the original, or digests=None to use it as it is"
            )
    return DesignEnv(**arguments)
