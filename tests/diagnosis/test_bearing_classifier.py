import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone

from sksignal import (
    BearingFaultClassifier,
    Recording,
    Resampler,
    SlidingWindow,
    bearing_orders,
    diagnose,
    make_pipeline,
)
from sksignal.datasets import make_bearing

RATE, RPM = 12_000, 1458
ORDERS = bearing_orders(9, 7.94, 39.04)
NEAR_WHOLE = {"inner": 4.95, "outer": 3.05, "ball": 3.98, "cage": 0.38}
MODEL = BearingFaultClassifier(fault_orders=ORDERS)


def angles(seconds=2, rate=RATE):
    return 2 * np.pi * RPM / 60 * np.arange(int(seconds * rate)) / rate


def machine(seed=0, seconds=2, rate=RATE):
    """Return noise and the shaft's first harmonics."""
    angle = angles(seconds, rate)
    shaft = sum(np.sin(k * angle + k) / k for k in (1, 2, 3))
    return shaft + np.random.default_rng(seed).normal(size=len(angle))


def impacts(order, size=8, load_order=0, seconds=2, rate=RATE):
    """Return a resonance at 3 kHz, struck ``order`` times in each revolution."""
    angle = angles(seconds, rate)
    since = angle % (2 * np.pi / order) / (2 * np.pi * RPM / 60)
    load = 0.6 + 0.4 * np.cos(load_order * angle)
    return size * load * np.exp(-900 * since) * np.sin(2 * np.pi * 3000 * since)


def gears(rng):
    angle, teeth = angles(), rng.integers(15, 45)
    sidebands = 1 + 0.4 * np.cos(angle) + 0.2 * np.cos(2 * angle + 1)
    return sidebands * sum(
        4 / k * np.sin(k * teeth * angle + rng.uniform(0, 7)) for k in (1, 2, 3)
    )


def recording(x, rpm=RPM, rate=RATE, **known):
    return Recording(x, sampling_rate=rate, conditions={"rpm": rpm}, **known)


def answer(x, **known):
    X = [recording(x, **known)]
    return MODEL.predict(X)[0], MODEL.doubts(X)[0]


@pytest.mark.parametrize("stated", [0.95, 1, 1.04])
def test_it_names_simulated_faults_at_a_nameplate_speed(stated):
    runs = make_bearing(2, rpm=[1100, 1750], random_state=0)
    rpm = runs.metadata.rpm
    X = [
        x.replace(conditions={"rpm": stated * true})
        for x, true in zip(runs.data, rpm, strict=True)
    ]
    assert BearingFaultClassifier().predict(X).tolist() == runs.target.tolist()
    assert_allclose(MODEL.evidence(X).rpm, rpm.repeat(4), rtol=0.005)


@settings(max_examples=15)
@given(
    st.integers(7, 16),
    st.floats(0.12, 0.25),
    st.sampled_from(["inner", "outer", "cage"]),
    st.floats(0.95, 1.05),
)
def test_any_geometry_at_any_speed_in_the_tolerance(n_balls, ratio, fault, stated):
    orders = bearing_orders(n_balls, ratio, 1)
    x = machine() + impacts(orders[fault], load_order=fault == "inner")
    label, doubt = answer(x, rpm=stated * RPM, fault_orders=orders)
    # Impacts just at a shaft harmonic or at the hum cannot be put down to a bearing.
    is_whole = abs(orders[fault] / max(round(orders[fault]), 1) - 1) < 0.004
    assert label == fault or (doubt and (is_whole or "electrical" in doubt))


def test_the_evidence_holds_the_frequency_the_band_and_one_speed():
    x = machine() + impacts(ORDERS["outer"], size=4)
    X = [recording([machine(1), x], rpm=1520, channel_names=["motor", "pump"])]
    evidence = MODEL.evidence(X).set_index("fault")
    assert evidence.is_present.to_dict() == {f: f == "outer" for f in ORDERS}
    assert_allclose(evidence.rpm, RPM, rtol=0.002)
    assert evidence.rpm.nunique() == 1
    expected = np.array(list(ORDERS.values())) * RPM / 60
    assert_allclose(evidence.frequency_hz, expected, rtol=0.002)
    outer = evidence.loc["outer"]
    assert outer.channel == "pump"
    assert 0 < outer.band_low_hz < 3000 < outer.band_high_hz < RATE / 2


def test_two_faults_are_both_in_the_evidence():
    x = machine() + impacts(ORDERS["outer"]) + impacts(ORDERS["inner"], 8, 1)
    present = MODEL.evidence([recording(x)]).query("is_present")
    assert present.fault.tolist() == ["inner", "outer"]


def test_each_recording_has_its_own_rate_and_geometry():
    other = bearing_orders(8, 0.235, 1.245)
    fast = machine(rate=48_000) + impacts(other["inner"], 8, 1, rate=48_000)
    X = [
        recording(fast, rate=48_000, fault_orders=other),
        recording(machine() + impacts(ORDERS["outer"])),
    ]
    assert MODEL.predict(X).tolist() == ["inner", "outer"]
    pipeline = make_pipeline(Resampler(8000), clone(MODEL)).fit(X, ["inner", "outer"])
    assert pipeline.predict(X).tolist() == ["inner", "outer"]


def test_a_run_up_is_tracked_and_never_healthy_without_its_speeds():
    run = make_bearing(
        1, rpm=[1200], states=["outer"], run_up=0.5, severity=2, random_state=0
    ).data[0]
    blind = run.replace(conditions={"rpm": run.conditions["rpm"].mean()})
    tracked, untracked = MODEL.predict([run, blind])
    assert tracked == "outer"
    assert untracked != "healthy"


