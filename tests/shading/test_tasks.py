import gymnasium
import moocore
import numpy as np
import pytest

from design_agents.oracles.shading import BestSetting, FixedSetting, Scan, SingleDesign
from design_agents.search import NSGA2, building_problem
from design_benchmarks.harness.scoring import Scorer
from design_envs.shading import true_front
from design_envs.shading.tasks.edits import actions_between
from design_envs.shading.tasks.shading_ga import PAPER_SETTING, action_of

STOP = 47


def make(name, **options):
    return gymnasium.make(f"DesignEnvs/{name}-v0", **options).unwrapped


def genes_in(env):
    return env.task.building.genes(env.episodes.states[0].genes)


def edit_to(env, goal):
    return sum(env.step(action)[1] for action in actions_between(env.task.data.edits, genes_in(env), goal))


@pytest.fixture(scope="module")
def space():
    building = make("Shading").task.building
    genes = building.all_genes()
    return genes, building.evaluate(genes)


@pytest.mark.parametrize("number", [0, 7, 1042])
def test_utility_follows_the_brief_as_a_designer_reads_it(space, number):
    (genes, figures), task = space, make("Shading").task
    brief, utility = task.brief(number), task.utilities(number)
    meets = (figures.ettv <= brief["ettv_limit"]) & (figures.cost <= brief["budget"])
    meets &= (figures.daylight >= brief["least_daylight"]) & np.isin(30 * genes[:, -1], brief["rotations"])
    gains = [-figures.thermal_transfer, -figures.cost, figures.daylight]
    worth = sum(
        weight * (gain - gain.min()) / np.ptp(gain)
        for weight, gain in zip(brief["weights"].values(), gains, strict=True)
    )
    np.testing.assert_allclose(utility[meets], worth[meets])
    assert utility[~meets].max() < 0 <= utility[meets].min()
    dear = (figures.cost > brief["budget"]) & (figures.ettv <= brief["ettv_limit"])
    dear &= (figures.daylight >= brief["least_daylight"]) & np.isin(30 * genes[:, -1], brief["rotations"])
    assert np.corrcoef(figures.cost[dear], utility[dear])[0, 1] == pytest.approx(-1)
    assert (utility == utility[task.building.number(task.building.twin(genes))]).all()


def test_every_brief_can_be_met(space):
    task, (genes, figures) = make("Shading").task, space
    merit = (np.column_stack(figures[:3]) - task.data.scale.worst) * task.data.scale.per_unit
    fronts = [merit[genes[:, -1] == turn] for turn in range(12)]
    fronts = [each[moocore.is_nondominated(each, maximise=True)] for each in fronts]
    for limits, misfit in zip(task.data.briefs.limits, task.data.briefs.misfit, strict=True):
        assert any((fronts[turn] >= limits).all(axis=1).any() for turn in np.flatnonzero(misfit == 0))


@pytest.mark.parametrize(("edit_cost", "horizon"), [(0.005, 24), (0.1, 11), (0.005, 2), (0, 1)])
def test_the_optimum_equals_a_scan_and_can_be_played(space, edit_cost, horizon):
    env = make("Shading", edit_cost=edit_cost, horizon=horizon)
    for seed in range(2):
        env.reset(seed=seed, options={"brief": 1003})
        differ, utility = (space[0] != genes_in(env)).sum(axis=1), env.task.utilities(1003)
        gain = np.where(differ <= horizon, utility - edit_cost * differ, -np.inf) - env.design()["utility"]
        assert env.task.optimal_returns(env.episodes) == pytest.approx(gain.max())
        plan = actions_between(env.task.data.edits, genes_in(env), space[0][gain.argmax()])
        assert sum(env.step(action)[1] for action in plan[:horizon]) == pytest.approx(gain.max())


def test_the_expected_optimum_is_the_mean_over_starts():
    batch = gymnasium.make_vec("DesignEnvs/Shading-v0", 20_000, briefs=[5])
    batch.reset(seed=0)
    assert batch.optimal_return() == pytest.approx(
        batch.task.optimal_returns(batch.episodes).mean(), abs=0.005
    )


