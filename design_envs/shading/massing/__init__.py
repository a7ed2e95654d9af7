"""A building of cells among neighbours: its sites, the rays that score it, and searches for its best form."""
