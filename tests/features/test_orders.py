import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sksignal import Envelope, OrderFeatures, Recording, SlidingWindow, bearing_orders
from sksignal.datasets import make_bearing

RATE, LENGTH = 4000, 16_000


def run(rpm, lines, noise=0.0):
    """Return sines at ``{order: amplitude}``, at a steady or a changing speed."""
    turns = np.cumsum(np.broadcast_to(rpm, LENGTH)) / 60 / RATE
    x = sum(size * np.sin(2 * np.pi * order * turns) for order, size in lines.items())
    x = x + noise * np.random.default_rng(0).normal(size=LENGTH)
    return Recording(x, sampling_rate=RATE, conditions={"rpm": rpm})


def test_bearing_orders_match_those_published_for_the_cwru_bearing():
    published = {"inner": 5.4152, "outer": 3.5848, "ball": 4.7135, "cage": 0.39828}
    assert bearing_orders(9, 0.3126, 1.537) == pytest.approx(published, rel=1e-4)


def test_a_thrust_bearings_races_knock_alike():
    orders = bearing_orders(12, 5, 40, contact_angle_deg=90)
    assert (orders["inner"], orders["outer"]) == pytest.approx((6, 6))


@pytest.mark.parametrize("geometry", [(0, 1, 5), (9, 5, 1), (9, 1, 5, 120)])
def test_impossible_bearings_are_refused(geometry):
    with pytest.raises(ValueError, match="must"):
        bearing_orders(*geometry)


@given(st.floats(500, 3000), st.floats(-0.018, 0.018))
def test_an_amplitude_holds_at_any_speed_and_slip(rpm, slip):
    X = [run(rpm, {1: 2, 3.58 * (1 + slip): 0.5})]
    levels = OrderFeatures([1, 2, 3.58]).fit_transform(X)
    assert_allclose(levels, [[2, 0, 0.5]], rtol=0.02, atol=1e-3)


@pytest.mark.parametrize("ends", [(600, 2400), (3000, 300), (0, 1800)])
def test_a_run_up_keeps_each_orders_amplitude(ends):
    X = [run(np.linspace(*ends, LENGTH), {1: 2, 5.4: 0.5, 17: 1}, noise=0.1)]
    levels = OrderFeatures([1, 5.4, 17]).fit_transform(X)
    assert_allclose(levels, [[2, 0.5, 1]], rtol=0.02)


def test_each_window_of_a_run_up_uses_its_own_speeds():
    X = [run(np.linspace(900, 2400, LENGTH), {3: 1})]
    windows = SlidingWindow(4000).fit_transform(X).array
    assert_allclose(OrderFeatures([3]).fit_transform(windows), 1, rtol=0.02)


def test_a_band_sums_the_power_of_its_lines():
    step = OrderFeatures((), bands=[0.5, 2.5, 4.5])
    levels = step.fit_transform([run(1234, {1: 3, 2: 4, 3: 1})])
    assert_allclose(levels, [[5, 1]], rtol=1e-3)


def test_harmonics_are_named_or_combined():
    X = [run(1500, {2.3: 4, 4.6: 1})]
    step = OrderFeatures({"belt": 2.3}, n_harmonics=2)
    assert_allclose(step.fit_transform(X), [[4, 1]], rtol=0.02)
    assert list(step.get_feature_names_out()) == [
        "ch0_order_belt_x1",
        "ch0_order_belt_x2",
    ]
    step.set_params(combine_harmonics=True)
    assert_allclose(step.fit_transform(X), [[2]], rtol=0.02)


def test_relative_levels_ignore_the_gain_and_shares_name_the_leader():
    quiet = run(1500, {3: 1}, noise=1)
    loud = Recording(
        1e3 * np.asarray(quiet), sampling_rate=RATE, conditions=quiet.conditions
    )
    levels = OrderFeatures([2, 3], relative=True).fit_transform([quiet, loud])
    assert_allclose(levels[0], levels[1])
    assert levels[0, 0] < 2.5
    assert levels[0, 1] > 20
    shares = OrderFeatures([2, 3], relative="share").fit_transform([quiet])
    assert_allclose(shares[0], levels[0] ** 2 / (1 + levels[0] @ levels[0]))


def test_the_envelope_shows_a_modulation_that_the_spectrum_hides():
    X = [run(1500, {40: 1, 43.58: 0.25, 36.42: 0.25})]
    assert OrderFeatures([3.58]).fit_transform(X) < 1e-3
    step = OrderFeatures([3.58], envelope=Envelope((800, 1200)))
    assert_allclose(step.fit_transform(X), 0.5, rtol=0.02)


