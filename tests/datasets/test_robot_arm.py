import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sksignal.datasets import make_robot_arm


@pytest.fixture(scope="module")
def arm():
    return make_robot_arm(1, noise=0, random_state=0)


def test_sinusoidal_joint_angles_draw_a_circle(arm):
    # Six whole laps, so the position is the acceleration over -(angular frequency)^2.
    lines = np.fft.rfft(arm.data[0].data)[:, 1:]
    lines /= -((2 * np.pi * np.fft.rfftfreq(2004, 120 / 2004)[1:]) ** 2)
    x, y, z = np.fft.irfft(np.pad(lines, [(0, 0), (1, 0)]))
    assert_allclose(np.hypot(y, z), 2, rtol=0.05)
    assert np.abs(x).max() < 0.1
    # The base's angle about the vertical holds one frequency only.
    base = np.abs(np.fft.rfft(np.arctan2(y, x + 6.9916)))
    assert np.delete(base, 6).max() < 1e-4 * base[6]


@pytest.mark.parametrize(("joint", "lever"), [(1, 7.14), (2, 7.55), (3, 5.0)])
def test_a_joint_shakes_the_tip_through_its_lever(arm, joint, lever):
    amplitude, hz = arm.metadata.loc[joint, [f"amplitude_{joint}", f"hz_{joint}"]]
    spectrum = np.abs(np.fft.rfft(arm.data[joint].data)) * 2 / 2004
    near = np.abs(np.fft.rfftfreq(2004, 120 / 2004) - hz) < 0.4
    expected = amplitude * lever * (2 * np.pi * hz) ** 2
    assert np.linalg.norm(spectrum[:, near]) == pytest.approx(expected, rel=0.02)


def test_labels_name_the_disturbed_joints():
    arm = make_robot_arm(2, random_state=1)
    assert len(set(arm.target)) == 8
    for joint in "123":
        named = [joint in label for label in arm.target]
        assert_array_equal(arm.metadata[f"amplitude_{joint}"] > 0, named)
    quiet = make_robot_arm(2, noise=0, random_state=1).data[0].data
    assert (arm.data[0].data - quiet).std() == pytest.approx(0.02, rel=0.05)
    assert_array_equal(arm.data, make_robot_arm(2, random_state=1).data)


@pytest.mark.parametrize(
    "option",
    [{"n_per_class": 0}, {"disturbance": 0.1}, {"disturbance": (2, 1)}, {"noise": -1}],
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        make_robot_arm(**option)
