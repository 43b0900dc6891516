"""Signal processing as plain functions on arrays, for steps and plots alike."""

from sksignal.dsp._angle import resample_by_angle
from sksignal.dsp._envelope import BANDS, chance_kurtosis, envelope, kurtogram
from sksignal.dsp._filter_bank import Extension, extension, split
from sksignal.dsp._order_levels import order_levels
from sksignal.dsp._quality import OVERLOAD, Quality, channel_quality
from sksignal.dsp._spectrum import amplitude_spectrum, finite_log, rounding_floor, taper
from sksignal.dsp._wavelets import as_wavelet

__all__ = [
    "BANDS",
    "OVERLOAD",
    "Extension",
    "Quality",
    "amplitude_spectrum",
    "as_wavelet",
    "chance_kurtosis",
    "channel_quality",
    "envelope",
    "extension",
    "finite_log",
    "kurtogram",
    "order_levels",
    "resample_by_angle",
    "rounding_floor",
    "split",
    "taper",
]
