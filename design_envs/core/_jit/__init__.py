"""All that touches numba's internals. They may change with any release, so pyproject.toml caps numba."""

from numba.core.errors import NumbaError

from design_envs.core._jit.cached import CachedKernel, PublicKernel
from design_envs.core._jit.checked import CheckedKernel, uses_global_generator
from design_envs.core._jit.fingerprint import fingerprint

__all__ = [
    "CachedKernel",
    "CheckedKernel",
    "NumbaError",
    "PublicKernel",
    "fingerprint",
    "uses_global_generator",
]
