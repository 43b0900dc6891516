"""What the formats of data-acquisition systems have in common."""

from sksignal.io._column import Column
from sksignal.io._files import ContentError, Options
from sksignal.utils import SECONDS


def truncated(found: str) -> ContentError:
    return ContentError(f"The file is truncated: {found}. Export or copy it again.")


def not_a_time_signal(name: str) -> str:
    return (
        f"{name!r} is a spectrum or another derived function, not a time signal. "
        "Export the time history, or choose it with channels=."
    )


def seconds_in(unit: str) -> float | None:
    """Return the length of an x axis' unit, or None if it is no time, like ``rev``."""
    return SECONDS.get(unit.strip("[]() ").casefold() or "s")


def refuse(column: Column, problem: str, options: Options) -> None:
    """Refuse a channel that cannot be read right, unless ``channels`` leaves it out."""
    column.problem = f"{column.title} {problem}"
    if options.channels is None:
        raise ContentError(column.problem)


def check_no_pause(
    column: Column, passed: float, sampled: float, slack: float, options: Options
) -> None:
    """Refuse to join segments if more or less time has passed than was sampled."""
    # A computer's clock drifts against that of the converter.
    if abs(passed - sampled) > slack + 1e-3 * sampled and not options.sampling_rate:
        refuse(
            column,
            f"has a segment that starts {passed:g} s after the first, but the samples "
            f"before it last {sampled:g} s. Save each segment in its own file, or pass "
            "sampling_rate= to join them anyway.",
            options,
        )
