"""The problem `office`: your own room, whose windows, shades and glass trade energy, daylight and cost."""

from design_envs.parametric.office.model import Office, office

__all__ = ["Office", "office"]
