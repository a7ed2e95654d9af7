"""Readers for Energy3D logs, Onshape audit trails, plain tables and JSON Lines."""

from design_envs.fbs.readers.reading import read_logs

__all__ = ["read_logs"]
