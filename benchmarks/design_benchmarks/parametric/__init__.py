"""Reports of searches, the thesis's study, and the shaded room's check against Radiance and pvlib."""
