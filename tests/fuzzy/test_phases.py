"""The arithmetic inside the phases, against the same formulas written out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import softmax

from sksignal.fuzzy._evolution import Evolution
from sksignal.fuzzy._map import map_rules
from sksignal.fuzzy._rules import Rules
from sksignal.fuzzy._table import Table
from sksignal.fuzzy._votes import CLOSENESS, Votes


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_gradients_match_finite_differences(level):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 4)), rng.integers(2, size=40)
    centers, logits = rng.normal(size=(3, 4)), rng.normal(size=(3, 2))
    sharpness = rng.uniform(0.3, 1, (3, 4)) * (1 - np.eye(3, 4))

    def forward(step):
        shift, stretch = step[:24].reshape(2, 3, 4) * (sharpness > 0)
        z = ((X[:, None] - centers) * sharpness - shift) * np.exp(stretch)
        distances = np.linalg.norm(z**2, 2**level, axis=2)
        votes = 0.99 * softmax(logits + step[24:].reshape(3, 2), axis=1) + 0.005
        right_votes = np.exp(-distances) * votes[:, y].T
        right = right_votes.sum(axis=1) + np.exp(-9) / 2
        total = np.exp(-distances).sum(axis=1) + np.exp(-9)
        misfit = distances - stretch.sum(axis=1) / 3
        return np.log(total / right), right_votes / right[:, None], misfit

    def loss(step):
        log_loss, _, misfit = forward(step)
        ownership = forward(0 * step)[1]
        return np.mean(log_loss + CLOSENESS * (ownership * misfit).sum(axis=1))

    columns, *parts = (a.astype(np.float32, "C") for a in (X.T, centers, sharpness))
    rules = Rules(*parts, softmax(logits, axis=1), np.arange(3))
    gradients = Votes(rules, columns, y, level).gradients()
    ours = np.concatenate([gradient.ravel() for gradient in gradients])
    assert_allclose(ours, approx_fprime(np.zeros(30), loss), rtol=0.03, atol=2e-5)


def test_fitness_from_remembered_votes_is_the_log_loss_plus_the_cost():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 3
    table = Table(X, y, rng.uniform(1, 2, 60), None, rng)
    candidates, winners = map_rules(table, (4, 4), rng)
    evolution = Evolution(
        table,
        candidates,
        winners,
        population_size=6,
        max_rules=8,
        rule_cost=0.01,
        rng=rng,
    )
    for _ in range(10):
        evolution.step()

    best = evolution.best()
    z = (table.X[:, None] - best.centers) * best.sharpness
    is_own = winners[:, None] == best.nodes
    trust = 1 - 0.9 * is_own / is_own.sum(axis=0).clip(1)
    firing = np.exp(-(z**2)).min(axis=2) * trust
    proba = firing @ (0.99 * best.consequents + 0.01 / 3) / firing.sum(1, keepdims=True)
    loss = -table.weights @ np.log(proba[np.arange(60), table.y])
    expected = loss + 0.01 * len(best.nodes)
    assert evolution.history()["fitness"][-1] == pytest.approx(expected, rel=1e-5)


def test_the_sample_of_a_large_table_keeps_rare_classes_and_their_weight():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [9997, 3])
    table = Table(rng.normal(size=(10_000, 1)), y, np.ones(10_000), None, rng)
    sampled = table.y[table.sample]
    assert sorted(np.bincount(sampled)) == [3, 1024]
    assert_allclose(np.sort(np.bincount(sampled, table.sample_weights)), [3e-4, 0.9997])
