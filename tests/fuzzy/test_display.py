from copy import deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sksignal import RuleDisplay, explain


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def cells(display):
    """Return the texts in each cell of a map that is ten wide."""
    found = {}
    for text in display.ax_.texts:
        x, y = text.get_position()
        found.setdefault(10 * int(y) + int(x), []).append(text.get_text())
    return found


def test_the_map_shows_each_rule_at_its_node_with_its_rows(wine, wine_model):
    X = wine[0][::20]
    strongest = explain(wine_model, X).to_numpy().argmax(axis=1)
    listed = cells(RuleDisplay.from_estimator(wine_model, X))
    counted = cells(RuleDisplay.from_estimator(wine_model))
    for rule, node in enumerate(wine_model.phases_["refinement"]["nodes"]):
        assert counted[node] == [f"R{rule}", f"n={wine_model.hits_[rule].sum()}"]
        rows = [int(row) for row in listed[node][1].split()]
        assert rows == np.flatnonzero(strongest == rule).tolist()


def test_the_map_follows_a_deleted_rule(wine_model):
    model = deepcopy(wine_model)
    for name in ("centers_", "widths_", "consequents_"):
        setattr(model, name, getattr(model, name)[1:])
    nodes = model.phases_["refinement"]["nodes"][1:]
    assert list(cells(RuleDisplay.from_estimator(model))) == nodes.tolist()


def test_evolution_draws_the_history(wine_model):
    axes = RuleDisplay(wine_model).plot_evolution().ax_
    for ax, key in zip(axes, ["fitness", "n_rules", "diversity"], strict=True):
        assert_array_equal(ax.lines[0].get_ydata(), wine_model.history_[key])


def test_a_decision_draws_the_shares(wine, wine_model):
    X, ax = wine[0], plt.subplots()[1]
    assert RuleDisplay(wine_model, X).plot_decision(70, ax=ax).ax_ is ax
    expected = explain(wine_model, X).iloc[70].sort_values(ascending=False)
    assert_allclose([bar.get_width() for bar in ax.patches], expected[:15])
    assert wine_model.predict(X)[70] in ax.get_title()


def test_memberships_are_in_the_units_before_the_scaler(wine, quick):
    X, y = wine[0][["proline"]], wine[1]
    model = make_pipeline(StandardScaler(), quick).fit(X, y)
    ax = RuleDisplay(model, X, y).plot_memberships(1).ax_
    x, membership = ax.lines[0].get_data()
    scaled = (x - X.proline.mean()) / X.proline.std(ddof=0)
    z = (scaled - quick.centers_[1, 0]) / quick.widths_[1, 0]
    assert_allclose(membership, np.exp(-(z**2)))
    assert ax.get_xlabel() == "proline"
    assert 0 < ax.get_xlim()[0] < X.proline.median() < ax.get_xlim()[1] < 2000
    lanes = [patch.get_data() for patch in ax.patches[:3]]
    ceilings = [0, *(lane.baseline for lane in lanes)]
    assert all(
        lane.values.max() < top for lane, top in zip(lanes, ceilings, strict=False)
    )


def test_users_text_stays_text(wine, quick):
    X, labels = wine[0][["hue"]], np.array(["$\\bad{$", "_hidden"])
    quick.fit(X, labels[(wine[1] == "barolo").astype(int)])
    display = RuleDisplay(quick, X, feature_names=["$^$"])
    for plot in (display.plot_map, display.plot_decision, display.plot_memberships):
        plot().figure_.draw_without_rendering()
        shown = [text.get_text() for text in display.ax_.get_legend().get_texts()]
        assert shown == labels.tolist()


def test_misuse_is_named(wine, wine_model):
    with pytest.raises(ValueError, match="needs data"):
        RuleDisplay(wine_model).plot_decision()
    display = RuleDisplay(wine_model, wine[0])
    with pytest.raises(ValueError, match="0 to 177"):
        display.plot_decision(178)
    with pytest.raises(ValueError, match="rule must be"):
        display.plot_memberships(99)
    with pytest.raises(ValueError, match="needs 3"):
        display.plot_evolution(ax=plt.subplots()[1])
