"""From windows in any unit to the inputs of a network."""

import numpy as np

from sksignal.core import Block, WindowArray, channel_moments, row_moments

# This many windows pin a median down, and keep the cost of finding it flat.
SAMPLE_WINDOWS = 4096
# Differences this far below a channel's own size are taken for rounding error.
RESOLUTION = 1e-4


def fit_scaling(windows: WindowArray, *, per_window: bool) -> dict[str, np.ndarray]:
    """Return the constants that :func:`network_inputs` needs."""
    windows = windows.take(slice(None, None, -(-len(windows) // SAMPLE_WINDOWS)))
    mean, variance = channel_moments(windows)
    std = np.sqrt(np.where(variance > 0, variance, 1))
    if not per_window:
        return {"mean": mean, "std": std}

    means, variances = map(
        np.concatenate, zip(*windows.map_blocks(row_moments), strict=True)
    )
    typical = np.sqrt(np.median(variances, axis=0))
    typical = np.where(typical > 0, typical, std)
    levels = _levels(means, np.sqrt(variances) + RESOLUTION * typical)
    low, median, high = np.percentile(levels, [25, 50, 75], axis=0)
    # The floors serve where most windows share one level, or all do.
    floor = RESOLUTION * np.concatenate([typical, np.ones_like(typical)])
    spread = np.max([(high - low) / 2, levels.std(axis=0) / 50, floor], axis=0)
    return {"least_std": RESOLUTION * typical, "median": median, "spread": spread}


def network_inputs(
    block: Block, scaling: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return the arguments of a network's ``forward``, in single precision.

    A window that is standardised by itself shows its shape however faint it is. Its
    ``levels`` keep what that removes, compressed so that a violent window does not
    drown the differences between quiet ones.
    """
    inputs = {}
    if "median" in scaling:
        mean, variance = row_moments(block)
        std = np.sqrt(variance) + scaling["least_std"]
        levels = (_levels(mean, std) - scaling["median"]) / scaling["spread"]
        inputs["levels"] = np.arcsinh(levels).astype(np.float32)
    else:
        mean, std = scaling["mean"], scaling["std"]
    centred = block.data - mean[..., np.newaxis].astype(block.data.dtype)
    inputs["samples"] = np.empty(centred.shape, np.float32)
    np.multiply(centred, 1 / std[..., np.newaxis], out=inputs["samples"])
    return inputs


def _levels(mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    return np.hstack([mean, np.log(std)])
