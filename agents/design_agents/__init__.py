"""Agents for design environments: planners, tabular learners and Stable-Baselines3."""

from design_agents.agent import Agent
from design_agents.registry import AGENTS, load_agent, make_agent, tuned_steps

__all__ = ["AGENTS", "Agent", "load_agent", "make_agent", "tuned_steps"]
