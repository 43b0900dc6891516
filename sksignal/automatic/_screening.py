"""The few columns of a wide table that set the classes apart."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class BestColumns(TransformerMixin, BaseEstimator):
    """Like ``SelectKBest``, but silent on constant columns and on narrow tables."""

    def __init__(self, n_columns: int) -> None:
        self.n_columns = n_columns

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        ranks = np.argsort(-separation(X, y), kind="stable")
        self.columns_ = np.sort(ranks[: self.n_columns])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.columns_]


def separation(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the share of each column's variance that lies between the classes.

    It ranks columns as the F statistic does, and is 0 for a constant one.
    """
    centred = table - table.mean(axis=0)
    members = (np.unique(codes)[:, np.newaxis] == codes).astype(table.dtype)
    between = ((members @ centred) ** 2 / members.sum(1, keepdims=True)).sum(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    return between / np.where(total > 0, total, 1)
