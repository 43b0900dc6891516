import re

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator

from sksignal import Recording, SignalClassifier, explain
from sksignal.datasets import make_bearing

T = np.arange(4096) / 1000


def runs(labels, seed):
    """Noise on two channels. A hum at 203 Hz comes to one, or the other is louder."""
    X = np.random.default_rng(seed).normal(size=(len(labels), 2, len(T)))
    X[np.equal(labels, "hum"), 1] += 0.4 * np.sin(2 * np.pi * 203 * T)
    X[np.equal(labels, "loud"), 0] *= 3
    return [Recording(x, sampling_rate=1000, channel_names=["fan", "pump"]) for x in X]


@pytest.fixture(scope="module")
def model():
    y = ["healthy", "hum", "loud"] * 8
    return SignalClassifier(n_estimators=32, random_state=0).fit(runs(y, 0), y)


def test_the_planted_cause_comes_first_with_its_size(model):
    X = runs(["hum", "loud", "healthy"], 1)
    found = explain(FrozenEstimator(model), X)
    first = found.groupby("recording").first()
    assert first.answer.tolist() == model.predict(X).tolist()
    assert first.reference.tolist() == ["healthy", "healthy", "hum"]
    band = re.match(r"pump: .* from ([\d.]+) to ([\d.]+) Hz is up", first.reason[0])
    assert float(band[1]) <= 203 <= float(band[2])
    factor = re.match(r"fan: .* is up by a factor of ([\d.]+) comp", first.reason[1])
    assert 2.2 < float(factor[1]) < 4
    assert set(found.feature) <= set(model.feature_names_)
    for _, rows in found.groupby("recording"):
        assert rows.effect.is_monotonic_decreasing
        assert rows.effect.min() > 0


def test_another_reference_reverses_the_cause(model):
    found = explain(model, runs(["healthy"], 1), reference="loud", n_features=1)
    (reason,) = found.reason
    assert re.match("fan: .* is down .* compared with loud", reason)


def test_a_bearing_fault_is_named_with_its_frequency():
    options = {"states": ["healthy", "outer"], "duration_s": 1, "severity": 2}
    known = make_bearing(3, rpm=[1500], random_state=0, **options)
    model = SignalClassifier(n_estimators=8, random_state=0)
    model.fit(known.data, known.target)
    new = make_bearing(1, rpm=[1800], random_state=1, **options).data[1]
    reason = explain(model, [new.replace(fault_orders=None)]).reason[0]
    level = re.search(r"\(BPFO, 107.5 Hz\) is ([\d.]+) times the noise floor", reason)
    assert 4 < float(level[1]) < 40


def test_misuse_is_named(model):
    with pytest.raises(ValueError, match="none of the classes"):
        explain(model, runs(["hum"], 1), reference="new")
    with pytest.raises(NotFittedError):
        explain(SignalClassifier(), runs(["hum"], 1))
