"""A benchmark's folder: the runs that it keeps, which of them are current, and how folders merge."""

import base64
import contextlib
import functools
import json
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from design_benchmarks.harness.inputs import conflict, state_of
from design_benchmarks.harness.results import Result, Run, Skip, hash_of, read_results, write_results
from design_envs._support.files import replacing


class Stored(NamedTuple):
    """The current results in one or more folders, the pairs that could not run, and what was left out."""

    results: list[Result]
    skipped: list[Skip]
    remarks: list[str]


class RunStore:
    """Keeps the runs of one command in `out`. A run never replaces one that had other inputs."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._state_of = functools.cache(state_of)
        self._files: dict[str, list[Path]] = {}
        for file in sorted((out / "runs").glob("*.json")):
            self._files.setdefault("-".join(file.stem.split("-")[:2]), []).append(file)
        self._untrusted: dict[str, str] = {}  # why, by agent

    def reuse(self, run: Run) -> Result | None:
        """The stored result of `run`, if it is whole, succeeded, and would read the same today."""
        for file in self._files.get(run.stem, []):
            result = _readable(file)
            if result is None or result.failed or (result.agent, result.seed) != (run.agent, run.seed):
                continue
            if any(self._state_of(key, run.folder) != state for key, state in result.inputs.items()):
                continue
            if result.unseen and not run.vouched:
                self._untrusted[run.agent] = result.unseen
                continue
            # A report takes the variant that was asked for last, which may be an older one.
            vars(result).update(run.labels(), ended_at=time.time())
            write_results(file, [result])
            return result
        return None

    def remarks(self) -> list[str]:
        """Why runs were done again although nothing was seen to change."""
        return [
            f"{agent} was run again, since {why}. To reuse its runs, name what it reads with --depends-on."
            for agent, why in self._untrusted.items()
        ]

    def keep(self, run: Run, result: Result) -> None:
        """Store a result and its trained policy, in place of any failed or damaged try at the same run."""
        own = {key: state for key, state in result.inputs.items() if not key.startswith("library:")}
        file = self._out / "runs" / (f"{run.stem}-{hash_of(own)}.json" if own else f"{run.stem}.json")
        if result.policy_content:
            words = re.findall(r"[A-Za-z0-9]+", f"{run.env.rpartition('/')[2]:.40} {run.agent[-40:]}")
            result.policy = f"policies/{'-'.join(words)}-{file.stem}.zip"
            with replacing(self._out / result.policy, cache=True) as scratch:
                scratch.write_bytes(base64.b64decode(result.policy_content))
            result.policy_content = ""
        write_results(file, [result])
        for earlier in set(self._files.get(run.stem, [])) - {file}:
            if (tried := _readable(earlier)) is None or tried.failed:
                earlier.unlink(missing_ok=True)

    def keep_skipped(self, skipped: Iterable[Skip]) -> None:
        """Store the notes, a file each, so that commands which share the folder lose none."""
        for skip in skipped:
            with replacing(
                self._out / "runs" / "skipped" / f"{hash_of(skip[:2])}.json", cache=True
            ) as scratch:
                scratch.write_text(json.dumps({"version": 1, **skip._asdict()}), encoding="utf-8")


def read_folder(folder: Path, strict: bool = True) -> Stored:
    """The latest variant of each agent, on the latest variant of each task.

    A file that cannot be read is an error if `strict`, and otherwise a remark.
    """
    found, remarks = [], []
    for file in sorted((folder / "runs").glob("[!.]*.json")):
        try:
            found += read_results(file)
        except (OSError, ValueError) as error:
            if strict:
                raise
            remarks.append(f"Left out of the report: {error}")
    if strict and not found:
        raise ValueError(f"{folder} holds no benchmark's runs")

    tasks: dict[str, dict[str, str]] = {}
    latest: dict[tuple[str, str], tuple[str, dict[str, str]]] = {}  # an agent's variant, and all that it read
    kept: dict[tuple[str, str, int], Result] = {}
    outdated: dict[str, int] = {}
    for result in sorted(found, key=lambda result: -result.ended_at):
        task = tasks.setdefault(result.env, {})
        variant, inputs = latest.setdefault((result.env, result.agent), (result.variant, {}))
        if conflict(task, result.task_inputs) or result.variant != variant or conflict(inputs, result.inputs):
            outdated[result.agent] = outdated.get(result.agent, 0) + 1
        else:
            task |= result.task_inputs
            inputs |= result.inputs
            kept.setdefault((result.env, result.agent, result.seed), result)
    if outdated:
        counts = ", ".join(f"{count} of {agent}" for agent, count in sorted(outdated.items()))
        remarks.append(
            f"Earlier runs with other settings, code or data are not in the report: {counts}. They stay in "
            f"{folder / 'runs'}. To compare two variants, give each its own name or its own folder."
        )
    results = list(reversed(kept.values()))
    return Stored(results, _not_run(_read_skipped(folder), results), remarks)


def merge_folders(folders: Sequence[str | Path]) -> Stored:
    """What each folder holds. Seeds of one variant merge across folders.

    Where the variants of an agent or of a task differ, it is named with its folder.
    """
    stored = {str(folder): read_folder(Path(folder)) for folder in folders}
    found = [(folder, result) for folder, own in stored.items() for result in own.results]
    tasks: dict[str, dict[str, str]] = {}
    unlike_tasks = set()
    for _, result in found:
        if conflict(task := tasks.setdefault(result.env, {}), result.task_inputs):
            unlike_tasks.add(result.env)
        task |= result.task_inputs
    first: dict[tuple[str, str], Result] = {}
    unlike_agents = set()
    for folder, result in found:
        result.env += f" [{folder}]" * (result.env in unlike_tasks)
        peer = first.setdefault((result.env, result.agent), result)
        if peer.variant != result.variant or conflict(peer.inputs, result.inputs):
            unlike_agents.add(result.agent)
    merged: dict[tuple[str, str, int], Result] = {}
    for folder, result in found:
        result.agent += f" [{folder}]" * (result.agent in unlike_agents)
        if (key := (result.env, result.agent, result.seed)) not in merged or merged[key].failed:
            merged[key] = result
    results = [merged[key] for key in sorted(merged)]
    skipped = _not_run([skip for own in stored.values() for skip in own.skipped], results)
    return Stored(results, skipped, [remark for own in stored.values() for remark in own.remarks])


def _readable(file: Path) -> Result | None:
    try:
        (result,) = read_results(file)
    except (OSError, ValueError):
        return None
    return result


def _read_skipped(folder: Path) -> list[Skip]:
    skipped = []
    for file in (folder / "runs" / "skipped").glob("[!.]*.json"):
        with contextlib.suppress(OSError, KeyError, TypeError, ValueError):  # only a note is lost
            data = json.loads(file.read_bytes())
            skipped.append(Skip(*(str(data[name]) for name in Skip._fields)))
    return skipped


def _not_run(skipped: Iterable[Skip], results: Sequence[Result]) -> list[Skip]:
    ran = {(result.env, result.agent) for result in results}
    return sorted({skip for skip in skipped if (skip.env, skip.agent) not in ran})
