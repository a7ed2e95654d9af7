"""Checks on the self-shading building: its daylight against Radiance, and the control of its search."""
