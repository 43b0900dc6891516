"""From signal to table."""

from sksignal.features._dwt import DWTFeatures
from sksignal.features._fft_bands import FFTBandMean
from sksignal.features._flatten import Flatten
from sksignal.features._peak_gaussian import PeakGaussianFeatures
from sksignal.features._time_stats import TimeStatsFeatures

__all__ = [
    "DWTFeatures",
    "FFTBandMean",
    "Flatten",
    "PeakGaussianFeatures",
    "TimeStatsFeatures",
]
