"""One signal, and the checks that a file of any format holds it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sksignal import read_signal

DATA = np.random.default_rng(0).normal(size=(2, 200))
TIME = np.arange(200) / 250


def check(path, data=DATA, rate=250, names=None, **options):
    recording = read_signal(path, **options)
    assert_allclose(recording.data, np.atleast_2d(data), rtol=1e-5)
    assert (recording.sampling_rate, recording.channel_names) == (rate, names)
    assert_array_equal(read_signal(path, lazy=True, **options).data, recording.data)
    return recording


def check_refused(path, message, **options):
    with pytest.raises(ValueError, match=message):
        read_signal(path, **options)


def check_truncated(path):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=rf"{path.name}: .*truncated"):
        read_signal(path)
