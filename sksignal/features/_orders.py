"""Spectral levels at multiples of the shaft speed."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import clone

from sksignal.core import Block, FeatureTransformer, WindowArray
from sksignal.dsp import amplitude_spectrum, finite_log, order_levels, resample_by_angle
from sksignal.preprocessing import Envelope
from sksignal.utils import check_choice, check_count, check_number, check_orders


class OrderFeatures(FeatureTransformer):
    """Peaks and bands at multiples of the shaft speed, which are called orders.

    A fault's frequency moves with the speed, but its order does not. The speed is the
    recording's ``rpm`` condition. If that is a series, the signal is resampled by
    shaft angle, so that a run-up's lines stay sharp.

    A level is the amplitude of the sine that has the power of the peak or band. Where
    a window is too fast or too slow to show an order, it gives the noise floor.

    Parameters
    ----------
    orders : sequence of float or dict, default=(1, 2, 3)
        Where to look for peaks. A dict, as from :func:`bearing_orders`, names them.
    n_harmonics : int, default=1
        Also look at 2, 3, ... times each order, up to this multiple.
    tolerance : float, default=0.02
        Take the highest peak within this fraction of the order, to allow for slip and
        for an inexact speed.
    combine_harmonics : bool, default=False
        Give one level per order: the geometric mean over its harmonics, which must
        all show the same slip. A stray line at one of them then counts for little.
    bands : sequence of float, optional
        The ascending edges of bands, in orders. Their levels follow the peaks'.
    envelope : bool or Envelope, default=False
        Read the spectrum of the envelope, where bearing faults show. True stands for
        ``Envelope()``.
    relative : bool or "share", default=False
        Give each level over the noise floor, the median of the spectrum around it.
        Noise gives a little over 1, whatever the sensor's gain. ``"share"`` squares
        these ratios and divides them by their sum plus 1, the floor's own. That tells
        which line leads and not how high it is, so a small defect looks like a large.
    log : bool, default=False
        Return natural logarithms.
    rpm : float, optional
        The shaft speed, if none of the recordings has an ``rpm`` condition.
    sampling_rate : float, optional
        In Hz, for bare arrays.
    channels : sequence of int or str, optional
        The channels to use. By default, all.

    Attributes
    ----------
    orders_ : ndarray of shape (n_peaks,)
        The order of each peak.
    edges_ : ndarray
        The bands' edges.
    envelope_ : Envelope or None
        The fitted copy.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import OrderFeatures, Recording
    >>> rpm = np.linspace(600, 1800, 8000)
    >>> turns = np.cumsum(rpm) / 60 / 2000
    >>> x = 3 * np.sin(2 * np.pi * 2 * turns)
    >>> run_up = Recording(x, sampling_rate=2000, conditions={"rpm": rpm})
    >>> orders = OrderFeatures([1, 2])
    >>> orders.fit_transform([run_up]).round(1)
    array([[0., 3.]])
    >>> orders.get_feature_names_out().tolist()
    ['ch0_order_1', 'ch0_order_2']
    """

    min_cycles = 2  # in a window: a slower line merges with the mean

    def __init__(
        self,
        orders: Sequence[float] | Mapping[str, float] = (1, 2, 3),
        *,
        n_harmonics: int = 1,
        tolerance: float = 0.02,
        combine_harmonics: bool = False,
        bands: Sequence[float] | None = None,
        envelope: bool | Envelope = False,
        relative: bool | str = False,
        log: bool = False,
        rpm: float | None = None,
        sampling_rate: float | None = None,
        channels: Any = None,
    ) -> None:
        self.orders = orders
        self.n_harmonics = n_harmonics
        self.tolerance = tolerance
        self.combine_harmonics = combine_harmonics
        self.bands = bands
        self.envelope = envelope
        self.relative = relative
        self.log = log
        self.rpm = rpm
        self.sampling_rate = sampling_rate
        self.channels = channels

    def _fit(self, windows: WindowArray, y: Any) -> None:
        self._require_rate("orders")
        if check_number(self.tolerance, "tolerance", allow_zero=True) >= 0.5:
            raise ValueError(
                f"tolerance={self.tolerance} is a fraction of the order, and must be "
                "less than 0.5. For 2 %, pass 0.02."
            )
        if self.rpm is not None:
            check_number(self.rpm, "rpm")
        check_choice(self.relative, "relative", [False, True, "share"])
        named = check_orders(self.orders)
        n_harmonics = check_count(self.n_harmonics, "n_harmonics")
        multiples = range(1, 2 if self.combine_harmonics else n_harmonics + 1)
        self.orders_ = np.outer(list(named.values()), multiples).ravel().astype(float)
        self.edges_ = self._check_edges()
        self._names = [
            f"{name}_x{multiple}" if len(multiples) > 1 else name
            for name in named
            for multiple in multiples
        ]
        self._names += [f"{low:.4g}-{high:.4g}" for low, high in pairwise(self.edges_)]
        if not self._names:
            raise ValueError("There is nothing to measure. Give orders or bands.")
        self._check_visible(windows, named)
        self.envelope_ = self._fit_envelope(windows)

    def _fit_envelope(self, windows: WindowArray) -> Envelope | None:
        if isinstance(self.envelope, Envelope):
            return clone(self.envelope).fit(windows)
        if not isinstance(self.envelope, bool | np.bool_):
            raise ValueError(
                f"envelope must be a bool or an Envelope, not {self.envelope!r}. For a "
                "band, pass Envelope((low_hz, high_hz))."
            )
        return Envelope().fit(windows) if self.envelope else None

    def _check_edges(self) -> np.ndarray:
        if self.bands is None:
            return np.empty(0)
        edges = np.array(self.bands, dtype=float)
        is_ascending = edges.ndim == 1 and len(edges) > 1 and (np.diff(edges) > 0).all()
        if not is_ascending or edges[0] < 0 or edges[-1] == np.inf:
            raise ValueError(
                "bands must be two or more ascending edges in orders, such as "
                f"[0.5, 1.5, 2.5], not {self.bands!r}."
            )
        return edges

    def _check_visible(self, windows: WindowArray, orders: dict[str, float]) -> None:
        """Raise for an order that no training window can show."""
        turns = self._turns_per_sample(windows, slice(None))
        for order in [*orders.values(), *self.edges_[-2:-1]]:
            if order * turns.min() >= 0.5:
                raise ValueError(
                    f"Order {order:g} lies above the Nyquist frequency in every "
                    f"recording; the highest in reach is {0.5 / turns.min():.3g}. Ask "
                    "for lower orders, or check the rpm and the sampling rate."
                )
        revolutions = (turns * windows.lengths).max()
        for order in orders.values():
            if order * revolutions < self.min_cycles:
                raise ValueError(
                    f"Order {order:g} needs {self.min_cycles / order:.3g} revolutions, "
                    f"but the windows hold {revolutions:.3g} at most. Use longer "
                    "windows, or check the rpm and the sampling rate."
                )

    def _uses_condition(self, windows: WindowArray) -> bool:
        conditions = windows.conditions or []
        return self.rpm is None or any("rpm" in known for known in conditions)

    def _turns_per_sample(self, windows: WindowArray, rows: Any) -> np.ndarray:
        if self._uses_condition(windows):
            rpm = np.abs(windows.condition("rpm", rows))
        else:
            rpm = np.full(len(windows.recording[rows]), self.rpm)
        return rpm / 60 / self._require_rate("orders")

    def _feature_names(self) -> list[str]:
        scale = {False: "", True: "relative_", "share": "share_"}[self.relative]
        prefix = "log_" * self.log + scale + "envelope_" * bool(self.envelope_)
        return [f"{prefix}order_{name}" for name in self._names]

    def _table(self, X: Any, windows: WindowArray) -> np.ndarray:
        if self.envelope_ is not None:
            windows = self.envelope_.transform(windows)
        return super()._table(X, windows)

    def _compute(self, block: Block) -> np.ndarray:
        data = block.data - block.data.mean(axis=-1, keepdims=True)
        turns = self._turns_per_sample(block.windows, block.rows)
        if self._uses_condition(block.windows):
            rpm = block.condition_series("rpm")
            if rpm is not None:
                data = resample_by_angle(data, np.abs(rpm))
        levels = order_levels(
            amplitude_spectrum(data, window="hann"),
            turns * block.length,
            np.array(self.orders_),
            self.n_harmonics if self.combine_harmonics else 1,
            float(self.tolerance),
            np.array(self.edges_),
            bool(self.relative),
        )
        if self.relative == "share":
            levels = levels**2 / (1 + (levels**2).sum(axis=-1, keepdims=True))
        return finite_log(levels) if self.log else levels
