"""Resuming, merging, and running in many processes."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from design_benchmarks.harness.bench import bench, report
from design_benchmarks.harness.results import read_results
from design_envs.tables import read_table

JOB = {"envs": ["CondoPaper-v0"], "agents": ["sarsa", "q-learning"], "seeds": 30, "steps": 300}
COMMAND = [
    *(sys.executable, "-c", "import sys, design_benchmarks.cli as cli; sys.exit(cli.main())", "bench"),
    *("--env=CondoPaper-v0", "--agent=sarsa", "--agent=q-learning", "--seeds=30", "--steps=300"),
]
OWN_AGENT = """
import numpy as np
from design_agents import Agent

class Mine(Agent):
    stationary = True
    def act(self, observations, masks, starts):
        from habits.choice import ACTION
        return np.full(len(observations), ACTION)
"""


def scores(folder):
    table = read_table(Path(folder) / "scores.csv")
    return list(zip(*map(table.text, ("agent", "seed", "score")), strict=True))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    bench(folder, **JOB)
    assert len({score for *_, score in scores(folder)}) > 30
    return folder


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("habits").mkdir()
    Path("habits/choice.py").write_text("ACTION = 0")
    Path("mine.py").write_text(OWN_AGENT)


def test_killed_at_ten_random_moments_it_resumes_to_the_same_scores(unbroken):
    rng, kept = random.Random(0), 0
    for _ in range(10):
        with subprocess.Popen([*COMMAND, "--out=out"], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and len(list(Path("out/runs").glob("[!.]*"))) <= kept:
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.02))
            process.kill()
        kept = len(list(Path("out/runs").glob("[!.]*")))
    assert 10 <= bench("out", **JOB).reused == kept
    assert scores("out") == scores(unbroken)


def test_two_commands_with_two_jobs_each_share_a_folder(unbroken):
    both = [
        subprocess.Popen([*COMMAND, "--out=out", "--jobs=2"], stdout=subprocess.DEVNULL) for _ in range(2)
    ]
    assert [process.wait() for process in both] == [0, 0]
    assert scores("out") == scores(unbroken)
    assert sorted(scores(report(["out"], "again").out)) == sorted(scores(unbroken))


def test_a_damaged_run_is_done_again_and_a_newer_one_is_refused(unbroken):
    shutil.copytree(unbroken, "out")
    first, second = sorted(Path("out/runs").iterdir())[:2]
    first.write_bytes(first.read_bytes()[:100])
    with pytest.raises(ValueError, match="cannot be read as results"):
        report(["out"])
    assert bench("out", **JOB).reused == 59
    assert scores("out") == scores(unbroken)
    second.write_text(json.dumps(json.loads(second.read_text("utf-8")) | {"version": 3}))
    with pytest.raises(ValueError, match="version 3: upgrade"):
        read_results(second)


def test_reports_merge_and_keep_variants_apart(unbroken):
    job = JOB | {"agents": ["sarsa", "random"], "seeds": 2}
    bench("other", **job | {"steps": 100})
    assert {result.budget for result in bench("other", **job | {"steps": 200}).results} == {200}
    merged = report([unbroken, "other"], "merged").results
    assert {(result.agent, result.budget) for result in merged} == {
        ("q-learning", 300),
        ("random", 200),
        (f"sarsa [{unbroken}]", 300),
        ("sarsa [other]", 200),
    }
    assert len(merged) == 64


def test_ray_gives_the_same_scores_and_carries_the_users_files(unbroken, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    # Without this file Ray asks the cloud providers' metadata addresses where it is, even with reports off.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    environment = os.environ | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds to loopback
    }
    script = f"""
import os, ray, shutil
from ray.cluster_utils import Cluster
from design_benchmarks.harness import cluster
from design_benchmarks.harness.bench import bench

os.chdir("home")
head = Cluster(True, head_node_args=dict(
    num_cpus=2, include_dashboard=False, node_ip_address="127.0.0.1", object_store_memory=10**8))
os.chdir("..")
try:
    bench("ours", ray=head.address, **{JOB})
    read = cluster._read
    def read_and_remove(files):
        contents = read(files)
        os.remove("mine.py"), shutil.rmtree("habits")
        return contents
    cluster._read = read_and_remove
    bench("mine", envs=["CondoPaper-v0"], agents=["mine.py:Mine"], seeds=1, ray=head.address)
finally:
    head.shutdown()
"""
    bench("local", envs=["CondoPaper-v0"], agents=["mine.py:Mine"], seeds=1)
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=300)
    assert scores("ours") == scores(unbroken)
    assert scores("mine") == scores("local")
    assert scores("mine")[0][2]
