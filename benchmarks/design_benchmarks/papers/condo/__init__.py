"""The reproduction of the condo paper."""
