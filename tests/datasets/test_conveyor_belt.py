import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sksignal.datasets import make_conveyor_belt


@pytest.fixture(scope="module")
def belt():
    return make_conveyor_belt(30, random_state=0)


def test_runs_follow_the_papers_protocol(belt):
    seconds = np.arange(10_000) / 400
    expected = np.where((seconds >= 5) & (seconds < 20), "loaded", "unloaded")
    np.testing.assert_array_equal(belt.target, np.tile(expected, (30, 1)))
    assert {(run.shape, run.sampling_rate) for run in belt.data} == {((1, 10_000), 400)}
    assert belt.metadata.speed.between(0.5, 1.7).all()
    assert belt.metadata.tension.is_unique


def test_one_pulse_per_revolution_lasts_half_of_it(belt):
    for run, speed in zip(belt.data, belt.metadata.speed, strict=True):
        pressed = run.data[0] > 3
        n_pulses = np.sum(pressed[1:] & ~pressed[:-1])
        rpm = 159 * speed / 0.5
        assert n_pulses == pytest.approx(rpm * 25 / 60, abs=1.5)
        assert run.conditions["rpm"] == pytest.approx(rpm, rel=0.01)
        assert 0.45 < pressed.mean() < 0.5


def test_pulses_overlap_between_classes_and_longer_windows_help(belt):
    samples = np.concatenate([run.data[0] for run in belt.data])

    def separation(length):
        loaded = belt.target.ravel()[::length] == "loaded"
        return roc_auc_score(loaded, samples.reshape(-1, length).mean(axis=1))

    assert 0.55 < separation(80) < separation(2000) - 0.05 < 0.9


def test_the_middle_gauge_bears_more_than_the_edge():
    run = make_conveyor_belt(1, n_gauges=2, random_state=0).data[0]
    assert run.channel_names == ["middle", "edge"]
    assert run.data[0].mean() > run.data[1].mean()


def test_a_seed_repeats_and_noise_has_its_stated_size():
    clean, again, noisy = (
        make_conveyor_belt(1, noise=noise, random_state=1).data[0].data
        for noise in (0, 0, 0.5)
    )
    np.testing.assert_array_equal(clean, again)
    assert np.std(noisy - clean) == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize("bad", [{"n_runs": 0}, {"n_gauges": 3}, {"noise": np.nan}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_conveyor_belt(**bad)
