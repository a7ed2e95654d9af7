"""Learners that keep a table of action values."""
