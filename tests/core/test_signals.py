import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sksignal import FFTBandMean, Recording, SlidingWindow, TimeStatsFeatures
from sksignal.core import as_window_array

ones = np.ones((2, 50))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.ones(50), r"pass \[x\]"),
        ([1.0, 2.0], r"pass \[x\]"),
        (Recording(ones), r"\[recording\]"),
        ([], "no recordings"),
        ([ones, np.ones((500, 2))], r"Recording 1 .*\(time, channels\)"),
        (np.ones((3, 500, 2)), r"\(time, channels\)"),
        (np.ones((5000, 3)), r"\[X.T\]"),
        ([ones, np.ones((3, 50))], "Recording 1 has 3 channels"),
        ([ones, np.ones((2, 0))], "Recording 1 has no samples"),
        ([ones, np.ones((2, 2, 2))], r"Recording 1 .*\(channels, time\)"),
        ([pd.DataFrame({"x": ["a", "b"]})], "Recording 0 is not .* numeric"),
        ([np.ma.masked_less([1.0, 2.0], 2)], "masked"),
        (
            [Recording(ones, sampling_rate=r) for r in (100, 100, 200)],
            "Recording 2 has the sampling rate 200",
        ),
        (
            [Recording(ones, channel_names=list(n)) for n in ("xy", "xz")],
            "Recording 1 has the channels",
        ),
    ],
)
def test_bad_input_names_the_cause(X, message):
    with pytest.raises(ValueError, match=message):
        TimeStatsFeatures().fit(X)


def test_all_forms_agree():
    X = np.random.default_rng(0).integers(-30000, 30000, (3, 40)).astype(np.int16)
    forms = [
        X,
        X.tolist(),
        list(X),
        X[:, None],
        pd.DataFrame(X),
        pd.Series(list(X)),
        [pd.Series(x) for x in X],
        [pd.DataFrame({"a": x}) for x in X],
    ]
    for form in forms:
        found = TimeStatsFeatures(["variance"]).fit_transform(form)
        assert_allclose(found[:, 0], X.astype(float).var(axis=1, ddof=1))


def test_tables_may_change_length_after_fit():
    window = SlidingWindow(10).fit(np.ones((2, 100)))
    assert window.transform(np.ones((1, 50))).counts == [5]


def test_named_channels_may_outnumber_samples():
    names = [f"gauge{i}" for i in range(100)]
    recording = Recording(np.ones((100, 8)), channel_names=names)
    assert TimeStatsFeatures(["mean"]).fit_transform([recording]).shape == (1, 100)


def test_the_rate_is_never_assumed_or_overridden():
    with pytest.raises(ValueError, match="needs the sampling rate"):
        FFTBandMean(band_hz=10).fit([ones])
    with pytest.raises(ValueError, match="recordings say 100 Hz"):
        FFTBandMean(4, sampling_rate=50).fit([Recording(ones, sampling_rate=100)])


def test_channels_by_name_or_index():
    X = [pd.DataFrame({"x": [1, 1], "y": [2, 2], "z": [3, 3]})]
    stats = TimeStatsFeatures(["mean"], channels=["z", 0])
    assert stats.fit_transform(X).tolist() == [[3, 1]]
    assert list(stats.get_feature_names_out()) == ["z_mean", "x_mean"]
    with pytest.raises(ValueError, match=r"no channel 'w'.*\['x', 'y', 'z'\]"):
        TimeStatsFeatures(channels="w").fit(X)


def test_the_speed_is_found_in_any_letter_case():
    X = [Recording(np.ones(9), conditions={name: 60}) for name in ("RPM", "rpm")]
    assert as_window_array(X).condition("rpm").tolist() == [60, 60]


def test_channels_are_matched_by_name():
    xy, yx = pd.DataFrame({"x": [1], "y": [2]}), pd.DataFrame({"y": [4], "x": [3]})
    stats = TimeStatsFeatures(["mean"])
    assert stats.fit_transform([xy, yx]).tolist() == [[1, 2], [3, 4]]
    assert stats.transform([yx.assign(spare=np.nan), xy]).tolist() == [[3, 4], [1, 2]]
    with pytest.raises(ValueError, match="Recording 1 has the channels"):
        stats.fit([xy, yx.assign(z=0)])


def test_rates_that_differ_by_clock_drift_are_one_rate():
    X = [Recording(ones, sampling_rate=rate) for rate in (99.7, 100.3, 100)]
    stats = TimeStatsFeatures().fit(X)
    assert stats.sampling_rate_ == 100
    assert len(stats.transform(X[:1])) == 1
    with pytest.raises(ValueError, match=r"102.4 Hz.*Resampler\(100\)"):
        stats.transform([Recording(ones, sampling_rate=102.4)])


def test_units_that_the_first_recording_lacks_are_still_made_one():
    ones = np.ones((2, 32))
    X = [
        Recording(ones, units=["g", None]),
        Recording(ones, units="g"),
        Recording(ones * [[1], [9.80665]], units=["g", "m/s^2"]),
    ]
    assert_allclose(TimeStatsFeatures(["rms"]).fit_transform(X), 1)


def test_a_sum_of_recordings_converts_their_units():
    one_g = Recording(np.ones(4), units="g")
    assert_allclose(one_g + one_g.to_units("m/s^2"), 2)


def test_a_model_takes_any_subset_of_its_drifting_training_rates():
    X = [Recording(np.ones(32), sampling_rate=rate) for rate in (996, 1000, 1004)]
    step = TimeStatsFeatures(["rms"]).fit(X)
    assert_allclose(step.transform(X[::2]), [[1], [1]])


def test_labels_in_a_dataframe_are_no_channel():
    frame = pd.DataFrame({"a": np.full(32, 0.5), "target": np.linspace(0, 1, 32)})
    step = TimeStatsFeatures(["rms"]).fit([frame])
    wider = frame.assign(label=1, time=np.arange(32), remark="ok")
    assert_allclose(step.transform([wider]), step.transform([frame]))
    with pytest.raises(ValueError, match="'label' seems to hold labels"):
        step.fit([frame.assign(label=1)])
