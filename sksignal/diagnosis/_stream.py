"""Answer for each window of a live signal."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_outlier_detector

from sksignal.core import Recording
from sksignal.diagnosis._stream_buffer import StreamBuffer
from sksignal.pipeline import WindowModel
from sksignal.utils import check_count, score_method


class StreamMonitor:
    """Feed a fitted model with chunks of any size, and get an answer per window.

    The answers are those of :func:`predict_windows` on the whole signal. Only the
    samples of unfinished windows are kept.

    Parameters
    ----------
    model : estimator
        A fitted pipeline with a ``SlidingWindow``, a ``SignalClassifier``, or a
        search, calibration or other wrapper around one. Steps before the window must
        work sample by sample.
    debounce : int, default=1
        If above 1, answers get a ``state`` column, which changes only after this many
        windows in a row have the same new label.

    Attributes
    ----------
    state : label or None
        The debounced label; None until one has held for ``debounce`` windows.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sksignal import Flatten, SlidingWindow, StreamMonitor, make_pipeline
    >>> model = make_pipeline(SlidingWindow(2), Flatten(), DecisionTreeClassifier())
    >>> monitor = StreamMonitor(model.fit([[0, 0], [9, 9]], ["idle", "loaded"]))
    >>> monitor.push([0, 0, 9])
       start label  proba_idle  proba_loaded
    0      0  idle         1.0           0.0
    >>> monitor.push([9])
       start   label  proba_idle  proba_loaded
    0      2  loaded         0.0           1.0
    """

    def __init__(self, model: Any, *, debounce: int = 1) -> None:
        self.model = model
        self.debounce = check_count(debounce, "debounce")
        self._halves = halves = WindowModel(model)
        _check_head(halves.head)
        self._channel_names = list(halves.head[0].get_feature_names_out())
        if not hasattr(halves.tail, "predict"):
            raise ValueError(
                "The model's last step has no predict. End it with a classifier or an "
                "outlier detector; LocalOutlierFactor needs novelty=True."
            )
        self._score_names = _score_names(halves.tail)
        scores = np.empty((0, len(self._score_names)))
        labels = getattr(halves.tail, "classes_", np.empty(0, int))[:0]
        self._nothing = self._table(np.empty(0, int), labels, scores)
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far: the next sample is sample 0."""
        self._buffer = StreamBuffer()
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
            detector is negative when abnormal. A window that holds NaN, infinity
            or the overload code 9.9e37 has a missing label and scores.
        """
        chunk = self._checked(Recording(chunk))
        buffer = self._buffer.extended(
            chunk.data, chunk.conditions | (conditions or {})
        )
        length, step = (
            self._halves.window.length,
            self._halves.window.step or self._halves.window.length,
        )
        starts = np.arange(0, len(buffer) - length + 1, step)
        answers = self._answer(buffer, starts) if len(starts) else self._nothing.copy()
        self._buffer = buffer.advanced(len(starts) * step)
        return answers

    def _checked(self, chunk: Recording) -> Recording:
        first = self._halves.head[0]
        names, wanted = chunk.channel_names, first.channel_names_in_
        if names and wanted and names != wanted and set(wanted) <= set(names):
            chunk = chunk.select(wanted)
        if len(chunk) != first.n_channels_in_:
            raise ValueError(
                f"The chunk has the shape {chunk.shape}, but the model was fitted on "
                f"{first.n_channels_in_} channels. Pass (channels, time)."
            )
        if chunk.shape[1] and (chunk.channel_names or chunk.sampling_rate):
            first._check_input([chunk], reset=False)
        return chunk

    def _answer(self, buffer: StreamBuffer, starts: np.ndarray) -> pd.DataFrame:
        is_sound = buffer.sound_windows(starts, self._halves.window.length)
        labels: Any = np.full(len(starts), None)
        scores = np.full((len(starts), len(self._score_names)), np.nan)
        if is_sound.any():
            recording = buffer.recording(self._channel_names)
            X = self._halves.windows([recording]).array
            if len(X) > is_sound.sum():  # or the window covers the buffer to its end
                X = X.take(np.flatnonzero(is_sound))
            answers, found = self._halves.answer(X)
            if is_sound.all():
                labels = answers
            else:
                labels[is_sound] = answers
            if found is not None:
                scores[is_sound] = found.reshape(len(found), -1)
        return self._table(buffer.position + starts, labels, scores)

    def _table(
        self, starts: np.ndarray, labels: np.ndarray, scores: np.ndarray
    ) -> pd.DataFrame:
        columns = {"start": starts, "label": labels}
        columns |= dict(zip(self._score_names, scores.T, strict=True))
        if self.debounce > 1:
            states = [self._settle(label) for label in labels.tolist()]
            columns["state"] = np.array(states, object)
        return pd.DataFrame(columns, copy=False)

    def _settle(self, label: Any) -> Any:
        """Return the state after one more window. A missing label breaks a streak."""
        previous, count = self._streak
        count = count + 1 if label == previous else 1
        self._streak = label, count
        if label is not None and count >= self.debounce:
            self.state = label
        return self.state


def _check_head(head: list) -> None:
    for step in head[:-1]:
        if not getattr(step, "is_pointwise", False):
            raise ValueError(
                f"{type(step).__name__} stands before the window and needs the whole "
                "recording, which a stream never has. Move it after SlidingWindow, and "
                "fit the model again."
            )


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
