"""Answer for each window of a live signal."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_outlier_detector, is_regressor

from sksignal.core import Recording
from sksignal.diagnosis._stream_buffer import StreamBuffer, is_measured
from sksignal.diagnosis._stream_head import StreamHead
from sksignal.diagnosis._stream_table import StreamTable
from sksignal.diagnosis._verdicts import agreed, first_of, spread, verdict_columns
from sksignal.pipeline import WindowModel
from sksignal.utils import check_count, same_rate, score_method


class StreamMonitor:
    """Feed a fitted model with chunks of any size, and get an answer per window.

    The answers are those of :func:`predict_windows` on the whole signal, and each
    window is checked as :func:`diagnose` checks a recording. Only the samples of
    unfinished windows are kept.

    Parameters
    ----------
    model : estimator
        A fitted pipeline with a ``SlidingWindow``, a ``SignalClassifier``, or a
        search, calibration or other wrapper around one. Steps before the window must
        be causal, or need only a few samples ahead as a ``Resampler`` does.
    debounce : int, default=1
        If above 1, answers get a ``state`` column, which changes only after this many
        windows in a row have the same new label, or have none.

    Attributes
    ----------
    state : label or None
        The debounced label. It is None until one has held for ``debounce`` windows,
        and again when that many in a row have no label.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sksignal import Flatten, SlidingWindow, StreamMonitor, make_pipeline
    >>> model = make_pipeline(SlidingWindow(2), Flatten(), DecisionTreeClassifier())
    >>> monitor = StreamMonitor(model.fit([[0, 0], [9, 9]], ["idle", "loaded"]))
    >>> monitor.push([0, 0, 9])
       start label  proba_idle  proba_loaded status best_guess reason
    0      0  idle         1.0           0.0     ok       idle   None
    >>> monitor.push([9, float("nan"), 9])[["start", "label", "status"]]
       start   label      status
    0      2  loaded          ok
    1      4    None  bad_signal
    """

    def __init__(self, model: Any, *, debounce: int = 1) -> None:
        self.model = model
        self.debounce = check_count(debounce, "debounce")
        self._halves = halves = WindowModel(model)
        if not hasattr(halves.tail, "predict"):
            raise ValueError(
                "The model's last step has no predict. End it with a classifier or an "
                "outlier detector; LocalOutlierFactor needs novelty=True."
            )
        self._score_names = _score_names(halves.tail)
        scores = np.empty((0, len(self._score_names)))
        kind = float if is_regressor(halves.tail) else int
        labels = getattr(halves.tail, "classes_", np.empty(0, kind))[:0]
        verdicts = verdict_columns(labels, *np.empty((3, 0), object))
        self._frame = StreamTable()
        self._nothing = self._table(np.empty(0, int), scores, verdicts).copy()
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far: the next sample is sample 0."""
        self._buffer = StreamBuffer()
        self._head = StreamHead.of(self._halves.head[:-1])
        self._rate: float | None = None
        self.state: Any = None
        self._streak: tuple[Any, int] = (None, 0)

    def push(self, chunk: Any, conditions: dict | None = None) -> pd.DataFrame:
        """Take the next samples, and answer for the windows that they complete.

        If this raises, the monitor is as it was before the call.

        Parameters
        ----------
        chunk : array-like of shape (channels, time) or (time,), DataFrame or Recording
        conditions : dict, optional
            A number or a value per sample for each condition. A condition that is left
            out keeps its last value.

        Returns
        -------
        DataFrame
            A row per window: its ``start`` in the stream, its ``label``, and
            ``proba_<class>`` for each class or else a ``score``, which for an outlier
            detector is negative when abnormal. ``status``, ``best_guess`` and
            ``reason`` are as in :func:`diagnose`. The label is missing unless the
            status is ``"ok"``, and a bad signal has no scores either.
        """
        chunk = self._checked(chunk)
        buffer = self._buffer.extended(
            chunk.data, chunk.conditions | (conditions or {})
        )
        rate = self._rate or chunk.sampling_rate
        head = self._head.extended(chunk.data, rate, buffer)
        length = self._halves.window.length
        step = self._halves.window.step or length
        starts = np.arange(0, len(head.output) - length + 1, step)
        if len(starts):
            answers = self._answer(buffer, head, starts, rate)
            head = head.advanced(len(starts) * step)
        else:
            answers = self._nothing.copy()
        position = (
            int(head.output.position * head.stride) if len(starts) else buffer.position
        )
        self._buffer = buffer.advanced(position - buffer.position)
        self._head, self._rate = head, rate
        return answers

    def _checked(self, chunk: Any) -> Recording:
        """Return the chunk with the model's channels, in the model's units."""
        first = self._halves.head[0]
        names = first.channel_names_in_
        if names and set(names) < set(getattr(chunk, "columns", ())):
            chunk = chunk[names]  # the other columns may be times or words
        chunk = Recording(chunk)
        if chunk.shape[1] and (
            chunk.channel_names or chunk.sampling_rate or chunk.units
        ):
            (chunk,) = first._check_input([chunk], reset=False).recordings
        if len(chunk) != first.n_channels_in_ and chunk.shape[1]:
            raise ValueError(
                f"The chunk has the shape {chunk.shape}, but the model was fitted on "
                f"{first.n_channels_in_} channels. Pass (channels, time)."
            )
        rate = chunk.sampling_rate
        if rate and self._rate and not same_rate(rate, self._rate):
            raise ValueError(
                f"The chunk has a sampling rate of {rate:g} Hz, but the stream began "
                f"at {self._rate:g} Hz. Call reset() before changing the rate."
            )
        return chunk

    def _answer(
        self, buffer: StreamBuffer, head: StreamHead, starts: np.ndarray, rate: Any
    ) -> pd.DataFrame:
        model, output, stride = self._halves, head.output, head.stride
        # Where the windows lie in the stream, which a resampler may have stretched.
        positions = ((output.position + starts) * stride).astype(int)
        span = ceil(model.window.length * stride)
        faults, doubts = self._review(buffer, positions - buffer.position, span, rate)
        rows = (~faults.astype(bool)).nonzero()[0]
        guesses, remarks = np.empty(len(starts), object), np.empty(len(starts), object)
        scores = np.full((len(starts), len(self._score_names)), np.nan)
        if len(rows):
            conditions = buffer.conditions(round(len(output) * stride), len(output))
            samples = output.samples
            if len(rows) < len(starts):  # running sums may pass through the gaps
                samples = np.where(is_measured(samples), samples, 0)
            found = model.judge(model.cut(samples, starts[rows], conditions))
            guesses = spread(found.answers, rows, len(starts))
            if found.scores is not None:
                scores[rows] = found.scores.reshape(len(rows), -1)
            if found.doubts is not None:
                doubts[rows] = first_of(doubts[rows], found.doubts)
            if found.reasons is not None:
                remarks[rows] = found.reasons
        verdicts = verdict_columns(guesses, faults, doubts, remarks)
        return self._table(positions, scores, verdicts)

    def _review(
        self, buffer: StreamBuffer, starts: np.ndarray, span: int, rate: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return why each window of the raw samples is broken, and why unknown."""
        first = self._halves.head[0]
        measures = buffer.quality(starts, span, rate or first.sampling_rate_)
        means = buffer.condition_means(starts, span)
        segments = measures, np.full(len(starts), span), means, first.channel_names_in_
        checks = self._halves.checks
        faults, doubts = agreed([one.review_segments(*segments) for one in checks])
        for name in buffer.series:
            faults[np.isnan(means[name])] = f"The condition {name} has no value."
        return faults, doubts

    def _table(
        self, starts: np.ndarray, scores: np.ndarray, verdicts: dict[str, np.ndarray]
    ) -> pd.DataFrame:
        labels = verdicts.pop("label")
        columns = {"start": starts, "label": labels}
        columns |= dict(zip(self._score_names, scores.T, strict=True))
        if self.debounce > 1:
            answers = np.where(
                verdicts["status"] == "ok", labels, np.array(None)
            ).tolist()
            columns["state"] = np.fromiter(map(self._settle, answers), object)
        return self._frame(columns | verdicts)

    def _settle(self, label: Any) -> Any:
        """Return the state after one more window. No answer is a state too."""
        previous, count = self._streak
        count = count + 1 if label == previous else 1
        self._streak = label, count
        if count >= self.debounce:
            self.state = label
        return self.state


def _score_names(model: Any) -> list[str]:
    """Name each column of the model's scores."""
    method = score_method(model)
    if method == "predict_proba":
        return [f"proba_{name}" for name in model.classes_]
    if method is None:
        return []
    if is_outlier_detector(model) or len(model.classes_) == 2:
        return ["score"]
    return [f"score_{name}" for name in model.classes_]
