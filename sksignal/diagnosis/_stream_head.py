"""The steps before a model's window, run on a stream chunk by chunk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sksignal.core import Recording
from sksignal.diagnosis._stream_buffer import StreamBuffer, is_measured
from sksignal.dsp import OVERLOAD


@dataclass(frozen=True, eq=False)
class StreamHead:
    """Steps with what they remember, and their output. Changes give a new head."""

    steps: tuple
    states: tuple
    output: StreamBuffer
    held: np.ndarray | None = None  # each channel's last measured value
    stride: float = 1.0  # samples of the stream for each sample of the output

    @classmethod
    def of(cls, steps: list) -> "StreamHead":
        for step in steps:
            if not getattr(step, "can_stream", False):
                raise ValueError(
                    f"{type(step).__name__} stands before the window and needs the "
                    "whole recording, which a stream never has. Move it after "
                    "SlidingWindow, and fit the model again."
                )
        return cls(tuple(steps), (None,) * len(steps), StreamBuffer())

    def extended(
        self, samples: np.ndarray, rate: float | None, raw: StreamBuffer
    ) -> "StreamHead":
        """Take the next samples, with which ``raw`` ends, through the steps."""
        if not self.steps:
            return StreamHead((), (), raw)
        if not samples.shape[1]:
            return self
        samples = _bridged(samples, self.held)
        held, states, stride = samples[:, -1].copy(), list(self.states), 1.0
        for index, step in enumerate(self.steps):
            chunk: Any = Recording(samples, sampling_rate=rate)
            chunk = step._check_input([chunk], reset=False)
            samples, states[index] = step._continue(chunk, states[index])
            stride *= step._stride(chunk.sampling_rate)
            rate = step._output_rate(chunk.sampling_rate)
            if not samples.shape[1]:
                break
        output = self.output.extended(samples, {})
        return StreamHead(self.steps, tuple(states), output, held, stride)

    def advanced(self, distance: int) -> "StreamHead":
        return StreamHead(
            self.steps,
            self.states,
            self.output.advanced(distance),
            self.held,
            self.stride,
        )


def _bridged(samples: np.ndarray, held: np.ndarray | None) -> np.ndarray:
    """Hold the last value through gaps, which would otherwise poison a filter."""
    if samples.min() > -OVERLOAD and samples.max() < OVERLOAD:
        return samples
    is_known = is_measured(samples)
    if held is None:
        first = samples[np.arange(len(samples)), is_known.argmax(axis=1)]
        held = np.where(is_known.any(axis=1), first, 0)
    places = np.maximum.accumulate(
        is_known * np.arange(1, samples.shape[1] + 1), axis=1
    )
    return np.take_along_axis(np.column_stack([held, samples]), places, axis=1)
