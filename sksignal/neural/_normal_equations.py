"""The gradient and Gauss-Newton matrix of a network with one hidden layer.

With inputs ``x``, hidden values ``h``, their slopes ``s`` and output weights ``V``,
output ``k`` moves with input weight ``(j, i)`` by ``V[k, j] * s[j] * x[i]``. So every
entry of ``J.T @ C @ J``, where ``C`` is the loss's curvature in the outputs, is a sum
over rows of a factor of two units times a factor of their two inputs. One matrix
product gives all such sums, each symmetric pair is needed once, and no ``J`` is formed.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from sksignal.core import kernel
from sksignal.neural._shallow import activate, loss_and_errors, slope


def hidden_values(inputs: np.ndarray, layer: np.ndarray, low: float) -> np.ndarray:
    """Return the hidden layer of ``(inputs + 1, rows)``, with a last row of ones."""
    hidden = np.ones((len(layer) + 1, inputs.shape[1]))
    activate(np.matmul(layer, inputs, out=hidden[:-1]).ravel(), low)
    return hidden


def normal_equations(
    blocks: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]],
    input_layer: np.ndarray,
    output_layer: np.ndarray,
    low: float,
    squared: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Gauss-Newton matrix and the gradient, summed over blocks of rows.

    A block is ``(inputs, labels, weights)``. Only the upper triangle is filled in.
    """
    n_hidden, n_inputs = input_layer.shape
    n_classes = len(output_layer)
    V = output_layer[:, :-1]
    input_gradient = np.zeros_like(input_layer)
    output_gradient = np.zeros_like(output_layer)
    input_sums = np.zeros((_n_pairs(n_hidden), _n_pairs(n_inputs)))
    output_sums = np.zeros((_n_pairs(n_classes), _n_pairs(n_hidden + 1)))
    cross_sums = np.zeros((n_hidden * n_classes, n_inputs * (n_hidden + 1)))
    for inputs, labels, weights in blocks:
        hidden = hidden_values(inputs, input_layer, low)
        slopes = slope(hidden[:-1], low)
        outputs = output_layer @ hidden
        _, errors = loss_and_errors(outputs, labels, weights, squared)
        input_gradient += (V.T @ errors * slopes) @ inputs.T
        output_gradient += errors @ hidden.T

        # The matrix only steers the step, so single precision will do, at twice the
        # speed. The gradient, which decides where the steps end, stays double.
        x, h, s, Vt, C = (
            factor.astype(np.float32)
            for factor in (
                inputs,
                hidden,
                slopes,
                V.T,
                _curvature(outputs, squared) * weights,
            )
        )
        unit_class = (Vt @ C.reshape(n_classes, -1)).reshape(n_hidden, n_classes, -1)
        unit_class *= s[:, None]
        unit_unit = Vt @ unit_class
        unit_unit *= s
        input_hidden = (x[:, None] * h).reshape(-1, len(labels))
        input_sums += unit_unit[_pairs(n_hidden)] @ _pair_products(x).T
        output_sums += C[_pairs(n_classes)] @ _pair_products(h).T
        cross_sums += unit_class.reshape(-1, len(labels)) @ input_hidden.T

    split = input_layer.size
    matrix = np.zeros((split + output_layer.size,) * 2)
    _unpack(input_sums, n_hidden, n_inputs, matrix, 0)
    _unpack(output_sums, n_classes, n_hidden + 1, matrix, split)
    cross = cross_sums.reshape(n_hidden, n_classes, n_inputs, -1).swapaxes(1, 2)
    matrix[:split, split:] = cross.reshape(split, -1)
    return matrix, np.concatenate([input_gradient.ravel(), output_gradient.ravel()])


def _curvature(outputs: np.ndarray, squared: bool) -> np.ndarray:
    """Return the loss's second derivatives, as (classes, classes, rows or 1)."""
    identity = np.eye(len(outputs))[:, :, None]
    if squared:
        return identity
    p = softmax(outputs, axis=0)
    return p[:, None] * (identity - p)


_pairs = lru_cache(np.triu_indices)


def _n_pairs(n: int) -> int:
    return n * (n + 1) // 2


@kernel
def _pair_products(values: np.ndarray) -> np.ndarray:
    """Return ``values[a] * values[b]`` for every ``a <= b``."""
    n, n_rows = values.shape
    products = np.empty((n * (n + 1) // 2, n_rows), values.dtype)
    pair = 0
    for a in range(n):
        for b in range(a, n):
            for row in range(n_rows):
                products[pair, row] = values[a, row] * values[b, row]
            pair += 1
    return products


@kernel
def _unpack(
    sums: np.ndarray, n_units: int, n_inputs: int, matrix: np.ndarray, offset: int
) -> None:
    """Spread sums by pairs of units and of inputs over a layer's part of the matrix."""
    unit_pair = 0
    for j in range(n_units):
        for k in range(j, n_units):
            part = matrix[offset + j * n_inputs :, offset + k * n_inputs :]
            pair = 0
            for a in range(n_inputs):
                for b in range(a, n_inputs):
                    part[a, b] = part[b, a] = sums[unit_pair, pair]
                    pair += 1
            unit_pair += 1
