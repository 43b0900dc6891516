"""The audit, the plots and the report."""

from sksignal.reporting._audit import audit
from sksignal.reporting._spectrum_display import SpectrumDisplay
from sksignal.reporting._trend_display import TrendDisplay
from sksignal.reporting._write_report import write_report

__all__ = ["SpectrumDisplay", "TrendDisplay", "audit", "write_report"]
