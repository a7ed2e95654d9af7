"""What a user learns of one problem or command holds for the others."""

import inspect

import pytest
import typer

from design_benchmarks.cli import app
from design_envs._support.imports import load_object
from design_envs.registry import TASKS


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


@pytest.mark.parametrize(("name", "location"), TASKS.items())
def test_a_task_is_named_as_its_id_and_documents_each_keyword(name, location):
    task = load_object(location)
    _, _, folder, file = task.__module__.split(".")
    assert (folder, file.replace("_", ""), f"{task.__name__}-v0") == ("tasks", task.__name__.lower(), name)
    keywords, documented = inspect.signature(task).parameters, task.__doc__.partition("## Arguments")[2]
    assert "horizon" in keywords
    assert [keyword for keyword in keywords if f"`{keyword}`" not in documented] == []


def test_every_command_has_json_and_explains_each_option():
    found = list(commands(typer.main.get_command(app)))
    assert {"bench", "condo", "select"} <= {command.name for command in found}
    for command in found:
        assert any("--json" in option.opts for option in command.params), command.name
        assert all(option.help for option in command.params), command.name
