"""A progress bar for work that takes more than a moment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


@contextmanager
def progress_bar(what: str, total: int, is_wanted: bool) -> Iterator[Callable]:
    """Yield a function that counts one step. Only a terminal or notebook shows it."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    is_shown = is_wanted and (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, disable=not is_shown) as bar:
        yield partial(bar.advance, bar.add_task(what, total=total))
