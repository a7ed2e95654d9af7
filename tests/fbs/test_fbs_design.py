"""FBSDesign-v0: its optimum against dynamic programming, its agents, and a user's project."""

import functools

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from design_agents import make_agent
from design_benchmarks.harness.episodes import optimal_returns, play_episodes
from design_envs.fbs.project.board import AHEAD, ESTIMATE, GAIN, LOSS
from design_envs.fbs.project.index import solve
from design_envs.fbs.tasks.fbs_design_rules import informed_board

ID = "DesignEnvs/FBSDesign-v0"
HEADER = "concept,candidate,activity,cost,best,worst,chance\n"
SCHOOL = (
    HEADER + "Courtyard,,Reformulation,1,8,0,0.5\n"
    "Courtyard,Timber,Synthesis,2,10,10,1\n"
    "Courtyard,Timber,Daylight analysis,1,20,-12,0.25\n"
    "Courtyard,Timber,Evaluation,3,2,-2,0.5\n"
)

# An activity is (cost, best, worst, chance). Whole numbers make many ties, and some activities are free.
activities = st.builds(
    lambda cost, worst, swing, chance: (cost / 2, worst + swing, worst, chance),
    st.integers(0, 3),
    st.integers(-4, 2),
    st.integers(0, 9),
    st.sampled_from([0, 0.1, 0.3, 0.5, 0.8, 1]),
)
concepts = st.tuples(
    activities, st.lists(st.lists(activities, min_size=2, max_size=3), min_size=1, max_size=2)
)
projects = st.lists(concepts, min_size=1, max_size=3).filter(lambda own: sum(len(c[1]) for c in own) <= 3)


def table_of(project):
    lines = []
    for concept, (opening, candidates) in enumerate(project):
        lines.append((f"c{concept}", "", "Reformulation", *opening))
        for candidate, chain in enumerate(candidates):
            names = ["Synthesis", *["Analysis"] * (len(chain) - 2), "Evaluation"]
            lines += [
                (f"c{concept}", f"d{candidate}", name, *own) for name, own in zip(names, chain, strict=True)
            ]
    return HEADER + "".join(",".join(map(str, line)) + "\n" for line in lines)


def by_dynamic_programming(project):
    """The value of each first action. A state is each candidate's activities done and worth so far."""
    chains = [(concept, [opening, *chain]) for concept, (opening, own) in enumerate(project) for chain in own]

    def worth(state, row):
        (concept, chain), (done, so_far) = chains[row], state[row]
        if done == len(chain):
            return so_far
        cost, best, worst, chance = chain[done]
        moves = [other == row or (done == 0 and chains[other][0] == concept) for other in range(len(state))]
        after = [
            tuple(
                (done + 1, so_far + change) if moved else own for own, moved in zip(state, moves, strict=True)
            )
            for change in (best, worst)
        ]
        return chance * max(values(after[0])) + (1 - chance) * max(values(after[1])) - cost

    @functools.cache
    def values(state):
        return [0, *(worth(state, row) for row in range(len(state)))]

    return values, chains


def own_project(folder, text):
    (path := folder / "project.csv").write_text(text, encoding="utf-8")
    return gymnasium.make(ID, project=str(path), info=True)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(projects, st.integers(0, 100))
def test_the_index_formula_and_policy_equal_dynamic_programming(tmp_path_factory, project, seed):
    env, (values, chains) = (
        own_project(tmp_path_factory.getbasetemp(), table_of(project)),
        by_dynamic_programming(project),
    )
    assert env.optimal_return() == pytest.approx(max(values(((0, 0),) * len(chains))), abs=1e-5)

    agent, (observation, _), ended = make_agent("index", env), env.reset(seed=seed), False
    while not ended:
        state = []
        for (_, chain), own in zip(
            chains, env.task.describe(env.episodes.states[0])["candidates"], strict=True
        ):
            done = len(own["estimates"]) - 1
            expected = sum(chance * best + (1 - chance) * worst for _, best, worst, chance in chain[done:])
            state.append((done, round(own["estimates"][-1] - expected)))
        worths, action = values(tuple(state)), agent.predict(observation)
        assert worths[action] == pytest.approx(max(worths), abs=1e-5)
        observation, _, ended, _, _ = env.step(action)


@pytest.mark.parametrize("level", ["small", "large"])
def test_the_informed_policy_earns_what_the_formula_says(level):
    env, briefs = gymnasium.make(ID, level=level), [3, 4, 5]
    returns = optimal_returns(env, 20_000 if level == "small" else 600, briefs)
    error = returns.std() / np.sqrt(len(returns))
    assert returns.mean() == pytest.approx(env.task.optimal_return(np.array(briefs)), abs=3.5 * error)


