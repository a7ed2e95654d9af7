"""Studies of the self-shading building: its check against Radiance, and the search of its paper."""
