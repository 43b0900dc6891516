"""From signal to signal."""

from sksignal.preprocessing._dwt_bands import DWTBands
from sksignal.preprocessing._envelope import Envelope
from sksignal.preprocessing._filters import BandFilter, Integrator
from sksignal.preprocessing._gaussian_denoiser import GaussianDenoiser
from sksignal.preprocessing._inverse_fft import InverseFFT
from sksignal.preprocessing._resampler import Resampler
from sksignal.preprocessing._scaler import SignalScaler
from sksignal.preprocessing._wavelet_levels import check_wavelet_length, wavelet_level

__all__ = [
    "BandFilter",
    "DWTBands",
    "Envelope",
    "GaussianDenoiser",
    "Integrator",
    "InverseFFT",
    "Resampler",
    "SignalScaler",
    "check_wavelet_length",
    "wavelet_level",
]
