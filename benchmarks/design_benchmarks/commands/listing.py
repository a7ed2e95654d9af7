"""`design-envs list`."""

import inspect
from typing import Any

from design_benchmarks.blocks import Table
from design_benchmarks.terminal import JsonOption, show, show_json
from design_envs._support.extras import installed


def listing() -> dict[str, list[dict[str, Any]]]:
    """The environments, agents and suites, each with a line on what it is."""
    from design_agents.table import AGENTS
    from design_benchmarks.harness.suites import load_suite, suite_names
    from design_envs._support.imports import load_object
    from design_envs.registry import NAMESPACE, TASKS

    return {
        "environments": [
            {
                "id": f"{NAMESPACE}/{name}",
                "summary": (inspect.getdoc(load_object(task)) or "").split("\n")[0],
            }
            for name, task in TASKS.items()
        ],
        "agents": [
            {
                "name": name,
                "summary": entry.summary,
                "extra": entry.needs and entry.needs[1],
                "installed": entry.needs is None or installed(entry.needs[0]),
            }
            for name, entry in AGENTS.items()
        ],
        "suites": [
            {"name": suite.name, "summary": suite.summary, "seeds": suite.seeds}
            for suite in map(load_suite, suite_names())
        ],
    }


def list_command(as_json: JsonOption = False) -> None:
    """Show the environments, agents and suites."""
    found = listing()
    if as_json:
        show_json(found)
        return
    for kind, items in found.items():
        columns = ["ID" if key == "id" else key.capitalize() for key in items[0]]
        show([Table(kind.capitalize(), columns, [list(item.values()) for item in items])])
