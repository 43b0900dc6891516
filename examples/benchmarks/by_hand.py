"""The features as a careful user would write them in NumPy and PyWavelets."""

import numpy as np
import pandas as pd
import pywt
from numpy.lib.stride_tricks import sliding_window_view


def windows_of(x, length, step):
    """Return a (channels, time) recording as a (windows, channels, length) view."""
    return sliding_window_view(x, length, axis=-1)[:, ::step].swapaxes(0, 1)


def _with_ratios(mean, rms, root, size, m3, m4, high, low, variance):
    ratios = rms / size, high / rms, high / size, high / root, m3 / rms**3, m4 / rms**4
    columns = mean, rms, root, size, m3, m4, high, low, high - low, variance, *ratios
    return np.stack(columns, axis=-1).reshape(len(mean), -1)


def statistics(x):
    """T1 to T16 along the last axis, with no power computed twice."""
    x = x if x.dtype.kind == "f" else x.astype(float)
    n = x.shape[-1]
    mean, size = x.mean(-1), np.abs(x)
    centred = x - mean[..., None]
    square = centred * centred
    m2 = square.mean(-1)
    return _with_ratios(
        mean,
        np.sqrt(m2 + mean**2),
        np.sqrt(size).mean(-1) ** 2,
        size.mean(-1),
        np.vecdot(square, centred) / n,
        np.vecdot(square, square) / n,
        x.max(-1),
        x.min(-1),
        m2 * n / (n - 1),
    )


def blocked(function, windows, samples=2**15):
    """Apply a function to as many windows at a time as stay in cache."""
    size = max(samples // windows[0].size, 1)
    return np.vstack(
        [function(windows[i : i + size]) for i in range(0, len(windows), size)]
    )


def over_segments(function, X):
    """Average a function over segments as long as the shortest recording."""
    lengths = np.array([x.shape[1] for x in X])
    length = lengths.min()
    counts = -(-lengths // length)
    first = np.cumsum(counts) - counts
    owner = np.repeat(np.arange(len(X)), counts)
    place = np.arange(len(owner)) - first[owner]
    shifts = place * (lengths - length)[owner] // np.maximum(counts - 1, 1)[owner]
    starts = (np.cumsum(lengths) - lengths)[owner] + shifts
    every = windows_of(np.hstack(X), length, 1)
    table = blocked(lambda rows: function(every[rows]), starts, 2**15 // length)
    return np.add.reduceat(table, first) / counts[:, None]


def ragged_statistics(X):
    """T1 to T16 of whole recordings, but the extremes over segments."""
    lengths = np.array([x.shape[1] for x in X])
    order = np.argsort(lengths, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1)
    table = np.vstack([statistics(np.array([X[i] for i in rows])) for rows in groups])
    table = table[np.argsort(order)]

    def extremes(x):
        size, high, low = np.abs(x), x.max(-1), x.min(-1)
        rms = np.sqrt(np.vecdot(x, x) / x.shape[-1])
        levels = rms, size.mean(-1), np.sqrt(size).mean(-1) ** 2
        return np.hstack([high, low, high - low, *(high / level for level in levels)])

    table[:, [6, 7, 8, 11, 12, 13]] = over_segments(extremes, X)
    return table


def rolling_statistics(x, n):
    """T1 to T16 at step 1, from pandas."""
    series = pd.Series(x)
    window = series.rolling(n)
    mean, variance = window.mean(), window.var()
    m2 = variance * (n - 1) / n
    skewness = window.skew() * (n - 2) / np.sqrt(n * (n - 1))
    kurtosis = (window.kurt() * (n - 2) * (n - 3) / (n - 1) - 6) / (n + 1) + 3
    columns = (
        mean,
        np.sqrt(m2 + mean**2),
        np.sqrt(series.abs()).rolling(n).mean() ** 2,
        series.abs().rolling(n).mean(),
        skewness * m2**1.5,
        kurtosis * m2**2,
        window.max(),
        window.min(),
        variance,
    )
    return _with_ratios(*(column.to_numpy()[n - 1 :] for column in columns))


def band_means(x, n_bands=32):
    n = x.shape[-1]
    amplitudes = np.abs(np.fft.rfft(x))
    amplitudes[..., [0, -1] if n % 2 == 0 else 0] /= 2
    bins = np.ceil(np.arange(n_bands) * n / (2 * n_bands)).astype(int)
    widths = np.diff(bins, append=n // 2 + 1)
    means = np.add.reduceat(amplitudes, bins, axis=-1) * (2 / n / widths)
    return means.reshape(len(x), -1)


def wavelet_energies(x, level=5):
    bands = pywt.wavedec(x, "db4", "periodization", level)
    return np.stack([np.vecdot(c, c) for c in bands], axis=-1).reshape(len(x), -1)


def with_laplace_noise(x, rng, level=0.05):
    scale = level * x.std(-1, keepdims=True) / np.sqrt(2)
    return x + scale * rng.laplace(size=x.shape)


def standardised(x, axis):
    return (x - x.mean(axis, keepdims=True)) / x.std(axis, keepdims=True)
