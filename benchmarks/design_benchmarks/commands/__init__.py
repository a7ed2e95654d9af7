"""One file a command: each is a thin layer on a Python function."""
