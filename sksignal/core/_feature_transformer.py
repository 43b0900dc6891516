"""The base class of the steps from signal to table."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from sksignal.core._step import SignalStep
from sksignal.core._window_array import Block, WindowArray
from sksignal.core._windows import Windows


class FeatureTransformer(TransformerMixin, SignalStep):
    """Base of the transformers that compute the same features for each channel.

    A subclass has a ``channels`` parameter and supplies ``_feature_names`` and
    ``_compute``. It may check its parameters in ``_fit``, and every input in
    ``_check_windows``.
    """

    channels: Any
    _reads_in_place = False  # True if _compute never uses block.data

    def _fit(self, windows: WindowArray, y: Any) -> None:
        """Check the parameters, and learn what there is to learn."""

    def _check_windows(self, windows: WindowArray) -> None:
        """Raise if these windows cannot be transformed."""

    def _follows_length(self) -> bool:
        """Tell whether a longer stretch of the same signal gives other features."""
        return False

    def _feature_names(self) -> list[str]:
        """Name the features of one channel."""
        raise NotImplementedError

    def _compute(self, block: Block) -> np.ndarray:
        """Return the block's features as ``(windows, channels, features)``."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the channels and the sampling rate of the recordings ``X``."""
        self._fit_input(X, y).check_finite()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return a row per recording; for ``Windows``, the mean over its windows."""
        return self._table(X, self._check_input(X, reset=False))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit to ``X`` and transform it."""
        return self._table(X, self._fit_input(X, y))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the column names, each as ``channel_feature``."""
        channels = self._channel_labels(input_features)
        features = self._feature_names()
        names = [f"{channels[c]}_{name}" for c in self.channels_ for name in features]
        return np.array(names, dtype=object)

    def _fit_input(self, X: Any, y: Any) -> WindowArray:
        if isinstance(X, Windows):
            check_averaging(X, y, type(self).__name__)
        windows = self._check_input(X, reset=True)
        self.channels_ = channel_indices(self.channels, self._channel_labels())
        self._fit(windows, y)
        self._lengths = _extremes(windows)
        self._n_features = len(self.channels_) * len(self._feature_names())
        self._check_windows(windows)
        return windows

    def _table(self, X: Any, windows: WindowArray) -> np.ndarray:
        self._check_windows(windows)
        if self._follows_length():
            self._compare_lengths(windows)

        def features(block: Block) -> np.ndarray:
            if self.channels is not None:
                block = block.select(self.channels_)
            return self._compute(block).reshape(len(block), self._n_features)

        if not isinstance(X, Windows):
            table = np.empty((len(windows), self._n_features), windows.dtype)
            windows.map_blocks(
                lambda block: table.__setitem__(block.rows, features(block)),
                in_place=self._reads_in_place,
            )
            return table

        # Summing block by block spares the table of all windows.
        def sums(block: Block) -> tuple[np.ndarray, np.ndarray]:
            recording, first = np.unique(X.recording[block.rows], return_index=True)
            return recording, np.add.reduceat(features(block), first, dtype=float)

        totals = np.zeros((len(X), self._n_features))
        for recording, total in windows.map_blocks(sums, in_place=self._reads_in_place):
            totals[recording] += total
        return (totals / X.counts[:, np.newaxis]).astype(windows.dtype, copy=False)

    def _compare_lengths(self, windows: WindowArray) -> None:
        lengths = self._lengths + _extremes(windows)
        if max(lengths) > 2 * min(lengths):
            warnings.warn(
                f"{type(self).__name__} has seen signals from {min(lengths)} to "
                f"{max(lengths)} samples. Its features depend on the length, which a "
                "model may learn in place of the fault. Put a SlidingWindow before it.",
                stacklevel=5,
            )


def _extremes(windows: WindowArray) -> list[int]:
    lengths = windows.lengths if windows.is_ragged else windows.lengths[:1]
    return [int(lengths.min()), int(lengths.max())]


def check_averaging(windows: Windows, y: Any, step_name: str) -> None:
    """Raise if a row per recording would lose what the training windows hold."""
    if windows.has_copies or windows.has_sample_labels(y):
        lost = "the noisy copies" if windows.has_copies else "the labels per sample"
        raise ValueError(
            f"Here {step_name} averages each recording's windows into one row, which "
            f"would lose {lost}. Build the pipeline with sksignal.make_pipeline, which "
            "keeps a row per window."
        )


def channel_indices(channels: Any, names: list[str]) -> np.ndarray:
    """Resolve a ``channels`` parameter: None, or one or more indices or names."""
    if channels is None:
        return np.arange(len(names))
    indices = []
    wanted: Any = [channels] if np.isscalar(channels) else channels
    for channel in wanted:
        is_index = isinstance(channel, int | np.integer) and not isinstance(
            channel, bool
        )
        if is_index and -len(names) <= channel < len(names):
            indices.append(channel % len(names))
        elif channel in names:
            indices.append(names.index(channel))
        else:
            raise ValueError(
                f"There is no channel {channel!r}. Choose from {names}, or from the "
                f"indices 0 to {len(names) - 1}."
            )
    if not indices or len(set(indices)) < len(indices):
        raise ValueError(
            f"channels={channels!r} must list at least one channel, and each only once."
        )
    return np.array(indices)
