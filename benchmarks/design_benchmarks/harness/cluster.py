"""Spread runs over a Ray cluster. Its machines need design-envs, but no shared disk."""

import dataclasses
import functools
import os
import tempfile
from collections.abc import Generator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from design_benchmarks.harness.inputs import MISSING
from design_benchmarks.harness.results import Result, Run
from design_benchmarks.harness.sources import own_digest, with_imports
from design_benchmarks.harness.worker import Worker
from design_envs._support.extras import require

MAX_SHIPPED_BYTES = 500_000_000


def execute_on_ray(runs: Sequence[Run], address: str, timeout: float) -> Generator[tuple[Run, Result]]:
    """Each run with its result, as it ends. A run takes one CPU, and the user's files travel with it."""
    require("ray", "ray", "--ray")
    import ray

    if address == "local":
        raise ValueError("--ray takes the address of a running cluster; use --jobs for this machine's cores")
    if tuple(map(int, ray.__version__.split(".")[:2])) < (2, 61):
        raise ValueError(f"--ray needs Ray 2.61 or later: {ray.__version__} checks no token by default")
    ray.init(address=address, logging_level="error", log_to_driver=False)
    try:
        named = {tuple(run.files) for run in runs}
        shipped = {files: ray.put(_read(list(map(str, with_imports(map(Path, files)))))) for files in named}
        task = ray.remote(num_cpus=1)(_execute_there)
        pending = {task.remote(run, shipped[tuple(run.files)], timeout): run for run in runs}
        while pending:
            (reference,), _ = ray.wait(list(pending))
            run = pending.pop(reference)
            try:
                yield run, check_shipped(run, ray.get(reference))
            except ray.exceptions.RayError as error:
                yield run, Result.of(run, failed=True, note=f"Ray: {str(error).strip().splitlines()[-1]}")
    finally:
        ray.shutdown()


def check_shipped(run: Run, result: Result) -> Result:
    """`result`, failed if the run looked in vain for a file that it would have found on this machine."""
    for key, state in result.inputs.items():
        kind, _, name = key.partition(":")
        if kind == "file" and state == MISSING and Path(run.folder, name).is_file():
            result.failed = True
            result.note = f"{name} was not sent to the cluster; name it with --depends-on"
    return result


def _read(files: Sequence[str]) -> dict[str, bytes]:
    if sum(Path(file).stat().st_size for file in files) > MAX_SHIPPED_BYTES:
        raise ValueError(f"a run's own files may hold at most {MAX_SHIPPED_BYTES:,} bytes on Ray")
    return {file: Path(file).read_bytes() for file in files}


def _execute_there(run: Run, files: dict[str, bytes], timeout: float) -> Result:
    if own_digest() != run.own_digest:
        raise ValueError("this machine has another version of design-envs")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        result = _worker(timeout).execute(unpack(run, files, Path(scratch).resolve()))
    result.variant = run.variant
    return result


def unpack(run: Run, files: dict[str, bytes], root: Path) -> Run:
    """Write the user's files under `root`, laid out as they were, and point the run at them.

    The user's machine may run another system than this one.
    """
    their_path = PurePosixPath if run.folder.startswith("/") else PureWindowsPath

    def under_root(path: str) -> Path:
        whole = their_path(run.folder, path)
        return root.joinpath("".join(filter(str.isalnum, whole.drive)), *whole.parts[1:])

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(part) for key, part in value.items()}
        if isinstance(value, list):
            return list(map(moved, value))
        if not isinstance(value, str) or not (their_path(value).is_absolute() or "\\" in value):
            return value
        paths = value, value.rpartition(":")[0] or value
        was_shipped = any(os.path.exists(under_root(path)) for path in paths)  # noqa: PTH110, as it takes any text
        return str(under_root(value)) if was_shipped else value

    under_root(run.folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        under_root(name).parent.mkdir(parents=True, exist_ok=True)
        under_root(name).write_bytes(content)
    names = ("arguments", "location", "settings", "folder", "import_roots", "files")
    return dataclasses.replace(run, **{name: moved(getattr(run, name)) for name in names})


@functools.cache
def _worker(timeout: float) -> Worker:
    return Worker(timeout)
