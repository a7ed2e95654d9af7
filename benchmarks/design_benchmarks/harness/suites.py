"""What to run: the suites, and a user's own choice of environments and agents."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import gymnasium

from design_agents.agent import Env
from design_agents.registry import AGENTS
from design_envs.core.checks import one_of, whole_number
from design_envs.registry import NAMESPACE, env_ids

MAX_SEEDS = 10_000
_FOLDER = Path(__file__).parents[1] / "suites"


@dataclass(frozen=True)
class Entry:
    """An environment, and the agents to run on it."""

    env: str
    agents: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self.options.items())
        return f"{self.env}({options})" if options else self.env

    def __hash__(self) -> int:
        return hash(self.label)

    def make(self) -> Env:
        return gymnasium.make(self.env, **self.options)


@dataclass(frozen=True)
class Suite:
    name: str
    summary: str
    seeds: int
    entries: Sequence[Entry]


def suite_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_suite(name: str) -> Suite:
    path = _FOLDER / f"{one_of('suite', name, suite_names())}.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    entries = [Entry(**{**entry, "env": full_id(entry["env"])}) for entry in data["entries"]]
    return Suite(name, data["summary"], data["seeds"], entries)


def choose_suite(
    name: str | None = None, envs: Sequence[str] = (), agents: Sequence[str] = (), seeds: int | None = None
) -> Suite:
    """A suite (by default the quick one), with `envs`, `agents` and `seeds` in place of its own.

    An environment that the suite lacks gets the agents that the standard suite gives it.
    """
    suite = load_suite(name or "quick")
    entries = list(suite.entries)
    if envs:
        entries = [entry for env in dict.fromkeys(map(full_id, envs)) for entry in _entries_for(env, suite)]
    if agents:
        chosen = [one_of("agent", agent, AGENTS) for agent in dict.fromkeys(agents)]
        entries = [replace(entry, agents=chosen) for entry in entries]
    seeds = suite.seeds if seeds is None else whole_number("seeds", seeds, most=MAX_SEEDS)
    return replace(suite, name="custom" if envs or agents else suite.name, seeds=seeds, entries=entries)


def full_id(env: str) -> str:
    """A registered ID. Ours may be given without their namespace."""
    for candidate in (f"{NAMESPACE}/{env}", env):
        if candidate in gymnasium.registry:
            return candidate
    raise ValueError(f"no environment is called {env!r}; choose from {', '.join(map(short_id, env_ids()))}")


def short_id(env: str) -> str:
    return env.removeprefix(f"{NAMESPACE}/")


def _entries_for(env: str, suite: Suite) -> list[Entry]:
    if own := [entry for entry in suite.entries if entry.env == env]:
        return own
    standard = [entry for entry in load_suite("standard").entries if entry.env == env and not entry.options]
    return standard or [Entry(env, ["random", "ppo"])]
