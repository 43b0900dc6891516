import numpy as np
import pytest

from sksignal import SignalClassifier
from sksignal.datasets import make_bearing

STATES = ["healthy", "inner", "outer"]


@pytest.fixture(scope="module")
def known():
    return make_bearing(3, rpm=[1500], states=STATES, duration_s=1.5, random_state=0)


@pytest.fixture(scope="module")
def model(known):
    return SignalClassifier(n_estimators=8, random_state=0).fit(
        known.data, known.target
    )


@pytest.mark.parametrize("stated", [0.95, 1.05])
def test_a_nameplate_speed_hides_no_fault(model, known, stated):
    X = [x.replace(conditions={"rpm": 1500 * stated}) for x in known.data]
    assert model.predict(X).tolist() == known.target.tolist()


def test_each_recording_is_read_at_its_own_orders(model):
    # Counted on a shaft that is a third slower, the outer race has the inner's order.
    new = make_bearing(2, rpm=[2250], states=["outer"], random_state=1)
    slower = [x.replace(conditions={"rpm": 1490}) for x in new.data]
    orders = {name: order * 2250 / 1490 for name, order in new.fault_orders.items()}
    assert set(model.predict([x.replace(fault_orders=orders) for x in slower])) == {
        "outer"
    }
    assert set(model.predict([x.replace(fault_orders=None) for x in slower])) == {
        "inner"
    }


def test_mixed_geometries_leave_no_default(known):
    X = list(known.data)
    X[0] = X[0].replace(fault_orders={"inner": 4.8, "outer": 3.2})
    model = SignalClassifier(n_estimators=8, random_state=0).fit(X, known.target)
    names = [name for name in model.feature_names_ if name.startswith("faults")]
    assert {name.split("_")[-1] for name in names} == {"inner", "outer"}
    with pytest.raises(ValueError, match="no order 'inner'"):
        model.predict([X[1].replace(fault_orders=None)])


def test_orders_that_a_window_cannot_show_are_not_forced_on_it(known):
    model = SignalClassifier(window_length=512, n_estimators=2, random_state=0)
    model.fit([x[:, :2048] for x in known.data], known.target)
    assert not np.isin("faults", model.pipeline_["ensemble"].validation_["family"])
