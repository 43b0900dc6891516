import numpy as np
import pytest
from numpy.testing import assert_allclose

from sksignal import ConditionNormalizer, Envelope, Recording, TimeStatsFeatures

RPM = np.linspace(600, 1800, 13)


def runs(levels, **conditions):
    """Return constant recordings, so that the mean is the level itself."""
    return [
        Recording(
            np.full(8, level), conditions={k: v[i] for k, v in conditions.items()}
        )
        for i, level in enumerate(levels)
    ]


def normalizer(**parameters):
    return ConditionNormalizer(TimeStatsFeatures(["mean"]), **parameters)


def test_a_trend_in_two_conditions_is_gone_at_unseen_settings():
    rpm, load = np.random.default_rng(0).uniform([600, -1], [1800, 1], (60, 2)).T
    X = runs(2 * np.log(rpm) + load**2, rpm=rpm, load=load)
    inside = [x for x, value in zip(X[40:], load[40:], strict=True) if abs(value) < 0.8]
    assert_allclose(normalizer().fit(X[:40]).transform(inside), 0, atol=5e-3)


def test_a_fault_recorded_at_high_speeds_is_not_taken_for_speed():
    is_worn = RPM > 1200
    X = runs(np.log(RPM) + is_worn, rpm=RPM)
    left = normalizer().fit_transform(X, is_worn).ravel()
    assert_allclose(left - left[0], is_worn, atol=0.01)


def test_far_outside_the_range_the_trend_holds_still():
    step = normalizer().fit(runs((RPM / 600) ** 3, rpm=RPM))
    far = [0, 1, 1e4, 1e9]
    trend = -step.transform(runs(np.zeros(4), rpm=far)).ravel()
    assert_allclose(trend[::2], trend[1::2])
    assert_allclose(trend[::2], [1 - 26 / 2, 27 + 26 / 2], atol=0.5)


def test_noise_seldom_earns_a_trend():
    X = [
        Recording(x, conditions={"rpm": rpm})
        for x, rpm in zip(
            np.random.default_rng(0).normal(size=(65, 100, 128)),
            RPM.repeat(5),
            strict=True,
        )
    ]
    assert (normalizer().fit(X).degrees_ == 0).mean() > 0.85


def test_appended_conditions_span_minus_one_to_one():
    step = normalizer(append_conditions=True)
    table = step.fit_transform(runs(RPM, rpm=RPM, load=np.ones(13)))
    assert list(step.get_feature_names_out()) == ["ch0_mean", "rpm"]
    assert_allclose(table[[0, -1], 1], [-1, 1])


def test_missing_conditions_and_signal_steps_are_explained():
    X = runs(RPM, rpm=RPM)
    with pytest.warns(UserWarning, match="no conditions"):
        normalizer().fit(runs(RPM))
    with pytest.raises(ValueError, match="rpm"):
        normalizer().fit(X).transform(runs(RPM))
    with pytest.raises(ValueError, match="load"):
        normalizer(conditions="load").fit(X)
    with pytest.raises(TypeError, match="needs a table"):
        ConditionNormalizer(Envelope()).fit(X)
