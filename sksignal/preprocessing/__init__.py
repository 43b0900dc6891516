"""From signal to signal."""

from sksignal.preprocessing._dwt_bands import DWTBands
from sksignal.preprocessing._envelope import Envelope
from sksignal.preprocessing._gaussian_denoiser import GaussianDenoiser
from sksignal.preprocessing._inverse_fft import InverseFFT
from sksignal.preprocessing._scaler import SignalScaler

__all__ = [
    "DWTBands",
    "Envelope",
    "GaussianDenoiser",
    "InverseFFT",
    "SignalScaler",
]
