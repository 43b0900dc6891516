"""The plot that backs up a verdict: what its reason speaks of, beside healthy data."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sksignal.core import Recording
from sksignal.reporting._collection import Collection
from sksignal.reporting._curves import (
    Curve,
    channel_names,
    choose_view,
    matched_reference,
    shaft_hz,
)

SHORT = 256  # samples, up to which the waveform says more than the spectrum
SAME_CONDITIONS = 0.02  # of their ranges
N_BINS = 600  # in a spectrum; the rest of the samples go into its average
_NUMBER = r"(\d[\d.]*(?:e[+-]\d+)?)"
_FREQUENCIES = re.compile(rf"{_NUMBER}(?: to {_NUMBER})? (?:Hz|cycles per sample)")
_SAMPLES = re.compile(r"samples (\d+) to (\d+)")
_OF_WAVEFORM = re.compile(r"in samples|crest factor|: (mean|skewness|kurtosis) is")


@dataclass(frozen=True)
class Evidence:
    """A curve, a healthy one to compare with, and the span that the reason names."""

    curve: Curve
    reference: Curve | None
    span: tuple[float, float] | None


def gather_evidence(
    runs: Collection, verdicts: Any, healthy: np.ndarray, orders: Mapping[str, float]
) -> Iterator[tuple[int, Evidence]]:
    """Yield a plot for each row of ``verdicts``. ``healthy`` rows may be references."""
    known = runs.conditions.reindex(range(len(runs)))
    conditions = ((known - known.min()) / (known.max() - known.min())).to_numpy(float)
    for verdict in verdicts.itertuples():
        row, reference = verdict.Index, None
        if len(others := healthy[healthy != row]):
            gaps = np.nansum(np.abs(conditions[others] - conditions[row]), axis=1)
            nearest = others[np.round(gaps / SAME_CONDITIONS).argmin()]
            reference = runs.recordings[nearest].replace(name=runs.names[nearest])
        # The verdict says already why a recording cannot be read or drawn.
        with suppress(ValueError, OSError):
            yield row, _evidence(runs.recordings[row], verdict, reference, orders)


def _evidence(
    recording: Recording,
    verdict: Any,
    reference: Recording | None,
    orders: Mapping[str, float],
) -> Evidence:
    reason = verdict.reason if isinstance(verdict.reason, str) else ""
    words = reason.split(";")[0]
    orders = recording.fault_orders or orders
    named = str(verdict.best_guess), str(getattr(verdict, "truth", None))
    orders = {name: orders[name] for name in named if name in orders} or orders
    kind = _kind(words, recording, has_orders=bool(orders))
    kind = "waveform" if verdict.status == "bad_signal" else kind

    shaft, span = shaft_hz(recording), _span(words, kind, recording)
    other_shaft = 0 if reference is None else shaft_hz(reference)
    in_orders = bool(shaft and other_shaft and abs(other_shaft / shaft - 1) > 0.01)
    if span and in_orders and kind != "waveform":
        span = span[0] / shaft, span[1] / shaft
    view = choose_view(
        recording,
        kind,
        channel=_channel(words, recording),
        x_axis="orders" if in_orders else "hz",
        fault_orders=orders,
    )
    top = view.top
    if span and span[1] > top / 1.05:
        top = 1.5 * span[1] if kind == "envelope" else np.inf
    elif kind == "spectrum" and not span:
        top = np.inf
    view = replace(view, top=top, n_bins=N_BINS)
    behind = None
    if reference is not None:
        with suppress(ValueError, OSError):  # it is no match, so there is none
            behind = view.curve(matched_reference(reference, recording, view.channel))
    return Evidence(view.curve(recording), behind, span)


def _kind(words: str, recording: Recording, has_orders: bool) -> str:
    """Return the kind of plot that shows what a reason speaks of."""
    if "envelope level" in words or "impacts" in words:
        return "envelope"
    if _FREQUENCIES.search(words):
        return "spectrum"
    if _OF_WAVEFORM.search(words) or recording.shape[1] <= SHORT:
        return "waveform"
    return "envelope" if has_orders and shaft_hz(recording) else "spectrum"


def _channel(words: str, recording: Recording) -> int:
    """Return the channel that a reason names, or else the first."""
    names = channel_names(recording)
    named = [
        index
        for index, name in enumerate(names)
        if f"{name}: " in words or re.search(f"Channel '?{re.escape(name)}'? ", words)
    ]
    return max(named, key=lambda index: len(names[index]), default=0)


def _span(words: str, kind: str, recording: Recording) -> tuple[float, float] | None:
    """Return the frequencies or the times that a reason names."""
    found = (_SAMPLES if kind == "waveform" else _FREQUENCIES).search(words)
    if found is None:
        return None
    scale = (recording.sampling_rate or 1) if kind == "waveform" else 1
    return float(found[1]) / scale, float(found[2] or found[1]) / scale
