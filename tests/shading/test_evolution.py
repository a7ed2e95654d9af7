import moocore
import numpy as np
import pytest

from design_agents.search import NSGA2, Problem, building_problem
from design_envs.core.chance import new_stream
from design_envs.evolution import archive, ranking
from design_envs.evolution.genome import Genome
from design_envs.evolution.nsga2 import breed
from design_envs.evolution.operators import CROSSOVERS, MUTATIONS, Variation
from design_envs.parametric import Choice, Integer, Real
from design_envs.shading import Building, true_front

MIXED = Genome.of(
    [("real", -1, 2), ("integer", 3, 40), ("choice", 0, 4), ("circular", 1, 12), ("integer", 7, 7)]
)


def alike(parameter, count, evaluate, goals, **more):
    parameters = {f"x{place}": parameter for place in range(count)}
    objectives = {f"f{place}": goal for place, goal in enumerate(goals)}
    return Problem(parameters, evaluate, objectives, batched="genes", **more)


def children_of(
    parents, genome=MIXED, crossover="uniform", crossing=0.0, mutation="reset", mutating=0.0, tournament=1
):
    children = np.empty((20_001, len(genome.kinds)))
    variation = Variation.of(crossover, crossing, mutation, mutating, tournament)
    breed(genome, variation, np.array(parents, float), children, new_stream(0))
    return children


def zdt1(genes):
    g = 1 + 9 * genes[:, 1:].mean(axis=1)
    return np.column_stack([genes[:, 0], g * (1 - np.sqrt(genes[:, 0] / g))])


@pytest.mark.parametrize("count", [1, 2, 16, 17, 33, 200, 1001])
def test_sorting_is_stable(count):
    values = np.random.default_rng(count).integers(20, size=count).astype(float)
    assert (ranking.ascending(values) == np.argsort(values, kind="stable")).all()


@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize("levels", [3, 1000])
def test_fronts_equal_moocores_and_violations_come_last(objectives, levels):
    random = np.random.default_rng(levels)
    losses, violations = (
        random.integers(levels, size=(150, objectives)) * 1.0,
        random.choice([0, 0, 1, 2.5], 150),
    )
    wanted, floor = np.empty(150, int), 0
    for level in np.unique(violations):
        ranks = moocore.pareto_rank(losses[violations == level])
        wanted[violations == level] = floor + ranks - ranks.min()
        floor = wanted[violations == level].max() + 1
    assert (ranking.fronts(losses.T.copy(), violations) == wanted).all()


def test_crowding_equals_pymoos():
    metrics = pytest.importorskip("pymoo.operators.survival.rank_and_crowding.metrics")
    losses = np.random.default_rng(0).random((120, 3))
    front = ranking.fronts(losses.T.copy(), np.zeros(120))
    room = ranking.crowding(losses.T.copy(), front)
    for depth in range(3):
        assert room[front == depth] / 3 == pytest.approx(
            metrics.calc_crowding_distance(losses[front == depth])
        )


@pytest.mark.parametrize("levels", [4, 12, 10_000])
def test_the_archive_and_its_hypervolume_equal_moocores(levels):
    points = np.round(np.random.default_rng(levels).dirichlet([1, 1, 1], 300) * levels) / levels * 1.3
    kept, count, reference = np.empty((archive.ARCHIVE_ROWS, 300)), 0, np.array([1.0, 1.1, 0.9])
    for label, point in enumerate(points):
        count, _ = archive.admit(kept, count, *point, float(label))
    assert sorted(kept[archive.LABEL, :count]) == np.flatnonzero(moocore.is_nondominated(points)).tolist()
    assert archive.hypervolume(kept, count, reference) == pytest.approx(
        moocore.hypervolume(points, ref=reference)
    )


@pytest.mark.parametrize("crossover", CROSSOVERS)
@pytest.mark.parametrize("mutation", MUTATIONS)
def test_children_stay_in_range_and_whole(crossover, mutation):
    children = children_of([MIXED.low, MIXED.high], MIXED, crossover, 1, mutation, 0.5)
    assert ((children >= MIXED.low) & (children <= MIXED.high)).all()
    assert (children[:, 1:] % 1 == 0).all()


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_genes_mutate_at_the_rate_asked(mutation):
    parent = [0.5, 3, 2, 12, 7]
    assert (children_of([parent], mutation=mutation, mutating=0.2) != parent).mean(axis=0) == pytest.approx(
        [0.2] * 4 + [0], abs=0.01
    )


