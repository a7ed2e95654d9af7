"""The reproduction of the thesis on genetic search."""
