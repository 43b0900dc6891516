"""SignalClassifier and its steps beside aeon and hand-written NumPy and SciPy."""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.fft
from accuracy_diagnosis import our_proba
from aeon.transformations.collection.convolution_based import MiniRocket
from aeon.transformations.collection.interval_based import QUANTTransformer
from harness import SMALL, WRAPPER, Case, close
from peer_classifiers import peer_proba
from real_data import FAULT_ORDERS, TASKS, load_task
from scipy.signal import get_window, hilbert
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import FunctionTransformer

from sksignal import (
    ConditionNormalizer,
    ConvolutionFeatures,
    CrossChannelFeatures,
    Envelope,
    FFTBandMean,
    IntervalFeatures,
    OrderFeatures,
    Recording,
    SpectralShapeFeatures,
    WaveformFeatures,
)

RATE = 12_000
ORDERS = FAULT_ORDERS["cwru"]


def scipy_envelope(X):
    return np.abs(hilbert(X - X.mean(axis=-1, keepdims=True)))


def numpy_orders(X, rpm=1800):
    """The power of three bins around the highest within 2 % of each order."""
    taper = get_window("hann", X.shape[-1])
    spectra = scipy.fft.rfft((X - X.mean(axis=-1, keepdims=True)) * taper)
    power = (2 * np.abs(spectra) / taper.sum()) ** 2
    sums = power[..., :-2] + power[..., 1:-1] + power[..., 2:]
    lines = np.outer(list(ORDERS.values()), [1, 2, 3]) * rpm / 60 / RATE * len(taper)
    spans = np.rint(np.outer(lines, [0.98, 1.02])).astype(int)
    peaks = [sums[..., low - 1 : high].max(axis=-1) for low, high in spans]
    return np.sqrt(np.stack(peaks, axis=-1) / 1.5)


def numpy_waveform(X):
    def spectrum(x):
        return 4 * np.abs(scipy.fft.rfft(x * get_window("hann", n))) / n

    n, mean, std = X.shape[-1], X.mean(axis=-1), X.std(axis=-1)
    z = (X - mean[:, None]) / std[:, None]
    squares, sizes = z * z, np.abs(z)
    ratios = [
        (squares * squares).mean(axis=-1),
        z.max(axis=-1),
        -z.min(axis=-1),
        sizes.mean(axis=-1),
        np.sqrt((np.diff(z) ** 2).mean(axis=-1)),
        np.exp(np.log(spectrum(z) * n**0.5 / 2).mean(axis=-1)),
        spectrum(sizes - sizes.mean(axis=-1, keepdims=True)).max(axis=-1),
    ]
    skewness = (squares * z).mean(axis=-1)
    return np.column_stack([mean, np.log(std), skewness, *np.log(ratios)])


def numpy_spectral_shape(X):
    n, z = X.shape[-1], (X - X.mean(axis=-1, keepdims=True)) / X.std(-1, keepdims=True)
    power = np.abs(scipy.fft.rfft(z * get_window("hann", n))) ** 2
    edges = (np.linspace(1, (n / 2) ** 0.5, 33)[1:-1] ** 2).astype(int)
    bands = np.split(power, edges, axis=-1)
    floor = np.transpose([np.log(band).mean(axis=-1) for band in bands])
    means = np.transpose([band.mean(axis=-1) for band in bands])
    columns = [floor - floor.mean(axis=-1, keepdims=True), np.log(means) - floor]
    spectra = scipy.fft.rfft(z)[:, 1:]
    for n_bands in 4, 16:
        sizes = np.abs(scipy.fft.ifft(spectra.reshape(len(X), n_bands, -1)))
        squares = sizes * sizes
        mean = squares.mean(axis=-1)
        ratios = (squares * squares).mean(axis=-1) / mean**2, sizes.mean(-1) / mean**0.5
        columns += map(np.log, ratios)
    return np.hstack(columns)


def numpy_cross_channel(X):
    i, j = np.triu_indices(X.shape[1], 1)
    columns = [X.mean(axis=-1), np.log((X[:, i] - X[:, j]).std(axis=-1))]
    for values in X, np.diff(X):
        std = values.std(axis=-1, keepdims=True)
        z = (values - values.mean(axis=-1, keepdims=True)) / std
        columns += [np.log(std[..., 0]), (z @ z.mT)[:, i, j] / z.shape[-1]]
    return np.hstack(columns)


def numpy_detrended_bands(X, rpm):
    spectra = np.abs(scipy.fft.rfft(X))[:, 1:]
    bands = np.log(spectra.reshape(len(X), 32, -1).mean(axis=-1))
    powers = np.vander(np.log(rpm), 4)
    return bands - LinearRegression().fit(powers, bands).predict(powers)


def against(step, X, alternative, function, target=2.0, agree=None):
    """Yield a case on all of ``X``, and one on a row beside a scikit-learn step."""
    name, ours = type(step).__name__, step.fit(X).transform
    theirs = {alternative: partial(function, X)}
    yield Case(f"{name}, {X.shape}", partial(ours, X), theirs, target, agree)
    if X.ndim == 2:
        function = FunctionTransformer(function, validate=True).fit(X).transform
    theirs = {alternative: partial(function, X[:1])}
    yield Case(f"{name}, one row", partial(ours, X[:1]), theirs, SMALL)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 8192))
    yield from against(Envelope(None), X, "scipy.signal", scipy_envelope, agree=close)
    orders = OrderFeatures(ORDERS, n_harmonics=3, rpm=1800, sampling_rate=RATE)
    yield from against(orders, X, "NumPy", numpy_orders)
    yield from against(WaveformFeatures(), X, "NumPy", numpy_waveform)
    yield from against(SpectralShapeFeatures(), X, "NumPy", numpy_spectral_shape)

    rpm = rng.uniform(600, 1800, len(X))
    runs = [Recording(x, conditions={"rpm": r}) for x, r in zip(X, rpm, strict=True)]
    normalizer = ConditionNormalizer(FFTBandMean(log=True))
    for n, target in (len(X), WRAPPER), (16, SMALL):
        yield Case(
            f"ConditionNormalizer of 32 bands, fit, {X[:n].shape}",
            partial(normalizer.fit_transform, runs[:n]),
            {"NumPy": partial(numpy_detrended_bands, X[:n], rpm[:n])},
            target,
        )

    cycles = rng.normal(size=(500, 4, 512))
    yield from against(CrossChannelFeatures(), cycles, "NumPy", numpy_cross_channel)
    quant = QUANTTransformer().fit(cycles).transform
    yield from against(IntervalFeatures(), cycles, "aeon's QUANT", quant)
    rocket = MiniRocket(random_state=0).fit(cycles).transform
    shapes = ConvolutionFeatures(random_state=0)
    yield from against(shapes, cycles, "aeon's MiniRocket", rocket)

    if "SKSIGNAL_DATA" in os.environ:
        for task in map(load_task, TASKS):
            is_train = task.folds != 0
            yield Case(
                f"SignalClassifier, fit and predict, {task.name}",
                partial(our_proba, task, is_train, 0),
                {
                    "aeon's MiniRocket": partial(
                        peer_proba, "MiniRocket", task, is_train
                    )
                },
                2 if task.window >= 1000 else SMALL,
            )