def test_bare_arrays_take_the_speed_and_rate_as_parameters():
    model = clone(MODEL).set_params(rpm=1500, sampling_rate=RATE)
    X = np.float32([machine(), 1e-6 * (machine() + impacts(ORDERS["outer"]))])
    assert model.score(X, ["healthy", "outer"]) == 1
    assert set(model.predict(X)) < set(model.classes_)


@pytest.mark.parametrize("kind", ["noise", "gears and spikes"])
def test_false_alarms_stay_under_the_stated_rate(kind):
    rng, X = np.random.default_rng(0), []
    for seed in range(40):
        x = rng.normal(size=2 * RATE)
        if kind != "noise":
            x = machine(seed) + gears(rng)
            x[rng.integers(len(x), size=10)] += rng.normal(0, 30, 10)
        X.append(recording(x, RPM * rng.uniform(0.95, 1.05), fault_orders=NEAR_WHOLE))
    model = BearingFaultClassifier(false_alarm_rate=0.1)
    assert np.mean(model.predict(X) != "healthy") <= 0.1


def test_the_false_alarm_rate_sets_the_threshold():
    X = [recording(machine() + impacts(ORDERS["outer"], size=2))]
    strength = MODEL.evidence(X).strength.max()
    for margin, label in [(-0.1, "outer"), (0.1, "healthy")]:
        model = clone(MODEL).set_params(false_alarm_rate=10 ** -(strength + margin))
        assert model.predict(X)[0] == label


@pytest.mark.parametrize("order", [1, 100 / (RPM / 60)], ids=["shaft", "mains"])
def test_modulation_near_a_fault_order_is_no_fault(order):
    orders = NEAR_WHOLE | {"ball": 4.15}  # 1 % from the hum
    harmonics = np.arange(1, 11 if order == 1 else 4)
    modulation = 0.12 * np.cos(np.outer(angles(4), order * harmonics) + harmonics**2)
    x = machine(seconds=4) * (1 + modulation.sum(axis=1))
    assert answer(x, rpm=1500, fault_orders=orders) == ("healthy", None)


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_a_fault_near_a_shaft_harmonic_is_found(fault):
    x = machine() + impacts(NEAR_WHOLE[fault], load_order=1)
    assert answer(x, rpm=1500, fault_orders=NEAR_WHOLE) == (fault, None)


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (1, "order 1.00"),
        (ORDERS["outer"] / 2, "order 1.79"),
        (2 * ORDERS["outer"], "order 7.17"),
        (0.955 * ORDERS["inner"], "125.6 Hz"),  # in the tolerance, but not the slip
        (8.3, "201.7 Hz"),
    ],
)
def test_impacts_at_no_known_order_are_unknown(order, words):
    label, doubt = answer(machine() + impacts(order))
    assert label == "unknown"
    assert words in doubt


@pytest.mark.parametrize(
    ("order", "outer", "words"),
    [(3, 3.05, "order 3.00"), (100 / (RPM / 60), 4.1, "electrical")],
)
def test_impacts_locked_to_the_shaft_or_mains_are_unknown(order, outer, words):
    x = machine(seconds=5) + impacts(order, seconds=5)
    label, doubt = answer(x, fault_orders={"outer": outer})
    assert label == "unknown"
    assert words in doubt


@pytest.mark.parametrize(
    ("x", "known", "words"),
    [
        (np.zeros(2 * RATE), {}, "'ch0' repeats its value in 100 %"),
        ([machine(), np.full(2 * RATE, 0.3)], {}, "'ch1' repeats"),
        (np.r_[machine(seconds=1), np.zeros(RATE)], {}, "in 50 %"),
        (machine(seconds=0.2), {}, "4.86 revolutions at 1458 rpm, and 12.6"),
        ([1.0], {}, "too short"),
        (machine(), {"rpm": 0}, "at rest"),
        (machine(rate=500), {"rate": 500}, "500 Hz is too low"),
        (machine(), {"fault_orders": {"outer": 87.1}}, "not Hz"),
    ],
)
def test_what_cannot_be_judged_is_never_healthy(x, known, words):
    label, doubt = answer(x, **known)
    assert label == "unknown"
    assert words in doubt


def test_diagnose_reports_the_doubts():
    X = [recording(machine()), Recording(machine(), sampling_rate=RATE)]
    X += [recording(machine() + impacts(order)) for order in (ORDERS["outer"], 8.3)]
    verdicts = diagnose(MODEL, X)
    assert verdicts.status.tolist() == ["ok", "unknown", "ok", "unknown"]
    assert verdicts.label[[0, 2]].tolist() == ["healthy", "outer"]
    assert "speed is not known" in verdicts.reason[1]
    assert MODEL.evidence(X).query("recording == 1").strength.isna().all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"fault_orders": None}, "Recording 0 has no fault orders"),
        ({"sampling_rate": None}, "Recording 0 has no sampling rate"),
        ({"speed_tolerance": 7}, "pass 0.02"),
        ({"false_alarm_rate": 0}, "positive"),
        ({"rpm": -1}, "positive"),
    ],
)
def test_what_is_missing_or_wrong_is_explained(parameters, message):
    model = clone(MODEL).set_params(sampling_rate=RATE).set_params(**parameters)
    with pytest.raises(ValueError, match=message):
        model.predict([machine()])


def test_windows_and_bad_samples_are_refused():
    x = machine()
    with pytest.raises(TypeError, match="whole recordings"):
        MODEL.predict(SlidingWindow(6000).fit_transform([recording(x)]))
    x[20] = np.nan
    with pytest.raises(ValueError, match=r"Recording 1 .* sample 20"):
        MODEL.predict([recording(machine()), recording(x)])
