import numpy as np
import pytest

from sksignal import Recording, split_recordings


def test_cuts_at_label_changes_and_to_length_with_a_gap():
    y = [np.repeat(["a", "b"], [7, 6]), np.repeat("c", 3)]
    parts, labels, source = split_recordings(
        [np.arange(13), np.arange(3)], y, length=3, gap=1
    )
    assert [part.tolist() for part in parts] == [
        [0, 1, 2],
        [4, 5, 6],
        [8, 9, 10],
        [0, 1, 2],
    ]
    assert (labels.tolist(), source.tolist()) == (list("aabc"), [0, 0, 0, 1])


def test_parts_are_views_with_their_own_conditions():
    data = np.zeros((2, 6))
    whole = Recording(data, sampling_rate=4, conditions={"rpm": np.arange(6)})
    parts, labels, _ = split_recordings([whole], ["worn"], length=3)
    assert np.shares_memory(parts[1].data, data)
    assert parts[1].conditions["rpm"].tolist() == [3, 4, 5]
    assert (parts[1].sampling_rate, labels.tolist()) == (4, ["worn", "worn"])


def test_a_recording_that_gives_no_part_is_named():
    with pytest.raises(ValueError, match="Recording 1 has no stretch"):
        split_recordings([np.ones(9), np.ones(4)], [0, 1], length=5)


def test_a_class_too_brief_for_a_part_is_reported():
    y = [np.repeat(["ok", "hit", "ok"], [45, 10, 45])]
    with pytest.warns(UserWarning, match="No part has the label 'hit'"):
        split_recordings([np.ones(100)], y, length=20)
