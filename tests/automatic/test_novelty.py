from functools import cache

import numpy as np
from numpy.testing import assert_array_equal

from sksignal import (
    SignalClassifier,
    StreamMonitor,
    diagnose,
    load_model,
    predict_windows,
    save_model,
)
from sksignal.automatic._novelty import Novelty
from sksignal.datasets import make_bearing

CLASSES = np.array(["healthy", "worn"])


def parts(rng, n_parts):
    """Return 10 rows of each part. Parts differ far more than their own rows do."""
    groups = np.repeat(np.arange(n_parts), 10)
    table = rng.normal(size=(n_parts, 20))[groups] + rng.normal(
        0, 0.1, (len(groups), 20)
    )
    return table + 5 * (groups % 2)[:, np.newaxis], groups % 2, groups


def test_a_new_part_is_known_and_a_new_state_is_not():
    rng = np.random.default_rng(0)
    table, codes, groups = parts(rng, 30)
    names = {"bands": np.array([f"band{i}" for i in range(20)])}
    novelty = Novelty().fit({"bands": table}, codes, groups, names)
    new, codes, _ = parts(rng, 200)
    assert novelty.doubts({"bands": new}, codes, CLASSES).astype(bool).mean() < 0.1
    assert novelty.doubts({"bands": new}, 1 - codes, CLASSES).astype(bool).all()
    new[0, 7] = 40
    healthy = table[groups % 2 == 0, 7]
    assert novelty.doubts({"bands": new}, codes, CLASSES)[0].endswith(
        "band7, with the value 40 "
        f"(trained: {healthy.min():.3g} to {healthy.max():.3g})."
    )


@cache
def bearings():
    known = make_bearing(
        8, rpm=[1200, 1800], states=["healthy", "outer"], random_state=0
    )
    model = SignalClassifier(n_estimators=16, random_state=0)
    new = make_bearing(20, rpm=[1500], states=["healthy"], random_state=1).data
    time = np.arange(new[0].shape[1])
    whine = 3 * new[0].data.std() * np.sin(time + 30 * np.sin(time / 500))
    return model.fit(known.data, known.target), [new[0] + whine, *new]


def test_the_default_classifier_withholds_what_it_never_heard(tmp_path):
    model, recordings = bearings()
    found = diagnose(model, recordings)
    assert found.status[0] == "unknown"
    assert np.mean(found.status[1:] == "ok") >= 0.9
    assert_array_equal(found.best_guess, model.predict(recordings))
    save_model(model, tmp_path / "model")
    assert diagnose(load_model(tmp_path / "model"), recordings).equals(found)


def test_a_stream_withholds_it_too():
    model, recordings = bearings()
    found = StreamMonitor(model).push(recordings[0])
    assert set(found.status) == {"unknown"}
    expected = predict_windows(model, recordings[:1])[0]
    assert_array_equal(found.best_guess, expected[: len(found)])
