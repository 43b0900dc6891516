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
