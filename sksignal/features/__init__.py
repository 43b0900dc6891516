"""From signal to table."""

from sksignal.features._bearing_orders import bearing_orders
from sksignal.features._condition_normalizer import ConditionNormalizer
from sksignal.features._convolution import ConvolutionFeatures
from sksignal.features._cross_channel import CrossChannelFeatures
from sksignal.features._dwt import DWTFeatures
from sksignal.features._fft_bands import FFTBandMean
from sksignal.features._flatten import Flatten
from sksignal.features._intervals import IntervalFeatures
from sksignal.features._orders import OrderFeatures
from sksignal.features._peak_gaussian import PeakGaussianFeatures
from sksignal.features._prediction_errors import PredictionErrorFeatures
from sksignal.features._recorded_orders import (
    orders_by_name,
    recorded_orders,
    shared_order_names,
)
from sksignal.features._spectral_shape import SpectralShapeFeatures
from sksignal.features._time_stats import TimeStatsFeatures
from sksignal.features._velocity import VelocityRMS, iso_zone
from sksignal.features._waveform import WaveformFeatures

__all__ = [
    "ConditionNormalizer",
    "ConvolutionFeatures",
    "CrossChannelFeatures",
    "DWTFeatures",
    "FFTBandMean",
    "Flatten",
    "IntervalFeatures",
    "OrderFeatures",
    "PeakGaussianFeatures",
    "PredictionErrorFeatures",
    "SpectralShapeFeatures",
    "TimeStatsFeatures",
    "VelocityRMS",
    "WaveformFeatures",
    "bearing_orders",
    "iso_zone",
    "orders_by_name",
    "recorded_orders",
    "shared_order_names",
]