def test_the_agents_rank_as_they_should():
    env = gymnasium.make(ID, level="small")
    names = ["one-pass", "greedy", "project-rollout", "index"]
    returns = [play_episodes(env, make_agent(name, env), 1000, "validation").returns for name in names]
    assert np.diff(np.mean(returns, axis=1)).min() > 0
    assert (
        play_episodes(env, make_agent("lucky-run", env), 1000, "validation").returns.mean()
        > returns[1].mean()
    )
    np.testing.assert_allclose(returns[-1], optimal_returns(env, 1000, "validation"))


def test_weights_are_hidden_until_the_outcomes_give_them_away():
    env = gymnasium.make(ID, level="large")
    before, _ = env.reset(seed=0)
    agent, state = make_agent("bayes-index", env), env.episodes.states[0]
    state["log_weights"] = -state["log_weights"]
    np.testing.assert_equal(env.episodes.observe()[0]["nodes"][0], before["nodes"])
    assert not env.episodes.observe()[0]["globals"][0, 6:].any()
    for row in range(1, 21):
        observation, *_ = env.step(row)
    inferred = agent.boards({key: part[None] for key, part in observation.items()})[0]
    np.testing.assert_allclose(inferred, informed_board(env.task.data, state), rtol=0.01)
    assert not np.allclose(inferred, state["board"], rtol=0.5)
    assert env.task.optimum_kind == "bound"
    with pytest.raises(ValueError, match="use bayes-index"):
        make_agent("index", env)


def test_shifted_projects_are_larger_and_a_short_horizon_makes_a_bound():
    sizes = [
        gymnasium.make(ID, briefs=name).reset(seed=0)[1]["action_mask"].sum() for name in ("test", "shifted")
    ]
    assert sizes == [21, 25]
    kinds = [
        gymnasium.make(ID, **own).unwrapped.task.optimum_kind
        for own in ({}, {"horizon": 9}, {"max_episode_steps": 9})
    ]
    assert kinds == ["exact", "bound", "bound"]


def test_a_project_is_read_in_its_own_units(tmp_path):
    env = own_project(tmp_path, SCHOOL)
    row = env.reset(seed=0)[0]["nodes"][1] * env.task.data.unit
    assert (row[ESTIMATE], row[AHEAD + 6 + GAIN], row[AHEAD + 6 + LOSS]) == (10, 24, 8)
    # Go on after a good concept (18) or a poor one (10), but evaluate only if the analysis leaves over 3.
    good, poor = 0.25 * (38 - 3) + 0.75 * (6 - 3) - 3, 0.25 * (30 - 3) - 3
    assert env.optimal_return() == pytest.approx((good + poor) / 2 - 1)
    rewards = [env.step(1) for _ in range(5)]
    assert [step[1] for step in rewards[:4]] == [-1, -2, -1, -3]
    assert rewards[4][1:3] == (rewards[4][4]["objectives/worth"], True)
    assert rewards[4][4]["objectives/time"] == 7


@pytest.mark.parametrize(
    "saved",
    [
        "A school\n\n" + SCHOOL.replace(",", ";").replace(".", ",") + "Total;;;7;40;-4;2,25\n",
        SCHOOL.upper().replace("0.5", "50%").replace("0.25", "25%").replace("10,1\n", "10,100%\n"),
        SCHOOL.replace(HEADER, HEADER + ",,,$,$,$,\n"),
        HEADER + "".join(reversed(SCHOOL.splitlines(keepends=True)[1:])),
        SCHOOL.replace("Courtyard,Timber,D", ",,D").replace("Courtyard,Timber,E", "courtyard,TIMBER,E"),
    ],
)
def test_a_project_as_people_save_it(tmp_path, saved):
    clean, found = (own_project(tmp_path, text).task.data for text in (SCHOOL, saved))
    np.testing.assert_equal(found.given, clean.given)
    assert solve(found.given)[0] * found.unit == solve(clean.given)[0] * clean.unit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25", "25", "line 4, column 'chance': a chance lies from 0 to 1"),
        ("20,-12", "-12,20", "worst outcome lies above"),
        ("Synthesis,2", "Synthesis,-2", "cannot be negative"),
        ("Daylight analysis", "Sketch", "'Sketch' is not one of"),
        ("Daylight analysis", "Evaluation", "one Evaluation"),
        ("Courtyard,,", "Tower,,", "'Tower' needs one Reformulation, and at least one candidate"),
        ("Timber,Synthesis", ",Synthesis", "name the candidate"),
        ("Timber,Synthesis", "#REF!,Synthesis", "error value"),
    ],
)
def test_a_faulty_project_is_refused(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        own_project(tmp_path, SCHOOL.replace(old, new))
