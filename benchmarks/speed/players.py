"""Every agent that takes no steps to learn: planners, oracles and searches, as they play episodes."""

from collections.abc import Iterator
from typing import Any

from design_agents.registry import agent_class, make_agent
from design_agents.table import AGENTS
from environments import make, names
from figures import Case, Figure, Row
from timing import cold, cost

TABLE = "Players"
EPISODES, SEARCH_EPISODES = 100, 2
OTHER_TASKS = [("Parametric-v0", {"problem": problem}) for problem in ("window-size", "building")]


def cases() -> Iterator[Case]:
    for name in AGENTS:
        if not agent_class(name).learns:
            yield Case(name, playing, (name,))


def task_for(agent: str) -> tuple[str, str, dict[str, Any]]:
    """The label, ID and options of the agent's first task in the standard suite, or of one that suits it."""
    from design_benchmarks.harness.suites import load_suite

    listed = [
        (entry.env.partition("/")[2], dict(entry.options))
        for entry in load_suite("standard").entries
        if any(player.agent == agent for player in entry.agents)
    ]
    for name, options in [*listed, *((name, {}) for name in names()), *OTHER_TASKS]:
        if agent_class(agent).unsuited(make(name, **options)) is None:
            return ", ".join([name, *map(str, options.values())]), name, options
    raise ValueError(f"no task suits {agent}: add one to OTHER_TASKS")


def first_action(agent: str, name: str, options: dict[str, Any]) -> None:
    env = make(name, **options)
    observation, info = env.reset(seed=0)
    make_agent(agent, env).learn(1).predict(observation, info.get("action_mask"), start=True)


def playing(agent: str) -> Iterator[Figure]:
    from design_benchmarks.harness.episodes import play_episodes

    label, name, options = task_for(agent)
    row, episodes = Row(TABLE, agent), SEARCH_EPISODES if name == "Parametric-v0" else EPISODES

    def play(count: int) -> None:
        env = make(name, **options)
        play_episodes(env, make_agent(agent, env).learn(), count, "test")

    yield row.figure("Task", label)
    yield row.figure("Cold", cold(first_action, agent, name, options), "s")
    play(1)
    usual = cost(lambda: play(episodes))
    yield row.figure("Episodes", episodes)
    yield from row.cost(usual)
    yield from row.growth(usual, cost(lambda: play(10 * episodes)))
