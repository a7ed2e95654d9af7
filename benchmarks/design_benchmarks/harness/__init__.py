"""Run agents on environments, score them against the optimum, and report."""
