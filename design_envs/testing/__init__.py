"""The contract that every design environment keeps, as checks that run on yours too."""

from collections.abc import Collection
from typing import Any

from design_envs.core.checks import one_of
from design_envs.testing import batches, exact, single
from design_envs.testing.case import Case, NotApplicable

__all__ = ["PROMISES", "check_contract"]

PROMISES = {check.__name__: check for module in (single, batches, exact) for check in module.PROMISES}


def check_contract(env_id: str, *, skip: Collection[str] = (), **arguments: Any) -> dict[str, str]:
    """Check that an environment keeps every promise of the contract.

    Args:
        env_id: one of our IDs, or one that you gave to `design_envs.register`.
        skip: the names of promises to leave out.
        arguments: the keywords with which to make the environment.

    Returns:
        For each promise, "kept" or why it was not checked.

    Raises:
        AssertionError: with each broken promise, and what was seen.
    """
    skipped = {one_of("a promise to skip", name, PROMISES) for name in skip}
    case, outcomes = Case(env_id, arguments), dict.fromkeys(PROMISES, "skipped")
    broken: dict[str, Exception] = {}
    for name in (name for name in PROMISES if name not in skipped):
        try:
            PROMISES[name](case)
            outcomes[name] = "kept"
        except NotApplicable as reason:
            outcomes[name] = f"not checked: {reason}"
        except Exception as error:
            broken[name] = error
    if broken:
        faults = "".join(f"\n- {name}: {_summary(error)}" for name, error in broken.items())
        raise AssertionError(f"{env_id} breaks the contract:{faults}") from next(iter(broken.values()))
    return outcomes


def _summary(error: Exception) -> str:
    words = " ".join(str(error).split())[:500]
    return words if type(error) is AssertionError else f"{type(error).__name__}: {words}"
