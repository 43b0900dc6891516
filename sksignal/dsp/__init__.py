"""Signal processing as plain functions on arrays, for steps and plots alike."""

from sksignal.dsp._filter_bank import Extension, extension, split
from sksignal.dsp._spectrum import amplitude_spectrum, finite_log, rounding_floor, taper
from sksignal.dsp._wavelets import as_wavelet

__all__ = [
    "Extension",
    "amplitude_spectrum",
    "as_wavelet",
    "extension",
    "finite_log",
    "rounding_floor",
    "split",
    "taper",
]
