"""Tell how far long work has come. Every function that does so takes `progress(done, total)`."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

Progress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """The `progress` of a caller who does not ask."""


def ticker(progress: Progress, total: int) -> Callable[[], None]:
    """A function to call as each of `total` parts ends."""
    done = 0

    def tick() -> None:
        nonlocal done
        progress(done := done + 1, total)

    progress(done, total)
    return tick


def progress_bars() -> "rich.progress.Progress":
    """Bars on standard error, which vanish when they are done. Without a terminal, none is drawn."""
    from rich import console, progress

    screen = console.Console(stderr=True)
    screen.quiet = not screen.is_terminal  # older versions of rich end even hidden bars with an empty line
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=screen,
        transient=True,
        refresh_per_second=4,
        disable=not screen.is_terminal,
    )


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """One bar, and the `progress` that moves it."""
    with progress_bars() as bars:
        bar = bars.add_task(description, total=None)
        yield lambda done, total: bars.update(bar, completed=done, total=total)
