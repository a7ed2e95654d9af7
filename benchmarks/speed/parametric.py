"""The shaded room beside EnvPool, and the genetic algorithm beside pymoo's."""

from collections.abc import Iterator

import envpool
import gymnasium
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize

from design_agents.search import optimize
from design_agents.search.pymoo_adapter import PymooProblem
from design_envs.parametric import load_problem
from timing import Row, batch_steps, race, single_row

SIZE, EVALUATIONS = 1024, 10_000


def rows() -> Iterator[Row]:
    yield single_row("ShadedRoom-v0")
    yield wide_row("ShadedRoom-v0")
    yield wide_row("Parametric-v0")
    yield single_row("Parametric-v0", 2000)
    yield from map(genetic_row, ("cuboids", "colour"))


def wide_row(name: str, calls: int = 200) -> Row:
    env = gymnasium.make_vec(f"DesignEnvs/{name}", SIZE)
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(calls)]
    pool = envpool.make_gymnasium("FrozenLake-v1", num_envs=SIZE, num_threads=1)
    ours, peer = race(lambda: [env.step(batch)[1][0] for batch in actions], batch_steps(pool, 4, SIZE, 50))
    work = f"{name}, batch of {SIZE:,}"
    return Row(work, SIZE * calls / ours, "steps/s", "EnvPool FrozenLake-v1", SIZE * 50 / peer, 5)


def genetic_row(name: str) -> Row:
    """Ours counts distinct designs alone, and pymoo's every call."""
    problem = load_problem(name)
    ours, peer = race(
        lambda: optimize(problem, "ga", EVALUATIONS),
        lambda: minimize(PymooProblem(problem), GA(pop_size=100), ("n_eval", EVALUATIONS), seed=0),
        rounds=3,
    )
    made = len(optimize(problem, "ga", EVALUATIONS).history.genes)
    return Row(f"GA on {name}", made / ours, "evaluations/s", "pymoo's GA", EVALUATIONS / peer, 10)
