"""The beam paper's signal steps beside SciPy and PyWavelets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pywt
import scipy.fft
from harness import SMALL, WRAPPER, Case, close
from scipy.ndimage import convolve1d
from scipy.optimize import curve_fit
from scipy.signal import find_peaks
from sklearn.preprocessing import FunctionTransformer

from sksignal import (
    DWTBands,
    GaussianDenoiser,
    InverseFFT,
    PeakGaussianFeatures,
    ServiceLifeEstimator,
)


def pywavelets_bands(X):
    bands = pywt.mra(X, "db4", 5, transform="dwt", mode="periodization")
    return np.stack(bands[::-1], axis=1)


def scipy_gaussians(X):
    def gaussian(f, height, center, spread):
        return height * np.exp(-(((f - center) / spread) ** 2))

    fits = []
    for spectrum in np.abs(scipy.fft.rfft(X)):
        bins = find_peaks(spectrum, distance=3)[0]
        bins = bins[np.argsort(spectrum[bins])[-14:]]
        bounds = [0, bins.min(), 1], [2 * spectrum.max(), bins.max(), np.ptp(bins)]
        start = spectrum.max(), bins.mean(), bins.std()
        fits.append(curve_fit(gaussian, bins, spectrum[bins], start, bounds=bounds)[0])
    return np.array(fits)


def against(name, step, X, alternative, function, target=2.0, agree=close):
    """Yield a case on all of ``X``, and one on a row beside a scikit-learn step."""
    step.fit(X)
    ours = getattr(step, "transform", None) or step.predict
    yield Case(
        f"{name}, {X.shape}",
        partial(ours, X),
        {alternative: partial(function, X)},
        target,
        agree,
    )
    theirs = FunctionTransformer(function, validate=True).fit(X).transform
    yield Case(
        f"{name}, one row",
        partial(ours, X[:1]),
        {alternative: partial(theirs, X[:1])},
        SMALL,
    )


def cases() -> Iterator[Case]:
    X = np.random.default_rng(0).normal(size=(4000, 1024))
    for radius in (1, 16):
        step = GaussianDenoiser(radius)
        smooth = partial(convolve1d, weights=step.fit(X).kernel_)
        yield from against(
            f"GaussianDenoiser({radius})", step, X, "scipy.ndimage", smooth
        )
    yield from against(
        "InverseFFT",
        InverseFFT(),
        np.abs(scipy.fft.rfft(X)),
        "scipy.fft",
        scipy.fft.irfft,
        WRAPPER,
    )
    yield from against(
        "DWTBands", DWTBands(level=5), X[:1000], "pywt.mra", pywavelets_bands
    )
    # On noise the two searches may settle in different minima, so only times compare.
    for step in (PeakGaussianFeatures(), ServiceLifeEstimator()):
        yield from against(
            type(step).__name__, step, X[:200], "curve_fit", scipy_gaussians, agree=None
        )
