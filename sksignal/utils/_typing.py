"""The types of the arguments that many estimators share."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

#: ``X``: an array with a row per recording, a list of recordings, or their windows.
SignalsLike: TypeAlias = ArrayLike | Sequence[ArrayLike]
#: ``y``: a label per recording, or an array per recording with a label per sample.
LabelsLike: TypeAlias = ArrayLike | Sequence[ArrayLike]
#: ``random_state``.
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
#: ``channels``: one or several indices or names, or None for all.
Channels: TypeAlias = int | str | Sequence[int | str] | None
