"""A run, its result, and the files in which results are kept."""

import dataclasses
import hashlib
import json
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from design_envs._support.files import read_bytes, replacing

FORMAT, VERSION = "design-envs results", 2
MAX_RESULTS_BYTES = 200_000_000
BASELINES = Path(__file__).parents[1] / "suites" / "baselines.json"


class Skip(NamedTuple):
    env: str
    agent: str
    reason: str


@dataclass(frozen=True)
class Run:
    """All that a worker needs to do one run, in plain JSON values."""

    env: str  # the label: the ID, with any options
    env_id: str
    arguments: dict[str, Any]  # the environment's keywords, its task among them
    agent: str  # its name in the results
    location: str
    settings: dict[str, Any]
    seed: int
    budget: int
    abilities: list[str]
    folder: str
    import_roots: list[str]
    files: list[str]  # the user's own code and data
    files_digest: str
    own_digest: str
    libraries: dict[str, str]

    @property
    def variant(self) -> str:
        """Equal for runs that differ in their seed or their machine alone."""
        class_name = self.location.rpartition(":")[2] if ".py:" in self.location else self.location
        return _hash(self.env, class_name, self.settings, self.budget, self.files_digest, self.own_digest)

    def path_in(self, out: Path) -> Path:
        return out / "runs" / f"{_hash(self.agent, self.variant, self.libraries)}-{self.seed}.json"


@dataclass
class Result:
    """The fields down to `note` are the columns of `scores.csv`."""

    env: str
    agent: str
    seed: int
    score: float = math.nan
    mean_return: float = math.nan
    random_return: float = math.nan
    optimal_return: float = math.nan
    optimum: str = ""  # exact, estimate, bound or best known
    evaluation: str = ""  # exact, episodes or hypervolume
    reads_model: bool = False
    budget: int = 0
    steps: int = 0
    seconds: float = math.nan  # of training, without the scoring
    failed: bool = False
    note: str = ""

    scoring_seconds: float = 0.0  # of the final score
    curve: list[list[float]] = field(default_factory=list)  # steps, seconds, score on training briefs
    search_curve: list[list[float]] = field(default_factory=list)  # evaluations, mean best so far
    design: dict[str, Any] = field(default_factory=dict)  # at the end of the first test episode
    picture: str = ""  # of that design, for seed 0: WebP in base 64
    abilities: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    variant: str = ""
    libraries: dict[str, str] = field(default_factory=dict)
    machine: str = ""
    ended_at: float = 0.0
    baseline: bool = False

    # Version 2 added these. Their defaults are what a run of version 1 means.
    revision: int = 1  # of the task; scores of two revisions cannot be compared
    suite: str = ""
    suite_version: int = 0  # 0 where the suite states none
    aggregate: bool = True  # whether the task counts in leaderboards and in the view by ability
    rule: bool = False  # a simple rule, and no learner
    allowance: int = 0  # simulator steps that it may take for each decision
    score_error: float = 0.0  # the standard error that comes of sampling the test episodes
    feasible: float = math.nan  # the share of test episodes that ended within every limit
    brief_scores: dict[str, float] = field(default_factory=dict)  # by the test brief's number
    brief_feasible: dict[str, float] = field(default_factory=dict)
    picture_return: float = math.nan  # of the pictured episode
    picture_optimal_return: float = math.nan
    policy: str = ""  # the file of the trained agent, from the benchmark's folder

    @classmethod
    def of(cls, run: Run, **known: Any) -> "Result":
        planned: dict[str, Any] = {"budget": run.budget, "abilities": run.abilities, "variant": run.variant}
        return cls(run.env, run.agent, run.seed, **(planned | known))

    def to_json(self) -> dict[str, Any]:
        """Strict JSON has no NaN, so a missing number is null."""
        return dict(json.loads(json.dumps(vars(self), default=repr), parse_constant=lambda _: None))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        values: dict[str, Any] = {name: math.nan if value is None else value for name, value in data.items()}
        result = cls(**values)
        for own in dataclasses.fields(cls):
            kind: Any = int | float if own.type is float else getattr(own.type, "__origin__", own.type)
            if not isinstance(getattr(result, own.name), kind):
                raise TypeError(f"{own.name} has the wrong type")
        return result


_NAMES = [own.name for own in dataclasses.fields(Result)]
SCORE_COLUMNS = _NAMES[: _NAMES.index("note") + 1]


def write_results(path: Path, results: Iterable[Result]) -> None:
    """Write the whole file or none of it. It has a line a result."""
    entries = [result.to_json() for result in results]
    lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
    head = f'"format": "{FORMAT}", "version": {VERSION}, "digest": "{_hash(entries)}"'
    with replacing(path, cache=True) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(f'{{{head}, "results": [\n{lines}\n]}}\n')
        file.flush()
        os.fsync(file.fileno())


def read_results(path: Path) -> list[Result]:
    text = read_bytes(path, MAX_RESULTS_BYTES, "a file of results")
    try:
        data = json.loads(text)
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']!r}")
        if data["version"] > VERSION:
            raise ValueError(f"it has format version {data['version']}: upgrade design-envs")
        if "digest" in data and data["digest"] != _hash(data["results"]):
            raise ValueError("it changed after it was written; the same bench command does that run again")
        return [Result.from_json(result) for result in data["results"]]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be read as results: {error}") from error


def merge_folders(folders: Sequence[str | Path]) -> list[Result]:
    """From each folder, the latest variant of each agent on each task.

    Seeds of one variant merge across folders. Where variants differ, the agent is named with its folder.
    """
    by_folder = {str(folder): _latest_in(Path(folder)) for folder in folders}
    variants: dict[tuple[str, str], set[str]] = {}
    for result in (result for results in by_folder.values() for result in results):
        variants.setdefault((result.env, result.agent), set()).add(result.variant)
    ambiguous = {agent for (_, agent), found in variants.items() if len(found) > 1}
    merged: dict[tuple[str, str, int], Result] = {}
    for folder, results in by_folder.items():
        for result in results:
            result.agent += f" [{folder}]" * (result.agent in ambiguous)
            key = result.env, result.agent, result.seed
            if key not in merged or merged[key].failed:
                merged[key] = result
    return [merged[key] for key in sorted(merged)]


def baselines_for(results: Sequence[Result]) -> list[Result]:
    """Our shipped runs on the same tasks, except by the same agents or by learners with another budget."""
    budgets = {result.env: result.budget for result in results}
    own = {(result.env, result.agent) for result in results}
    return [
        dataclasses.replace(result, baseline=True)
        for result in read_results(BASELINES)
        if result.env in budgets
        and (result.env, result.agent) not in own
        and (result.steps == 0 or result.budget == budgets[result.env])
    ]


def _latest_in(folder: Path) -> list[Result]:
    files = [file for file in (folder / "runs").glob("*.json") if not file.name.startswith(".")]
    if not files:
        raise ValueError(f"{folder} holds no benchmark's runs")
    results = sorted((result for file in files for result in read_results(file)), key=lambda r: r.ended_at)
    latest = {(result.env, result.agent): result.variant for result in results}
    kept = {(r.env, r.agent, r.seed): r for r in results if r.variant == latest[r.env, r.agent]}
    return list(kept.values())


def _hash(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
