"""What a planner takes and returns, and when it may stop."""

import warnings
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from design_agents.wrappers import time_limit
from design_envs.core.arrays import Array, Floats
from design_envs.core.bellman import policy_return
from design_envs.core.checks import number
from design_envs.core.compiled import kernel
from design_envs.core.model import FiniteModel

TOLERANCE = 1e-8
MAX_ITERATIONS = 100_000
# Without a discount no bound on the error exists. We then assume episodes of at most this many steps.
_LONGEST_UNDISCOUNTED = 10_000.0
_NOTABLE_LOSS = 0.001  # as a share of the value
_ROUNDING = 8 * float(np.finfo(np.float64).eps)

Problem = FiniteModel | gymnasium.Env[Any, Any]


class ConvergenceWarning(RuntimeWarning):
    """A planner stopped at its iteration cap."""


@dataclass(frozen=True, eq=False)
class Plan:
    """What a planner found.

    Attributes:
        values: The expected discounted return of `policy` from each state. Only backward induction counts
            a time limit.
        policy: An action for each state; from backward induction, steps × states. States and actions count
            from 0, wherever an environment's spaces start.
        iterations: The number of iterations taken.
        converged: False if the planner stopped at `max_iterations`. The policy may then not earn `values`.
        gain: From relative value iteration, the mean reward a step.
    """

    values: Floats
    policy: Array
    iterations: int
    converged: bool
    gain: float | None = None

    def __post_init__(self) -> None:
        if not self.converged:
            message = f"planning stopped at its cap of {self.iterations:,} iterations, before it converged"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)


def model_of(problem: Problem) -> FiniteModel:
    if isinstance(problem, gymnasium.Env):
        return FiniteModel.from_env(problem)
    if not isinstance(problem, FiniteModel):
        raise ValueError("a planner takes an environment or a FiniteModel; see FiniteModel.from_arrays")
    return problem


def check_limit(plan: Plan, problem: Problem, model: FiniteModel, gamma: float) -> Plan:
    """The plan, after a warning if the environment's time limit cuts its policy short."""
    limit = time_limit(problem) if isinstance(problem, gymnasium.Env) else None
    # A discounted task that never ends is cut short by design: its limit only parts the episodes.
    if plan.converged and limit and gamma**limit > _NOTABLE_LOSS and (gamma == 1 or model.ends.any()):
        promised, earned = model.initial @ plan.values, policy_return(model, plan.policy, limit, gamma)
        if abs(promised - earned) > _NOTABLE_LOSS * np.abs(plan.values).max():
            warnings.warn(
                f"these values are for episodes without a time limit. Within the environment's {limit} steps "
                f"the policy earns {earned:.4g}, not {promised:.4g}; backward induction plans for the limit",
                RuntimeWarning,
                stacklevel=3,
            )
    return plan


def checked(gamma: float, tolerance: float) -> tuple[float, float]:
    return number("gamma", gamma, 0, 1), number("tolerance", tolerance, 0)


@kernel
def steps_ahead(gamma: float) -> float:
    """How many times over a change of the values can still recur: γ + γ² + ..."""
    return gamma / (1 - gamma) if gamma < 1 else _LONGEST_UNDISCOUNTED


@kernel
def remaining_error(before: Floats, after: Floats, gamma: float, centred: bool) -> tuple[float, float]:
    """From one backup: `(error, shift)` such that `after + shift` is within `error` of the limit.

    Where no episode ends, the limit lies between the smallest and the largest change, each repeated for
    ever (MacQueen's bounds), so taking the `centred` value saves most iterations.
    """
    least, most, size = np.inf, -np.inf, 0.0
    for state in range(len(after)):
        change = after[state] - before[state]
        least, most, size = min(least, change), max(most, change), max(size, abs(after[state]))
    middle = (least + most) / 2 if centred else 0.0
    spread = max(most - middle, middle - least)
    return (spread * steps_ahead(gamma) if spread > _ROUNDING * size else 0.0), middle * steps_ahead(gamma)


def can_centre(model: FiniteModel, gamma: float) -> bool:
    return gamma < 1 and not model.ends.any()
