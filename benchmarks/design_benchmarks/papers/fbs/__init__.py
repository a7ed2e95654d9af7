"""The reproduction of the design-thinking papers."""
