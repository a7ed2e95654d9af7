"""Plumbing that the three packages share. Nothing here is public."""
