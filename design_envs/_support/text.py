"""Text for people to read."""


def printable(text: str, gap: str = "") -> str:
    """`text` with `gap` in place of each control character, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else gap for letter in text)


def short_figure(value: float) -> str:
    """Four significant digits, or a whole number with its thousands marked."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
