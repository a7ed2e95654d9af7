"""What all commands share."""

import collections

import typer

from design_agents.table import METHODS
from design_benchmarks.cli import app, main


def commands(group=None):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield from commands(command) if hasattr(command, "commands") else [(name, command)]


def test_debug_shows_the_traceback_before_or_after_the_command(capsys):
    words = ["play", "Nothing-v0"]
    assert main(words) == 1 and "Traceback" not in capsys.readouterr().err
    for given in ["--debug", *words], [*words, "--debug"]:
        assert main(given) == 1 and "Traceback" in capsys.readouterr().err


def test_the_help_names_every_search_method():
    (option,) = [each for each in dict(commands())["optimize"].params if each.name == "method"]
    assert all(name in option.help for name in METHODS)


def test_an_option_means_one_thing():
    users = collections.defaultdict(set)
    for name, command in commands():
        for option in command.params:
            if not getattr(option, "hidden", False):
                users[option.name].add(name)
    assert users["budget"] <= {"select", "logs"}  # money
    assert users["patience"] <= {"optimize"}
