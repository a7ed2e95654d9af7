"""Agents for vector rewards, which pursue another trade-off in each row of a batch."""
