"""Wavelets by name."""

from typing import Any

import pywt


def as_wavelet(wavelet: Any) -> pywt.Wavelet:
    """Return a discrete wavelet, given its name or itself."""
    if isinstance(wavelet, pywt.Wavelet):
        return wavelet
    try:
        return pywt.Wavelet(wavelet)
    except (TypeError, ValueError, AttributeError) as error:
        raise ValueError(
            f"wavelet={wavelet!r} is not a discrete wavelet. Choose one such as 'haar' "
            "or 'db4' from pywt.wavelist(kind='discrete')."
        ) from error
