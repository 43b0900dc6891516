"""Laplace noise and drift, drawn whenever a window is read."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from sksignal.core import (
    Block,
    SignalOutputStep,
    WindowArray,
    Windows,
    as_window_array,
    in_form_of,
    row_moments,
)
from sksignal.utils import (
    LabelsLike,
    Seed,
    SignalsLike,
    as_generator,
    check_count,
    check_number,
    kernel,
)


class NoiseAugmenter(SignalOutputStep):
    """Add noise to the training windows, and to nothing else.

    Only ``fit_transform``, which a pipeline calls while it is fitted, adds noise;
    ``transform`` returns its input. Noise is drawn when a window is read, so copies
    take no memory.

    Parameters
    ----------
    laplace : float, default=0.05
        Standard deviation of white Laplace noise, relative to the window's own in that
        channel.
    drift : float, default=0.0
        Standard deviation of each step of a Gaussian random walk, on the same scale.
        The drift grows with the square root of the length.
    n_copies : int, default=0
        Keep the clean windows and add this many noisy copies of each. With 0, the
        windows themselves get the noise.
    windows_per_recording : int, optional
        Instead, top each recording up to this many windows with noisy copies. A
        recording that has more keeps them all.
    random_state : int, Generator or RandomState, optional
        Seed of the noise.

    See Also
    --------
    add_noise : The same noise on any data, to test a model's robustness.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import NoiseAugmenter, SlidingWindow
    >>> windows = SlidingWindow(100).fit_transform([np.sin(np.arange(400))])
    >>> augmenter = NoiseAugmenter(n_copies=2, random_state=0)
    >>> augmenter.fit_transform(windows).counts, augmenter.transform(windows).counts
    (array([12]), array([4]))
    """

    is_pointwise = True

    def __init__(
        self,
        *,
        laplace: float = 0.05,
        drift: float = 0.0,
        n_copies: int = 0,
        windows_per_recording: int | None = None,
        random_state: Seed | np.random.Generator = None,
    ) -> None:
        self.laplace = laplace
        self.drift = drift
        self.n_copies = n_copies
        self.windows_per_recording = windows_per_recording
        self.random_state = random_state

    def fit(self, X: SignalsLike, y: LabelsLike | None = None) -> Self:
        """Learn the channels and the sampling rate of ``X``."""
        self._fit_input(X).check_finite()
        return self

    def transform(self, X: SignalsLike) -> Any:
        """Return ``X`` as it is: test data gets no noise."""
        windows = self._check_input(X, reset=False)
        windows.check_finite()
        return self._unchanged(X, windows)

    def fit_transform(self, X: SignalsLike, y: LabelsLike | None = None) -> Any:
        """Return ``X`` with noise, in its own form or, with copies, as ``Windows``."""
        array = self._fit_input(X)
        noise = _Noise.create(self.laplace, self.drift, self.random_state)
        if not self.n_copies and self.windows_per_recording is None:
            return in_form_of(X, array.apply(noise))

        windows = replace(X, array=array) if isinstance(X, Windows) else Windows(array)
        before = windows.counts
        after = np.maximum(
            before * (1 + self.n_copies), self.windows_per_recording or 0
        )
        recording = np.repeat(np.arange(len(windows)), after)
        place = np.arange(len(recording)) - (np.cumsum(after) - after)[recording]
        is_copy = place >= before[recording]
        # Copies are spread evenly, so that topping up favours no part of a recording.
        spread = (place - before[recording]) * before[recording]
        spread //= np.maximum(after - before, 1)[recording]
        rows = (np.cumsum(before) - before)[recording] + np.where(
            is_copy, spread, place
        )
        array = array.take(rows).apply(replace(noise, only=is_copy))
        return replace(windows, array=array, has_copies=bool(is_copy.any()))

    def _fit_input(self, X: SignalsLike) -> WindowArray:
        _check_levels(self.laplace, self.drift)
        check_count(self.n_copies, "n_copies", minimum=0)
        if self.windows_per_recording is not None:
            check_count(self.windows_per_recording, "windows_per_recording")
            if self.n_copies:
                raise ValueError("Give n_copies or windows_per_recording, not both.")
        return self._check_input(X, reset=True)


def add_noise(
    X: SignalsLike,
    *,
    laplace: float = 0.05,
    drift: float = 0.0,
    random_state: Seed | np.random.Generator = None,
) -> Any:
    """Return recordings or windows with Laplace noise and drift added.

    Parameters
    ----------
    X : recordings or Windows
        It is not changed.
    laplace : float, default=0.05
        Standard deviation of white Laplace noise, relative to that of the recording or
        window in that channel.
    drift : float, default=0.0
        Standard deviation of each step of a Gaussian random walk, on the same scale.
    random_state : int, Generator or RandomState, optional
        Seed of the noise.

    Returns
    -------
    recordings or Windows
        In the form that ``X`` has.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import add_noise
    >>> X = np.sin(np.arange(100_000.0))[np.newaxis]
    >>> noise = add_noise(X, laplace=0.1, random_state=0) - X
    >>> print(f"{noise.std() / X.std():.2f}")
    0.10
    """
    _check_levels(laplace, drift)
    noise = _Noise.create(laplace, drift, random_state)
    return in_form_of(X, as_window_array(X).apply(noise))


def _check_levels(laplace: float, drift: float) -> None:
    check_number(laplace, "laplace", allow_zero=True)
    check_number(drift, "drift", allow_zero=True)


@dataclass(frozen=True, eq=False)
class _Noise:
    """Noise that depends on a seed and the window's index, and not on the block."""

    laplace: float
    drift: float
    seed: int
    only: np.ndarray | None = None  # which windows get noise, if not all

    @classmethod
    def create(
        cls, laplace: float, drift: float, random_state: Seed | np.random.Generator
    ) -> "_Noise":
        seed = as_generator(random_state).integers(2**63)
        return cls(float(laplace), float(drift), int(seed))

    def __call__(self, block: Block) -> np.ndarray:
        rows = block.indices
        scales = np.sqrt(row_moments(block)[1])
        if self.only is not None:
            scales[~self.only[rows]] = 0
        data = np.array(block.data)
        levels = self.laplace, self.drift
        _perturb(data, rows, scales, np.uint64(self.seed), *levels, *_quantiles())
        return data


