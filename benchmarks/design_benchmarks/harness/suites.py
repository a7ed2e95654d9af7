"""What to run: our suites, a user's suite file, or a choice of environments and agents."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import gymnasium

from design_agents.agent import Env
from design_agents.table import AGENTS
from design_envs._support.files import read_toml
from design_envs._support.imports import import_module
from design_envs.core.checks import one_of, whole_number
from design_envs.core.env import DesignEnv
from design_envs.core.typed import check_type
from design_envs.registry import NAMESPACE, env_ids

MAX_SEEDS = 1000
SHIPPED_SUITES = ("standard", "challenge")
_GYMNASIUMS_OPTIONS = {"render_mode": str | None, "disable_env_checker": bool | None}
_OURS = Path(__file__).parents[1] / "suites"


@dataclass(frozen=True)
class Player:
    """An agent in a suite: its name in the results, where it is, and settings beyond the tuned ones."""

    name: str
    agent: str  # one of our names, file.py:Class or module:Class
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """A task, and the agents to run on it."""

    env: str
    agents: Sequence[Player]
    options: Mapping[str, Any] = field(default_factory=dict)
    steps: int | None = None  # every learner's budget; by default the one for which ours were tuned
    abilities: Sequence[str] = ()
    folder: str = "."  # from which relative paths start
    aggregate: bool = True  # whether it counts in leaderboards and in the view by ability
    train_briefs: int | None = None  # learners get only this many of the training briefs
    suite: str = ""  # the name and the version of the suite that defines it
    suite_version: int = 0

    @property
    def label(self) -> str:
        limit = {} if self.train_briefs is None else {"train_briefs": self.train_briefs}
        return with_values(self.env, {**self.options, **limit})

    def make(self) -> Env:
        """The environment in which agents train."""
        with contextlib.chdir(self.folder):
            env = make_env(self.env, self.options)
            if self.train_briefs is None or not isinstance(env, DesignEnv):
                return env
            briefs = env.task.briefs["train"]
            count = whole_number("train_briefs", self.train_briefs, most=len(briefs))
            return make_env(self.env, {**self.options, "briefs": list(briefs[:count])})


@dataclass(frozen=True)
class Suite:
    name: str
    summary: str
    seeds: int
    entries: Sequence[Entry]


def suite_names() -> list[str]:
    return sorted(path.stem for path in _OURS.glob("*.toml"))


def load_suite(name: str | Path) -> Suite:
    """One of our suites by its name, or a TOML file."""
    ours = Path(name).suffix.lower() != ".toml"
    path = _OURS / f"{one_of('suite', str(name), suite_names())}.toml" if ours else Path(name)
    data = read_toml(path)
    try:
        _check_keys("a suite", data, {"entries": list}, {"summary": str, "seeds": int, "version": int})
        folder = str(Path.cwd() if ours else path.resolve().parent)
        origin = {"suite": path.stem, "suite_version": data.get("version", 0)}
        entries = [replace(_entry(entry, folder), **origin) for entry in data["entries"]]
        if len({entry.label for entry in entries}) != len(entries) or not entries:
            raise ValueError("a suite needs entries, each with its own env or options")
        return Suite(path.stem, data.get("summary", ""), _seeds(data.get("seeds", 5)), entries)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def shipped_entries() -> list[Entry]:
    """Those of the suites whose runs we ship. Between them they hold every ID."""
    return [entry for name in SHIPPED_SUITES for entry in load_suite(name).entries]


def choose_suite(
    name: str | Path | None = None,
    envs: Sequence[str] = (),
    agents: Sequence[str] = (),
    seeds: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Suite:
    """A suite (by default the quick one), with `envs`, `agents` and `seeds` in place of its own.

    An environment that the suite lacks is run as in the standard or the challenge suite. `settings` go to
    each of `agents`, and become part of its name.
    """
    if settings and not agents:
        raise ValueError("say with --agent which agent takes the settings")
    suite = load_suite(name or "quick")
    entries = list(suite.entries)
    if envs:
        entries = [entry for env in dict.fromkeys(map(full_id, envs)) for entry in _entries_for(env, suite)]
    if agents:
        own = dict(settings or {})
        given = (
            {"agent": agent, "name": with_values(agent, own), "settings": own}
            for agent in dict.fromkeys(agents)
        )
        players = [_player(agent, Path.cwd()) for agent in given]
        entries = [replace(entry, agents=players) for entry in entries]
    return replace(suite, seeds=suite.seeds if seeds is None else _seeds(seeds), entries=entries)


def full_id(env: str) -> str:
    """A registered ID. Ours may be given without their namespace, and a user's as `module:ID`."""
    module, _, name = env.rpartition(":")
    if module:
        import_module(module)
    for candidate in (f"{NAMESPACE}/{name}", name):
        if candidate in gymnasium.registry:
            return candidate
    raise ValueError(f"no environment is called {env!r}; choose from {', '.join(map(short_id, env_ids()))}")


