"""Genetic operators and NSGA-II, compiled, for the GA environment and the search agents alike."""