@cache
def _quantiles() -> tuple[np.ndarray, np.ndarray]:
    """Return 2**16 equally likely values of each distribution, with unit variance.

    Looking one up is many times faster than the logarithm that a draw would need.
    """
    probability = (np.arange(2**16) + 0.5) / 2**16
    laplace = np.sign(0.5 - probability) * np.log(1 - np.abs(2 * probability - 1))
    normal = ndtri(probability)
    return np.float32(laplace / laplace.std()), np.float32(normal / normal.std())  # type: ignore[return-value]


@kernel
def _random_bits(state: np.uint64, position: int) -> np.uint64:
    """Return the SplitMix64 sequence from ``state``, at any position."""
    z = state + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _perturb(
    data: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    seed: np.uint64,
    laplace: float,
    drift: float,
    laplace_values: np.ndarray,
    normal_values: np.ndarray,
) -> None:
    _, n_channels, length = data.shape
    words = np.empty(-(-length // 4) * (2 if drift else 1), np.uint64)
    draws = words.view(np.uint16)
    for window in range(len(data)):
        for channel in range(n_channels):
            x, scale = data[window, channel], scales[window, channel]
            if not scale:
                continue
            state = _random_bits(_random_bits(seed, rows[window]), channel)
            for i in range(len(words)):
                words[i] = _random_bits(state, i)
            if laplace:
                for i in range(length):
                    x[i] += scale * laplace * laplace_values[draws[i]]
            if drift:
                walk, steps = 0.0, draws[len(draws) // 2 :]
                for i in range(length):
                    walk += normal_values[steps[i]]
                    x[i] += scale * drift * walk