def make_env(env_id: str, options: Mapping[str, Any]) -> Env:
    """`gymnasium.make`, for options that a user typed: any that do not fit are a ValueError."""
    for name, kind in _GYMNASIUMS_OPTIONS.items():
        check_type(name, options.get(name), kind)
    if options.get("max_episode_steps") is not None:
        whole_number("max_episode_steps", options["max_episode_steps"])
    try:
        return gymnasium.make(env_id, **options)
    except TypeError as error:
        cause = str(error).partition(" was raised from the environment creator")[0]
        raise ValueError(f"{env_id} cannot take these options: {cause}") from error


def with_values(name: str, values: Mapping[str, Any]) -> str:
    """A label such as `ppo(gamma=0.9)`."""
    listed = ", ".join(f"{key}={value}" for key, value in sorted(values.items()))
    return f"{name}({listed})" if listed else name


def short_id(env: str) -> str:
    return env.removeprefix(f"{NAMESPACE}/")


def _seeds(count: Any) -> int:
    return whole_number("seeds", count, most=MAX_SEEDS)


def _entries_for(env: str, suite: Suite) -> list[Entry]:
    if own := [entry for entry in suite.entries if entry.env == env]:
        return own
    standard = [entry for entry in shipped_entries() if entry.env == env]
    standard = [entry for entry in standard if entry.label == env] or standard
    return standard or [
        Entry(env, [Player(name, name) for name in ("random", "ppo")], folder=str(Path.cwd()))
    ]


def _entry(data: Any, folder: str) -> Entry:
    optional = {"options": dict, "steps": int, "abilities": list, "aggregate": bool, "train_briefs": int}
    _check_keys("an entry", data, {"env": str, "agents": list}, optional)
    with contextlib.chdir(folder):
        env = full_id(data["env"])
    players = [_player(agent, Path(folder)) for agent in data["agents"]]
    if len({player.name for player in players}) != len(players) or not players:
        raise ValueError(f"the entry for {data['env']} needs agents, each with its own name")
    steps = whole_number("steps", data["steps"]) if "steps" in data else None
    abilities = list(map(str, data.get("abilities", [])))
    rest = {key: data[key] for key in ("aggregate", "train_briefs") if key in data}
    return Entry(env, players, data.get("options", {}), steps, abilities, folder, **rest)


def _player(given: Any, folder: Path) -> Player:
    data: Any = {"agent": given} if isinstance(given, str) else given
    _check_keys("an agent", data, {"agent": str}, {"name": str, "settings": dict})
    location, settings = data["agent"], data.get("settings", {})
    if settings and "name" not in data:
        raise ValueError(f"{location} has settings of its own, so it needs a name of its own")
    source, _, class_name = location.rpartition(":")
    if not source:
        one_of("agent", location, [*AGENTS, "file.py:Class", "module:Class"])
    elif source.endswith(".py"):
        location = f"{(folder / source).resolve()}:{class_name}"
    return Player(data.get("name", data["agent"]), location, settings)


def _check_keys(noun: str, data: Any, required: dict[str, type], optional: dict[str, type]) -> None:
    kinds = required | optional
    if not isinstance(data, dict):
        raise ValueError(f"{noun} must be a table, not {data!r}")
    for key, value in data.items():
        if not isinstance(value, kinds[one_of(f"a key of {noun}", key, kinds)]):
            raise ValueError(f"{key} must be of the type {kinds[key].__name__}, not {value!r}")
    if missing := required.keys() - data.keys():
        raise ValueError(f"{noun} needs {min(missing)}")
    try:
        json.dumps(data)
    except TypeError as error:
        raise ValueError("write dates and times as text, in quotes") from error
