"""The simple rules reach the scores for which they are shipped."""

import gymnasium
import pytest

from design_agents import load_agent, make_agent
from design_benchmarks.harness.scoring import Scorer


@pytest.mark.parametrize(
    ("name", "env_id", "options", "steps", "least"),
    [
        ("constant-action", "FBS-v0", {}, 20_000, 0.9999),
        ("constant-action", "Parametric-v0", {"horizon": 50}, 150, 0.9999),
        ("one-cladding", "CondoPaper-v0", {}, 100_000, 0.9995),
        ("fixed-design", "Condo-v0", {}, 0, 0.96),
        ("threshold", "CondoBrief-v0", {"catalogue": "medium"}, 500_000, 0.85),
        ("move-before-last", "FBSAssist-v0", {}, 0, 0.8),
        ("count-table", "FBSAssist-v0", {}, 100_000, 0.93),
        ("best-seen", "Shading-v0", {}, 1000, 0.85),
        ("nearest-brief", "ShadedRoom-v0", {}, 0, 0.95),
    ],
)
def test_a_rule_scores_well_within_its_budget_and_can_be_saved(name, env_id, options, steps, least, tmp_path):
    env = gymnasium.make(f"DesignEnvs/{env_id}", **options)
    agent = make_agent(name, env).learn(steps)
    assert agent.rule and agent.steps_taken <= steps
    agent.save(tmp_path / "rule.zip")
    scorer = Scorer(env, env.task.briefs["test"][:10])
    assert scorer.score(load_agent(tmp_path / "rule.zip", env)).score >= least