def test_a_circular_gene_creeps_and_blends_across_its_seam():
    crept = children_of([[0, 3, 0, 12, 7]], mutation="creep", mutating=1)[:, 3]
    assert [np.mean(crept == 1), np.mean(crept == 11)] == pytest.approx([0.48, 0.48], abs=0.02)
    blended = children_of([[0, 3, 0, 11, 7], [0, 3, 0, 2, 7]], crossover="blend", crossing=1)[:, 3]
    assert not np.isin(blended, [6, 7]).any()


@pytest.mark.parametrize(("crossover", "most_cuts"), [("one-point", 1), ("two-point", 2), ("uniform", 7)])
def test_crossovers_cut_as_often_as_their_names_say(crossover, most_cuts):
    children = children_of([[0] * 8, [1] * 8], Genome.of([("choice", 0, 1)] * 8), crossover, 1)
    assert abs(np.diff(children)).sum(axis=1).max() == most_cuts


def test_a_tournament_of_two_favours_the_better_parent():
    children = children_of([[0], [1], [2], [3]], Genome.of([("integer", 0, 3)]), tournament=2)
    assert np.bincount(children[:, 0].astype(int)) / len(children) == pytest.approx(
        np.array([7, 5, 3, 1]) / 16, abs=0.01
    )


def test_nsga2_solves_zdt1():
    history = NSGA2(alike(Real(0, 1), 30, zdt1, ["min", "min"])).run(25_000)
    assert moocore.hypervolume(history.objectives, ref=[1, 1]) == pytest.approx(2 / 3, abs=0.005)


def test_constraints_hold_and_failures_are_survived():
    def volume(sides):
        return np.where(sides[:, 0] % 7 == 3, np.nan, sides.prod(axis=1)), sides.sum(axis=1)

    problem = alike(Integer(0, 31), 3, volume, ["max"], at_most={"girth": 60})
    search = NSGA2(problem, population=31)
    history = search.run(3000)
    assert (
        history.genes[history.non_dominated()].tolist() == [search.population[0].tolist()] == [[20, 20, 20]]
    )


def test_every_design_is_kept_and_none_repeats_and_a_seed_repeats():
    building = Building()
    search = NSGA2(building_problem(building), seed=3)
    search.run(2000)
    history = search.run(3030)
    assert len(np.unique(history.genes, axis=0)) == search.evaluations == 5030
    assert (history.objectives == building.objectives(history.genes)).all()
    assert (NSGA2(building_problem(building), seed=3).run(5030).genes == history.genes).all()
    assert true_front(building).hypervolume_share(history.objectives) > 0.985


def test_a_space_smaller_than_the_population_is_searched_whole():
    history = NSGA2(alike(Choice(range(3)), 2, lambda genes: genes, ["min", "max"])).run(500)
    assert len(np.unique(history.genes, axis=0)) == 9
    assert history.genes[history.non_dominated()].tolist() == [[0, 2]]


def test_bad_settings_and_evaluators_name_their_cause():
    with pytest.raises(ValueError, match="mutation_rate"):
        NSGA2(building_problem(), mutation_rate=3)
    with pytest.raises(ValueError, match="not 'mutations'"):
        NSGA2(building_problem(), mutations="creep")
    with pytest.raises(ValueError, match=r"shape \(100, 2\)"):
        NSGA2(alike(Real(0, 1), 5, lambda genes: genes[:, :2].T, ["min", "min"])).run(100)


@pytest.mark.parametrize("name", ["nsga2.NSGA2", "sms.SMSEMOA"])
def test_pymoos_algorithms_run_on_the_building(name):
    module, _, algorithm = name.partition(".")
    algorithm = getattr(pytest.importorskip(f"pymoo.algorithms.moo.{module}"), algorithm)
    from pymoo.optimize import minimize

    from design_agents.search.pymoo_adapter import PymooProblem, Rounding

    building = Building()
    problem = PymooProblem(building_problem(building))
    result = minimize(problem, algorithm(pop_size=50, repair=Rounding()), ("n_gen", 20), seed=0)
    assert (building.objectives(problem.genes(result.X)) * [1, 1, -1] == result.F).all()
    assert len(problem.history.genes) == 1000
    assert true_front(building).hypervolume_share(problem.history.objectives) > 0.93
