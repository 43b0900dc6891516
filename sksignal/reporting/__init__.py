"""The audit, the plots and the report."""

from sksignal.reporting._audit import audit
from sksignal.reporting._spectrum_display import SpectrumDisplay

__all__ = ["SpectrumDisplay", "audit"]
