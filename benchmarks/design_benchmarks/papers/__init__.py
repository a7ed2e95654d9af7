"""The reproductions of the papers behind each problem."""
