"""The condo paper, reproduced."""
