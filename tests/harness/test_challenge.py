"""A challenge task is scored from greedy to the optimum, on every test instance and on the shifted ones."""

import csv

import gymnasium
import numpy as np
import pytest

from design_agents import make_agent
from design_benchmarks.harness.bench import bench
from design_benchmarks.harness.scoring import score_policy

ID = "DesignEnvs/CondoSynergy-v0"


def gap_closed_one_episode_at_a_time(agent, split):
    env = gymnasium.make(ID, level="small", briefs=split)

    def mean_return(name):
        player, total = make_agent(name, env), 0.0
        for brief in env.task.briefs[split]:
            (observation, info), ended, start = env.reset(options={"brief": brief}), False, True
            while not ended:
                action, start = player.predict(observation, info["action_mask"], start), False
                observation, reward, ended, _, info = env.step(action)
                total += reward
        return total / len(env.task.briefs[split])

    greedy = mean_return("greedy")
    return (mean_return(agent) - greedy) / (env.optimal_return() - greedy)


def test_the_score_is_the_gap_closed_on_each_instance_once(tmp_path):
    entry = 'env = "CondoSynergy-v0"\noptions = { level = "small" }'
    agents = 'agents = ["random", "greedy", "partner-rule", "variable-elimination"]'
    (tmp_path / "mine.toml").write_text(f"seeds = 1\n[[entries]]\n{entry}\n{agents}", "utf-8")
    runs = {run.agent: run for run in bench(tmp_path, tmp_path / "mine.toml").results}
    assert runs["greedy"].score == runs["greedy"].shifted_score == 0
    assert runs["variable-elimination"].score == pytest.approx(1)
    assert runs["random"].score < 0
    rule = runs["partner-rule"]
    assert (rule.random_return, rule.greedy_return) == (
        runs["random"].mean_return,
        runs["greedy"].mean_return,
    )
    assert rule.score == pytest.approx(gap_closed_one_episode_at_a_time("partner-rule", "test"))
    assert rule.shifted_score == pytest.approx(gap_closed_one_episode_at_a_time("partner-rule", "shifted"))

    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = {row["agent"]: row for row in csv.DictReader(file)}
    assert float(rows["partner-rule"]["shifted_score"]) == pytest.approx(rule.shifted_score)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "from the greedy rule (0)" in page
    assert "0 is uniform random play" not in page


def test_a_policy_has_one_score_whatever_form_its_observations_take():
    def first_option(observations, masks):
        return np.zeros(len(masks), int)

    plain, keyed = (gymnasium.make(ID, level="small", **form) for form in ({}, {"mask_key": "action_mask"}))
    assert score_policy(plain, first_option).score == score_policy(keyed, first_option).score < 0
