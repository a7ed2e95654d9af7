"""Readers for Energy3D logs, Onshape audit trails and plain tables."""

from design_envs.fbs.readers.folders import read_logs

__all__ = ["read_logs"]
