"""The benchmark harness, the studies of each paper, and the command line."""
