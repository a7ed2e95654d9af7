"""pymdptoolbox as a back end: the solvers with which the condo paper was written."""

import contextlib
import dataclasses
import io
import warnings
from typing import Any

import numpy as np

from design_agents.planning.plan import (
    MAX_ITERATIONS,
    TOLERANCE,
    Plan,
    Problem,
    check_limit,
    checked,
    model_of,
    steps_ahead,
)
from design_agents.planning.policies import policy_values
from design_agents.planning.undiscounted import can_finish, first_values, greedy_policy
from design_envs._support.extras import require
from design_envs.core.arrays import Ints
from design_envs.core.checks import one_of, whole_number
from design_envs.core.model import FiniteModel
from design_envs.core.typed import typed

MAX_TOOLBOX_STATES = 10_000  # it makes dense states × states arrays, even of sparse models
_DENSE_UP_TO = 1000

_SOLVERS = {
    "backward_induction": "FiniteHorizon",
    "value_iteration": "ValueIteration",
    "gauss_seidel": "ValueIterationGS",
    "policy_iteration": "PolicyIteration",
    "modified_policy_iteration": "PolicyIterationModified",
    "relative_value_iteration": "RelativeValueIteration",
}


@typed
def toolbox_plan(
    method: str,
    problem: Problem,
    gamma: float = 0.99,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    horizon: int | None = None,
) -> Plan:
    """Plan with pymdptoolbox's version of one of our planners.

    Its solvers stop once the policy is good, long before the values are. So the values returned here are
    those of its policy, by `policy_values`.

    Args:
        method: The name of our planner's function, such as `"value_iteration"`.
        problem: A `FiniteModel`, or an environment that has one.
        gamma: The discount, above 0. The two kinds of policy iteration need it below 1.
        tolerance: The solver's `epsilon`.
        max_iterations: Stop here, with a `ConvergenceWarning`.
        horizon: The number of steps, for `"backward_induction"`.

    Returns:
        The policy and its values.
    """
    solver_name = _SOLVERS[one_of("method", method, _SOLVERS)]
    require("mdptoolbox", "mdptoolbox", "The pymdptoolbox back end")
    from mdptoolbox import mdp

    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    states, cap = model.n_states, whole_number("max_iterations", max_iterations)
    if states > MAX_TOOLBOX_STATES:
        raise ValueError(f"pymdptoolbox takes at most {MAX_TOOLBOX_STATES:,} states: use the native back end")
    if tolerance == 0:
        raise ValueError("pymdptoolbox needs a tolerance above 0")
    if gamma == 0 or (gamma == 1 and "policy_iteration" in method):
        raise ValueError(f"pymdptoolbox's {solver_name} cannot take gamma = {gamma:g}")
    if horizon is not None and method != "backward_induction":
        raise ValueError("backward_induction alone takes a horizon")
    arguments: tuple[Any, ...] = (gamma, tolerance if gamma < 1 else tolerance / steps_ahead(1.0), cap)
    if method == "backward_induction":
        arguments = gamma, whole_number("horizon", horizon)
    elif method == "policy_iteration":
        arguments = gamma, None, cap
    elif method == "modified_policy_iteration":
        arguments = gamma, tolerance
    elif method == "relative_value_iteration":
        arguments = tolerance, cap

    # It has no forbidden actions, so each is replaced by a copy of an allowed one.
    allowed = model.rewards > -np.inf
    taken = np.where(allowed, np.arange(model.n_actions), allowed.argmax(axis=1)[:, None])
    # It prints remarks, and scipy warns of how it uses sparse matrices.
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        dense = states <= _DENSE_UP_TO or method == "gauss_seidel"  # which fails on sparse matrices
        # Its value iterations compute a cap of their own, and fail at it where all states pay the same.
        kind = type(solver_name, (getattr(mdp, solver_name),), {"_boundIter": lambda *_: None})
        solver = kind(*_with_actions(model, taken).to_mdptoolbox(dense), *arguments)
        if method in ("value_iteration", "gauss_seidel"):
            solver.V[:states] = first_values(model, gamma)
        if method == "modified_policy_iteration":
            _impose_cap(solver, cap)
        solver.run()

    policy, values = taken[np.arange(states), np.array(solver.policy)[:states].T], np.array(solver.V)[:states]
    if method == "backward_induction":
        return Plan(values[:, 0], policy, len(policy), converged=True)
    converged = solver.iter < cap
    if method == "relative_value_iteration":
        if not (converged and abs(solver.average_reward) <= tolerance and can_finish(model)):
            return Plan(values, policy, solver.iter, converged, float(solver.average_reward))
        return dataclasses.replace(toolbox_plan("value_iteration", problem, 1, tolerance, cap), gain=0.0)
    if gamma == 1 and converged:
        policy = greedy_policy(model, values, tolerance)
    if gamma < 1 or converged:
        values = policy_values(model, policy, gamma)
    return check_limit(Plan(values, policy, solver.iter, converged), problem, model, gamma)


def _with_actions(model: FiniteModel, taken: Ints) -> FiniteModel:
    """The model in which each action does what `taken[state, action]` did."""
    rows = (taken + model.n_actions * np.arange(model.n_states)[:, None]).ravel()
    lengths = np.diff(model.row_starts.astype(np.int64))[rows]
    starts = np.r_[0, lengths.cumsum()]
    kept = np.arange(starts[-1]) + np.repeat(model.row_starts[rows] - starts[:-1], lengths)
    rewards = np.take_along_axis(model.rewards, taken, axis=1)
    outcomes = model.next_states[kept], model.probabilities[kept], rewards, model.ends[kept]
    return FiniteModel.from_outcomes(model.n_actions, starts, *outcomes)


def _impose_cap(solver: Any, cap: int) -> None:
    """Its modified policy iteration has no cap."""
    improve = solver._bellmanOperator

    def improve_until_the_cap() -> Any:
        if solver.iter >= cap:
            solver.thresh = np.inf
        return improve()

    solver._bellmanOperator = improve_until_the_cap
