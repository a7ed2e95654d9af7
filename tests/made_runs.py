"""Synthetic runs, for tests of what a report says."""

from design_benchmarks.harness.results import Result


def runs(env, agent, scores, **fields):
    fields = {"budget": 100, "steps": 0 if {"rule", "reads_model"} & fields.keys() else 100} | fields
    return [Result(env, agent, seed, score, score, **fields) for seed, score in enumerate(scores)]


def about(score, seeds=5, step=1e-5):
    return [score + step * (seed - (seeds - 1) / 2) for seed in range(seeds)]
