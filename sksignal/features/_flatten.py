"""Samples as columns."""

import numpy as np

from sksignal.core import Block, FeatureTransformer, WindowArray
from sksignal.utils import Channels, LabelsLike


class Flatten(FeatureTransformer):
    """Lay the samples of each window side by side, channel after channel.

    This hands raw windows to an estimator that takes a table. All signals must have
    the length seen at fit.

    Parameters
    ----------
    channels : sequence of int or str, optional
        The channels to use. By default, all.

    Attributes
    ----------
    length_ : int

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import Flatten
    >>> Flatten().fit_transform(np.arange(6).reshape(1, 2, 3))
    array([[0., 1., 2., 3., 4., 5.]])
    """

    def __init__(self, *, channels: Channels = None) -> None:
        self.channels = channels

    def _fit(self, windows: WindowArray, y: LabelsLike | None) -> None:
        self.length_ = windows.shape[2]

    def _check_windows(self, windows: WindowArray) -> None:
        if windows.shape[2] != self.length_:
            raise ValueError(
                f"The signals have {windows.shape[2]} samples, but Flatten was fitted "
                f"on {self.length_}. Put a SlidingWindow before it."
            )

    def _feature_names(self) -> list[str]:
        return [f"t{i}" for i in range(self.length_)]

    def _compute(self, block: Block) -> np.ndarray:
        return block.data
