"""Planning on sparse models, beside QuantEcon and mdpsolver. Every solver's values must be within 1e-6.

Each solver starts from a model that is already in its own form. A peer's tolerance does not mean the same
as ours, so each peer gets the loosest one, by powers of ten, at which its values are accurate enough.
"""

import mdpsolver
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from design_agents.planning import FiniteModel, modified_policy_iteration, value_iteration
from timing import Row, seconds

GAMMA, ACCURACY, ACTIONS = 0.99, 1e-6, 4
PLANNERS = {"vi": value_iteration, "mpi": modified_policy_iteration}


def random_model(states, rng, successors=5):
    """Any state may lead anywhere, so values settle in few sweeps, each of which jumps about in memory."""
    targets = (rng.integers(1, states // successors, (states, ACTIONS, successors))).cumsum(axis=2)
    targets = np.sort((targets + rng.integers(states, size=(states, ACTIONS, 1))) % states)
    return targets, rng.dirichlet(np.ones(successors), (states, ACTIONS)), rng.random((states, ACTIONS))


def grid_model(states, rng):
    """A slippery walk on a torus, on which values take many sweeps to spread."""
    width = 250
    moves = np.array([1, width, -1, -width])
    slips = moves[(np.arange(ACTIONS)[:, None] + [-1, 0, 1]) % ACTIONS]
    targets = (np.arange(states)[:, None, None] + slips) % states
    return targets, np.broadcast_to([0.1, 0.8, 0.1], targets.shape), rng.random((states, ACTIONS))


def rows():
    for kind, make in ("random", random_model), ("grid", grid_model):
        targets, probabilities, rewards = make(100_000, np.random.default_rng(1))
        row_starts = np.arange(0, targets.size + 1, targets.shape[2])
        ends = np.zeros(targets.size, bool)
        model = FiniteModel.from_outcomes(
            ACTIONS, row_starts, targets.ravel(), probabilities.ravel(), rewards, ends
        )
        truth = modified_policy_iteration(model, GAMMA, 1e-10).values
        peers = {"QuantEcon": quantecon_of(model), "mdpsolver": mdpsolver_of(targets, probabilities, rewards)}
        for method, planner in PLANNERS.items():
            ours = best_time(ours_of(planner, model), method, truth, [ACCURACY])
            times = {
                name: best_time(solve, method, truth, [1e-4, 1e-5, 1e-6, 1e-7, 1e-8])
                for name, solve in peers.items()
            }
            peer = min(times, key=times.get)
            work = f"{planner.__name__}, 100,000 states, {kind}"
            yield Row(work, ours, "s", peer, times[peer], 2)


def best_time(prepare, method, truth, tolerances):
    for tolerance in tolerances:
        solve, values = prepare(method, tolerance)
        first = seconds(solve)
        if np.abs(values() - truth).max() <= ACCURACY:
            return min([first, *(seconds(prepare(method, tolerance)[0]) for _ in range(2 * (first < 2)))])
    raise RuntimeError(f"{method} was never accurate enough")


def ours_of(planner, model):
    planner(FiniteModel.from_arrays([np.eye(2)], [0, 1]))  # load the compiled code

    def prepare(method, tolerance):
        plans = []
        return lambda: plans.append(planner(model, GAMMA, tolerance)), lambda: plans[-1].values

    return prepare


def quantecon_of(model):
    moves = sparse.csr_matrix(
        (model.probabilities, model.next_states.astype(np.int32), model.row_starts.astype(np.int32))
    )
    states, actions = np.divmod(np.arange(model.rewards.size), ACTIONS)
    problem = DiscreteDP(model.rewards.ravel(), moves, GAMMA, states, actions)
    problem.solve("mpi", max_iter=1)  # compile

    def prepare(method, tolerance):
        results = []
        return lambda: results.append(
            problem.solve(method, epsilon=tolerance, max_iter=10**6)
        ), lambda: results[-1].v

    return prepare


def mdpsolver_of(targets, probabilities, rewards):
    lists = {
        "rewards": rewards.tolist(),
        "tranMatProbs": probabilities.tolist(),
        "tranMatColumns": targets.tolist(),
    }

    def prepare(method, tolerance):
        solver = mdpsolver.model()  # a used one would start from its last answer
        solver.mdp(GAMMA, **lists)
        return lambda: solver.solve(method, tolerance, parallel=False), lambda: np.array(
            solver.getValueVector()
        )

    return prepare
