"""pymdptoolbox as a back end: the solvers with which the condo paper was written."""

import contextlib
import io
import warnings
from typing import Any

import numpy as np

from design_agents.planning.plan import MAX_ITERATIONS, TOLERANCE, Plan, Problem, checked, model_of
from design_agents.planning.policies import policy_values
from design_envs._support.extras import require
from design_envs.core.checks import one_of, whole_number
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
    """Plan with pymdptoolbox's version of one of our planners, named as its function is.

    Its discounted solvers stop once the policy is good, long before the values are. So the values
    returned here are those of its policy, by `policy_values`.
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
    arguments: tuple[Any, ...] = (gamma, tolerance, cap)
    if method == "backward_induction":
        arguments = gamma, whole_number("horizon", horizon)
    elif method == "policy_iteration":
        arguments = gamma, None, cap
    elif method == "modified_policy_iteration":
        arguments = gamma, tolerance
    elif method == "relative_value_iteration":
        arguments = tolerance, cap

    # It prints remarks, and scipy warns of how it uses sparse matrices.
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        dense = states <= _DENSE_UP_TO or method == "gauss_seidel"  # which fails on sparse matrices
        solver = getattr(mdp, solver_name)(*model.to_mdptoolbox(dense), *arguments)
        _impose_cap(solver, cap, method)
        solver.run()

    policy, values = np.array(solver.policy)[:states], np.array(solver.V)[:states]
    if method == "backward_induction":
        return Plan(values[:, 0], policy.T.copy(), policy.shape[1], converged=True)
    if method == "relative_value_iteration":
        return Plan(values, policy, solver.iter, solver.iter < cap, float(solver.average_reward))
    return Plan(
        policy_values(model, policy, gamma) if gamma < 1 else values, policy, solver.iter, solver.iter < cap
    )


def _impose_cap(solver: Any, cap: int, method: str) -> None:
    """Its value iterations replace the cap with their own, and its modified policy iteration has none."""
    if method != "modified_policy_iteration":
        solver.max_iter = cap
        return
    improve = solver._bellmanOperator

    def improve_until_the_cap() -> Any:
        if solver.iter >= cap:
            solver.thresh = np.inf
        return improve()

    solver._bellmanOperator = improve_until_the_cap
