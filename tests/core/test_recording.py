import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sksignal import Recording


def test_data_is_not_copied():
    data = np.zeros((2, 9))
    assert np.asarray(Recording(data)) is data


def test_a_frame_has_a_column_per_channel():
    recording = Recording(pd.DataFrame({"x": [1, 2, 3], "y": [4, 5, 6]}))
    assert recording.channel_names == ["x", "y"]
    assert_array_equal(recording, [[1, 2, 3], [4, 5, 6]])


def test_arithmetic_and_slices_keep_what_is_known_and_spare_conditions():
    conditions = {"rpm": np.arange(5), "load": 3}
    recording = Recording(np.ones(5), sampling_rate=10, conditions=conditions)
    part = (10 * recording)[:, 1:3]
    assert_array_equal(part, [[10, 10]])
    assert_array_equal(part.conditions["rpm"], [1, 2])
    assert (part.sampling_rate, part.conditions["load"]) == (10, 3)
    assert isinstance(recording[:, ::2], np.ndarray)  # the rate would be wrong


def test_wrapping_a_recording_adds_to_it():
    inner = Recording(np.ones(5), sampling_rate=10, conditions={"a": 1})
    outer = Recording(inner, conditions={"b": 2})
    assert (outer.sampling_rate, outer.conditions) == (10, {"a": 1, "b": 2})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sampling_rate": 0}, "positive number"),
        ({"channel_names": ["x"]}, "1 channel names"),
        ({"channel_names": ["x", "x"]}, "repeat"),
        ({"conditions": {"rpm": np.nan}}, "finite"),
        ({"conditions": {"rpm": [1, 2]}}, "each of the 9 samples"),
    ],
)
def test_bad_metadata(arguments, message):
    with pytest.raises(ValueError, match=message):
        Recording(np.zeros((2, 9)), **arguments)


@pytest.mark.parametrize("name", ["time", "Time (s)", "t_ms", "Unnamed: 0"])
def test_a_time_column_is_not_taken_for_a_channel(name):
    frame = pd.DataFrame({name: [0.0, 0.1, 0.2], "T": [20, 21, 20], "heat": [1, 2, 3]})
    with pytest.raises(ValueError, match="not a channel"):
        Recording(frame)
    assert Recording(frame.set_index(name)).channel_names == ["T", "heat"]
