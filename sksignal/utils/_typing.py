"""The types of the arguments that many estimators share."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np


class HasRows(Protocol):
    """A list, an array, a pandas object, ``Windows`` or a ``WindowArray``."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def __getitem__(self, index: Any, /) -> Any: ...


#: ``X``: an array with a row per recording, a list of recordings, or their windows.
SignalsLike: TypeAlias = HasRows
#: ``y``: a label per recording, or an array per recording with a label per sample.
LabelsLike: TypeAlias = HasRows
#: ``random_state``.
Seed: TypeAlias = int | np.random.RandomState | None
#: ``channels``: one or several indices or names, or None for all.
Channels: TypeAlias = int | str | Sequence[int | str] | None
