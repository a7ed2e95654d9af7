"""The reproduction of the self-shading paper."""
