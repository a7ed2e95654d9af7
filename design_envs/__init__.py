"""Gymnasium environments for design. Importing this package registers them under `DesignEnvs/`."""

from design_envs.registry import env_ids, register, register_all

__all__ = ["env_ids", "register"]

register_all()