def test_bare_arrays_take_the_speed_as_a_parameter():
    X = [run(1500, {2: 3})]
    step = OrderFeatures(rpm=1500, sampling_rate=RATE)
    assert_allclose(step.fit_transform(np.array(X)), OrderFeatures().fit_transform(X))
    with pytest.raises(ValueError, match="rpm"):
        OrderFeatures(sampling_rate=RATE).fit(np.array(X))


def test_a_stopped_shaft_gives_finite_levels():
    step = OrderFeatures(relative=True, log=True).fit([run(1500, {1: 1})])
    assert np.isfinite(step.transform([run(0, {1: 1}, noise=1)])).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"orders": [100]}, "above the Nyquist"),
        ({"orders": [0.01]}, "needs 200 revolutions"),
        ({"orders": [-1]}, "order"),
        ({"orders": []}, "nothing to measure"),
        ({"bands": [2, 1]}, "ascending"),
        ({"tolerance": 2}, "pass 0.02"),
        ({"envelope": (1, 2)}, r"Envelope\(\(low_hz"),
    ],
)
def test_bad_parameters_are_explained(parameters, message):
    with pytest.raises(ValueError, match=message):
        OrderFeatures(**parameters).fit([run(1500, {1: 1})])


def test_the_fixed_speed_never_replaces_a_recorded_one():
    bare = Recording(np.ones(4000), sampling_rate=1000)
    known = Recording(np.ones(4000), sampling_rate=1000, conditions={"rpm": 1200})
    with pytest.raises(ValueError, match="Recording 0 has no condition 'rpm'"):
        OrderFeatures(rpm=600).fit([bare, known])


@given(st.floats(0.945, 1.06))
def test_a_refined_speed_moves_all_orders_and_bands_together(stated):
    true = run(1450, {1: 2, 2: 1, 3: 1, 5.4: 0.5}, noise=0.1)
    X = [true.replace(conditions={"rpm": stated * 1450})]
    step = OrderFeatures([1, 5.1, 5.4], bands=[2.9, 3.1], speed_tolerance=0.07)
    assert_allclose(step.fit_transform(X), [[2, 0, 0.5, 1]], atol=0.03)


def test_a_faults_own_lines_refine_the_speed_of_an_envelope():
    runs = make_bearing(1, rpm=[1450], states=["inner", "outer"], random_state=0)
    X = [x.replace(conditions={"rpm": 1520}) for x in runs.data]
    step = OrderFeatures("faults", envelope=True, relative=True)
    expected = step.fit_transform(runs.data).diagonal()
    assert (step.transform(X).diagonal() < expected / 3).all()
    step.set_params(speed_tolerance=0.07)
    assert_allclose(step.fit_transform(X).diagonal(), expected, rtol=0.05)


def test_a_recordings_own_orders_replace_those_of_the_same_name():
    plain = run(1500, {1: 1, 3.2: 2, 3.6: 3})
    own = plain.replace(fault_orders={"outer": 3.2})
    step = OrderFeatures({"shaft": 1, "outer": 3.6}).fit([plain])
    assert_allclose(step.transform([plain, own]), [[1, 3], [1, 2]], rtol=0.02)
    step = OrderFeatures("faults").fit([own])
    assert step.get_feature_names_out().tolist() == ["ch0_order_outer"]
    with pytest.raises(ValueError, match="Recording 1 has no order 'outer'"):
        step.transform([own, plain])


@pytest.mark.parametrize("envelope", [False, Envelope("each")])
def test_the_length_of_noise_does_not_show(envelope):
    rng = np.random.default_rng(0)
    X = [rng.normal(size=n) for n in [2000, 6000] * 100]
    step = OrderFeatures([3, 7, 11], envelope=envelope, rpm=1500, sampling_rate=RATE)
    levels = step.fit_transform(X)
    assert levels[::2].mean() == pytest.approx(levels[1::2].mean(), rel=0.06)


def test_a_channel_keeps_its_own_band():
    tones = [run(1500, {k: 1, k + 3.58: 0.25, k - 3.58: 0.25}, 0.1) for k in (20, 60)]
    X = [tones[0].replace(np.vstack(tones))]
    step = OrderFeatures([3.58], envelope=True)
    both = step.fit_transform(X)
    assert_allclose(step.set_params(channels=[1]).fit_transform(X), both[:, 1:])


@pytest.mark.parametrize("length", [7000, 12_000])
def test_a_run_up_keeps_its_amplitudes_at_another_length(length):
    whole = run(np.linspace(900, 1800, LENGTH), {1: 2, 3.58: 0.5})
    step = OrderFeatures([1, 3.58]).fit([whole[:, :8000]])
    assert_allclose(step.transform([whole[:, :length]]), [[2, 0.5]], rtol=0.02)
