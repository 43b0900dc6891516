"""Small DataFrames of one layout, without the cost of building each from nothing."""

from typing import Any

import numpy as np
import pandas as pd

from sksignal.diagnosis._verdicts import as_frame

MAX_ROWS = 16  # past this, building a frame costs little beside computing its rows


class StreamTable:
    """Fills the arrays behind a frame of its own, and hands out copies of that.

    pandas takes longer to build a frame than most models take to answer for a window.
    """

    def __init__(self) -> None:
        self._forms: dict[tuple, tuple[pd.DataFrame, list[np.ndarray]]] = {}

    def __call__(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        n_rows = len(columns["start"])
        if n_rows > MAX_ROWS:
            return as_frame(columns)
        layout = n_rows, *[values.dtype for values in columns.values()]
        if layout not in self._forms:
            frame = as_frame(columns).copy()
            arrays = [frame[name].to_numpy() for name in columns]
            for array in arrays:
                array.flags.writeable = True
            self._forms[layout] = frame, arrays
        frame, arrays = self._forms[layout]
        for array, values in zip(arrays, columns.values(), strict=True):
            array[:] = values
        return frame.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return StreamTable, ()  # copies of a frame and its arrays would share nothing
