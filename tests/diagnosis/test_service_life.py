import numpy as np
import pytest
from beam_peaks import HOLE, NOTCH, SOUND
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.pipeline import make_pipeline as make_stock_pipeline

from sksignal import Recording, ServiceLifeEstimator, SlidingWindow, make_pipeline
from sksignal.datasets import make_bearing_life

HZ = np.arange(100, 400, 25)
SINES = np.sin(2 * np.pi * np.outer(HZ, np.arange(2000) / 1000))


def with_spread(*spreads):
    return np.array([np.exp(-(((HZ - 220) / c) ** 2)) @ SINES for c in spreads])


def test_index_is_the_spread_over_the_median_sound_one_at_any_level():
    with config_context(transform_output="pandas"):
        life = ServiceLifeEstimator(sampling_rate=1000).fit(with_spread(95, 100, 160))
        index = life.predict(7 * with_spread(100, 50, 25))
    assert_allclose(life.reference_spread_, [100], rtol=1e-4)
    assert_allclose(index, [1, 1 / 2, 1 / 4], rtol=1e-4)


def test_wider_peaks_lower_the_index_too_except_in_the_papers():
    healthy, wide = with_spread(50), with_spread(100)
    assert_allclose(ServiceLifeEstimator().fit(healthy).predict(wide), 0.5, rtol=1e-4)
    papers = ServiceLifeEstimator(paper_index=True).fit(healthy)
    assert_allclose(papers.predict(wide), 2, rtol=1e-4)


def test_table_2_keeps_its_values():
    time = np.arange(400) / 3200
    beams = [
        sum(height * np.sin(2 * np.pi * hz * time) for hz, height in peaks.items())
        for peaks in (SOUND, NOTCH, HOLE)
    ]
    index = ServiceLifeEstimator().fit(beams[:1]).predict(beams)
    assert_allclose(index, [1, 0.45, 0.15], atol=0.005)


def test_noisy_healthy_parts_read_1_and_any_departure_less():
    noise = np.random.default_rng(0).normal(size=(3, 30, 2048))
    life = ServiceLifeEstimator().fit(noise[0])
    assert np.median(life.predict(noise[1])) == 1
    tone = np.sin(0.8 * np.arange(2048))
    for changed in 3 * noise[2], noise[2] / 3, noise[2] + 2 * tone, np.diff(noise[2]):
        assert life.predict(changed).max() < 0.7


def test_the_index_falls_as_a_bearing_wears():
    run = make_bearing_life(1, random_state=0)
    index = ServiceLifeEstimator().fit(run.data[:10]).predict(run.data)
    assert np.median(index[10:][run.metadata.severity[10:] == 0]) > 0.9
    assert index[-1] < index[-5] < 0.7


def test_channels_count_equally_unless_dead():
    def recording(*spreads):
        return [np.vstack([with_spread(*spreads), np.zeros(2000)])]

    life = ServiceLifeEstimator().fit(recording(100, 50))
    assert_allclose(life.predict(recording(50, 50)), [0.75], rtol=1e-4)
    with pytest.warns(UserWarning, match="Row 0 has a constant channel"):
        index = life.predict([recording(50, 50)[0] * [[0], [1], [1]]])
    assert_allclose(index, [1], rtol=1e-4)
    with pytest.raises(ValueError, match="constant"):
        life.fit(np.ones((3, 100)))


@pytest.mark.parametrize("make", [make_pipeline, make_stock_pipeline])
def test_windows_are_pooled(make):
    X = [Recording(x, channel_names=["tip"]) for x in with_spread(100, 50)]
    life = make(SlidingWindow(400), ServiceLifeEstimator(channels=["tip"])).fit(X[:1])
    assert_allclose(life.predict(X), [1, 0.5], rtol=1e-4)
