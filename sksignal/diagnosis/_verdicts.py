"""From answers, faults and doubts to the columns of a verdict."""

import numpy as np
import pandas as pd

STATUSES = np.array(["ok", "unknown", "bad_signal"], object)

Reasons = np.ndarray  # of objects: a sentence or None in each row


def verdict_columns(
    guess: np.ndarray, fault: Reasons, doubt: Reasons, remark: Reasons
) -> dict[str, np.ndarray]:
    """Return the status, the label, the best guess and the reason of each row."""
    is_bad = fault.astype(bool)
    is_withheld = is_bad | doubt.astype(bool)
    return {
        "status": STATUSES[is_withheld.astype(int) + is_bad],
        "label": _without(guess, is_withheld),
        "best_guess": _without(guess, is_bad),
        "reason": first_of(fault, first_of(doubt, remark)),
    }


def first_of(reasons: Reasons, others: Reasons) -> Reasons:
    """Return the reasons, and the others where there is none."""
    return np.where(reasons.astype(bool), reasons, others)


def agreed(reviews: list[tuple[Reasons, Reasons]]) -> tuple[Reasons, Reasons]:
    """Keep the faults and doubts that all members share, as each saw only a part."""
    faults, doubts = reviews[0]
    for other_faults, other_doubts in reviews[1:]:
        has_other = other_faults.astype(bool) | other_doubts.astype(bool)
        doubts = np.where(has_other, first_of(doubts, faults), np.array(None))
        faults = np.where(other_faults.astype(bool), faults, np.array(None))
    return faults, doubts


def spread(values: np.ndarray, rows: np.ndarray, n_rows: int) -> np.ndarray:
    """Put answers in their rows. The others are blanked later, as bad signals."""
    column = np.zeros(n_rows, values.dtype)
    column[rows] = values
    return column


def as_frame(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Wrap the arrays as they are, so that a missing text stays None."""
    series = {
        name: pd.Series(values, dtype=object) if values.dtype == object else values
        for name, values in columns.items()
    }
    return pd.DataFrame(series, copy=False)


def _without(values: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
    if not np.count_nonzero(is_missing):
        return values.astype(values.dtype if values.dtype.kind in "biuf" else object)
    missing = np.array(np.nan if values.dtype.kind == "f" else None)
    return np.where(is_missing, missing, values)
