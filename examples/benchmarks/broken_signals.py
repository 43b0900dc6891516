"""Ways in which a measurement breaks, each applied to one channel of a real one."""

import numpy as np


def _dropout(x, rate, rng):
    return np.where(np.abs(np.arange(len(x)) / len(x) - 0.3) < 0.05, 0, x)


def _clipped(x, rate, rng):
    return np.clip(x, *np.quantile(x, [0.05, 0.95]))


def _hum(x, rate, rng):
    phase = 2 * np.pi * 50.03 * np.arange(len(x)) / rate + rng.uniform(0, 2 * np.pi)
    waves = np.sin(phase) + 0.2 * np.sin(3 * phase) * (rate > 300)
    return x.std() * (waves + 0.05 * rng.normal(size=len(x)))


def _gap(x, rate, rng):
    return np.where(np.arange(len(x)) == len(x) // 3, np.nan, x)


def _noise(x, rate, rng):
    """One step of noise from a 16-bit converter with a range of 10 either way."""
    return np.round(rng.normal(size=len(x))) * 20 / 2**16


BREAKS = {
    "dead": lambda x, rate, rng: np.zeros_like(x),
    "stuck": lambda x, rate, rng: np.full_like(x, x[len(x) // 2]),
    "dropout": _dropout,
    "clipped": _clipped,
    "converter noise": _noise,
    "mains hum": _hum,
    "NaN": _gap,
    "1000 times too large": lambda x, rate, rng: x * 1000,
    "1000 times too small": lambda x, rate, rng: x / 1000,
}


def broken(recording, kind, channel, rng):
    data = recording.data.astype(float)
    data[channel] = BREAKS[kind](data[channel], recording.sampling_rate, rng)
    return recording.replace(data)
