"""Statistics of the bands of a discrete wavelet transform."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sksignal.core import (
    Block,
    FeatureTransformer,
    WindowArray,
    as_wavelet,
    check_choices,
    check_wavelet_length,
    finite_log,
    kernel,
    rounding_floor,
    wavelet_level,
)
from sksignal.features._filter_bank import decompose

LEVELS = ("energy", "relative_energy", "rms", "std")
STATISTICS = (*LEVELS, "entropy", "kurtosis")


class DWTFeatures(FeatureTransformer):
    """Statistics of each band of a discrete wavelet transform.

    For each channel the columns hold the approximation, then the details from coarse
    to fine, with the statistics of a band side by side.

    Parameters
    ----------
    wavelet : str or pywt.Wavelet, default="db4"
        Any discrete wavelet of PyWavelets.
    level : int, optional
        Number of detail bands. By default, the most that the shortest signal at fit
        allows.
    statistics : sequence of str, default=("energy",)
        Any of ``"energy"`` (sum of squared coefficients), ``"relative_energy"`` (share
        of all bands' energy, the approximation's included), ``"rms"``, ``"std"``,
        ``"entropy"`` (Shannon's, in nats, of the coefficients' shares of the energy)
        and ``"kurtosis"`` (3 if Gaussian).
    approximation : bool, default=True
        Whether to include the approximation band.
    mode : str, default="periodization"
        How PyWavelets extends the ends. With the default, an orthogonal wavelet
        conserves energy as long as every level halves an even length.
    log : bool, default=False
        Return the natural logarithm of the energies, ``rms`` and ``std``.
    channels : sequence of int or str, optional
        The channels to use. By default, all.

    Attributes
    ----------
    level_ : int

    Examples
    --------
    >>> from sksignal import DWTFeatures
    >>> dwt = DWTFeatures("haar", level=2)
    >>> dwt.fit_transform([[1.0, -1.0, 1.0, -1.0]]).round(6)
    array([[0., 0., 4.]])
    >>> dwt.get_feature_names_out().tolist()
    ['ch0_a2_energy', 'ch0_d2_energy', 'ch0_d1_energy']
    """

    def __init__(
        self,
        wavelet: Any = "db4",
        level: int | None = None,
        *,
        statistics: Sequence[str] = ("energy",),
        approximation: bool = True,
        mode: str = "periodization",
        log: bool = False,
        channels: Any = None,
    ) -> None:
        self.wavelet = wavelet
        self.level = level
        self.statistics = statistics
        self.approximation = approximation
        self.mode = mode
        self.log = log
        self.channels = channels

    def _fit(self, windows: WindowArray, y: Any) -> None:
        self.statistics_ = check_choices(self.statistics, "statistics", STATISTICS)
        self.level_ = wavelet_level(windows, self.wavelet, self.level, self.mode)

    def _check_windows(self, windows: WindowArray) -> None:
        check_wavelet_length(windows, self.wavelet, self.level_)

    def _follows_length(self) -> bool:
        return not {"energy", "entropy"}.isdisjoint(self.statistics_)

    def _feature_names(self) -> list[str]:
        bands = [f"a{self.level_}"] if self.approximation else []
        bands += [f"d{level}" for level in range(self.level_, 0, -1)]
        return [
            f"{band}_log_{name}" if self.log and name in LEVELS else f"{band}_{name}"
            for band in bands
            for name in self.statistics_
        ]

    def _compute(self, block: Block) -> np.ndarray:
        rows = block.data.reshape(-1, block.length)
        bands = decompose(rows, as_wavelet(self.wavelet), self.level_, self.mode)
        wants_shape = not {"std", "kurtosis"}.isdisjoint(self.statistics_)
        wants_entropy = "entropy" in self.statistics_
        table = np.empty((len(STATISTICS), len(rows), len(bands)))
        for index, band in enumerate(bands):
            _summarise(band, wants_shape, wants_entropy, table[:, :, index])
        table[:, table[2] <= rounding_floor(rows)] = 0
        total = table[0].sum(axis=1, keepdims=True)
        table[1] = table[0] / np.where(total > 0, total, 1)

        table = table[:, :, 0 if self.approximation else 1 :]
        columns = [table[STATISTICS.index(name)] for name in self.statistics_]
        for index, name in enumerate(self.statistics_):
            if self.log and name in LEVELS:
                columns[index] = finite_log(columns[index])
        return np.stack(columns, axis=-1)


@kernel(fastmath={"reassoc", "contract"})
def _summarise(
    band: np.ndarray, wants_shape: bool, wants_entropy: bool, table: np.ndarray
) -> None:
    """Fill in ``STATISTICS`` by row, but for relative energy and what is not wanted."""
    n = band.shape[1]
    for row in range(len(band)):
        c = band[row]
        first, energy, total = np.float64(c[0]), 0.0, 0.0
        for i in range(n):
            energy += np.float64(c[i]) ** 2
        table[0, row], table[2, row] = energy, np.sqrt(energy / n)
        if wants_shape:
            varies, m2, m4 = False, 0.0, 0.0
            for i in range(n):
                total += c[i]
                varies |= c[i] != first
            mean = total / n if varies else first
            for i in range(n):
                square = (c[i] - mean) ** 2
                m2 += square
                m4 += square * square
            table[3, row] = np.sqrt(m2 / n)
            table[5, row] = n * m4 / m2**2 if m2**2 > 0 else 0.0
        if wants_entropy:
            entropy = 0.0
            for i in range(n):
                share = np.float64(c[i]) ** 2 / energy
                entropy -= share * np.log(share) if share > 0 else 0.0
            table[4, row] = entropy
