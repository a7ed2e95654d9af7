"""Keep users' text from steering a terminal."""


def printable(text: str) -> str:
    """`text` without its control characters."""
    return "".join(filter(str.isprintable, text))
