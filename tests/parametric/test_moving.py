"""`Parametric-v0` with an optimum that moves from brief to brief."""

import gymnasium
import numpy as np
import pytest

from design_envs.parametric import Integer, Problem, Real

PLAIN = Problem({"n": Integer(0, 6), "x": Real(0, 1)}, lambda n, x: n + x, {"sum": "max"}, worst={"sum": 0})


def proposals(env, brief, actions):
    env.reset(options={"brief": brief})
    for action in actions:
        env.step(np.float32(action))
        yield env.design()["last"]


@pytest.mark.parametrize("problem", ["cube", PLAIN], ids=["compiled", "python"])
def test_every_design_stays_within_reach_and_the_best_action_differs_by_brief(problem):
    env = gymnasium.make("DesignEnvs/Parametric-v0", problem=problem, moving=True)
    name, count = ("length", 32) if problem == "cube" else ("n", 7)
    actions = np.zeros((count, *env.action_space.shape))
    actions[:, 0] = (2 * np.arange(count) + 1) / count - 1
    best = set()
    for brief in 0, 1, 2, 3, 1000, 1100:
        designs = list(proposals(env, brief, actions))
        assert designs == list(proposals(env, brief, actions))
        values = [design["parameters"][name] for design in designs]
        assert sorted(values) == list(range(count))
        best.add(np.argmax(values))
        combine = np.prod if problem == "cube" else np.sum
        for design in designs:
            assert [*design["objectives"].values()] == pytest.approx(
                [combine([*design["parameters"].values()])]
            )
    assert len(best) > 2


def test_an_observation_does_not_show_the_shift():
    env = gymnasium.make("DesignEnvs/Parametric-v0", problem="cuboids", moving=True)
    env.reset(seed=0)
    action = np.linspace(-0.9, 0.9, 12, dtype=np.float32)
    assert env.step(action)[0][:12] == pytest.approx(action, abs=1e-6)