def test_a_masked_edit_changes_nothing_and_costs_an_edit():
    env = make("Shading")
    before, info = env.reset(seed=0)
    masked = np.flatnonzero(info["action_mask"] == 0)
    assert len(masked) == 11
    after, reward, terminated, _, _ = env.step(masked[8])
    assert (after == before).all()
    assert (reward, terminated) == (-0.005, False)
    assert env.step(STOP)[1:3] == (0, True)


def test_the_brief_matters():
    env = make("Shading")
    scorer = Scorer(env, rough=True)
    assert scorer.score(Scan(env)).score == pytest.approx(1)
    assert 0.3 < scorer.score(SingleDesign(env, chosen_on="test")).score <= 0.8


def test_replaying_a_front_design_gives_its_objectives():
    vector, scalar = make("MOShading"), make("Shading")
    front, returns = true_front(vector.task.building), np.array(vector.pareto_front(1.0))
    assert len(returns) == len(front.points)
    for genes, objectives in zip(front.genes[::7], front.objectives[::7], strict=True):
        vector.reset()
        paid = edit_to(vector, genes)
        assert vector.task.objectives(paid) == pytest.approx(objectives, rel=1e-6)
        assert abs(returns - paid).max(axis=1).min() < 1e-6
        scalar.reset()
        edit_to(scalar, genes)
        assert [
            scalar.design()[name] for name in ("thermal_transfer", "cost", "daylight")
        ] == objectives.tolist()


def test_the_discounted_front_equals_every_short_episode():
    env, returns = make("MOShading", horizon=3), []
    for edits in [(), *np.ndindex(STOP), *np.ndindex(STOP, STOP)]:
        env.reset()
        returns.append(sum(0.9**time * env.step(action)[1] for time, action in enumerate([*edits, STOP])))
    wanted = moocore.filter_dominated(np.array(returns, float), maximise=True)
    np.testing.assert_allclose(np.unique(env.pareto_front(0.9), axis=0), np.unique(wanted, axis=0), atol=1e-6)


def test_a_generation_pays_its_gain_in_moocores_hypervolume():
    env = make("ShadingGA", population=31)
    task, state = env.task, env.episodes.states[0]
    env.reset(seed=0)
    env.action_space.seed(0)

    def share():
        return task.front.hypervolume_share(task.building.objectives(task.evaluated(state)))

    assert task.optimal_returns(env.episodes) == pytest.approx(1 - share())
    for generation in range(1, 50):
        before = share()
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        assert reward == pytest.approx(share() - before, abs=1e-12)
        assert observation in env.observation_space
        assert observation[6] == pytest.approx(len(np.unique(task.population(state), axis=0)) / 31)
        assert (terminated, truncated) == (False, generation == 49)
    assert env.design()["evaluations"] == 31 * 50


def test_the_environment_and_the_agent_run_the_same_search():
    env = make("ShadingGA")
    env.reset(seed=4)
    for _ in range(49):
        env.step(action_of(**PAPER_SETTING))
    history = NSGA2(building_problem(), 4, distinct=False, **PAPER_SETTING).run(5000)
    assert (env.task.evaluated(env.episodes.states[0]) == history.genes).all()


def test_the_best_fixed_setting_beats_the_papers():
    env = make("ShadingGA")
    scorer = Scorer(env, rough=True)
    assert scorer.score(FixedSetting(env)).score < scorer.score(BestSetting(env)).score < 1


@pytest.mark.parametrize("name", ["Shading", "MOShading", "ShadingGA"])
def test_a_building_with_one_choice_of_wall_and_no_costs_still_runs(name):
    glazings = [
        glazing._replace(cost=0)._asdict() for glazing in make("Shading").task.building.assumptions.glazings
    ]
    free = {
        "walls": [{"name": "x", "u_value": 1, "cost": 0}],
        "glazings": glazings,
        "roof_cost": 0,
        "soffit_cost": 0,
    }
    env = make(name, building=free, render_mode="rgb_array")
    env.reset(seed=0)
    observation, reward, *_ = env.step(env.action_space.sample())
    assert observation in env.observation_space
    assert np.isfinite(reward).all()
    assert env.render().std() > 10
