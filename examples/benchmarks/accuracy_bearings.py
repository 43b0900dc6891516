"""Bearing diagnosis with no training, and on another rig than the training data."""

from functools import partial

import numpy as np
import pandas as pd
from real_data import FAULT_ORDERS, load_task
from scipy.signal import lfilter

from sksignal import BearingFaultClassifier, SignalClassifier, bearing_orders
from sksignal.datasets import make_bearing

# No geometry is published for uestc. These orders were fitted to its lines.
ORDERS = FAULT_ORDERS | {
    "uestc": {"inner": 4.95, "outer": 3.05, "ball": 3.98, "cage": 0.38}
}
STATED = (0.95, 1, 1.04)
N_HEALTHY = 400


def rig(name, stated=1):
    """Return a rig's recordings with their own orders, at a misstated speed."""
    task = load_task(name)
    task.data = [
        x.replace(
            fault_orders=ORDERS[name], conditions={"rpm": stated * x.conditions["rpm"]}
        )
        for x in task.data
    ]
    task.target = np.where(task.target == "normal", "healthy", task.target)
    return task


def untrained():
    recalls = {}
    for stated in STATED:
        answers = []
        for name in ORDERS:
            # The speeds of uestc are up to 7 % off as they are.
            task = rig(name, 1 if name == "uestc" else stated)
            answer = BearingFaultClassifier().predict(task.data)
            answers.append(
                pd.DataFrame({"rig": name, "state": task.target, "answer": answer})
            )
        table = pd.concat(answers, ignore_index=True)
        recall = (table.answer == table.state).groupby([table.rig, table.state]).mean()
        by_rig = recall.drop("ball", level="state").groupby("rig").mean()
        recall["mean of the rigs", "without ball"] = by_rig.mean()
        recalls[stated] = recall
        if stated == 1:
            print(pd.crosstab([table.rig, table.state], table.answer), end="\n\n")
    print(f"Recall by stated speed:\n{pd.DataFrame(recalls).round(3)}\n")


def transfer():
    cwru = rig("cwru")
    model = SignalClassifier(random_state=0).fit(cwru.data, cwru.target, cwru.groups)
    for stated in (0.97, 1.03):
        mfpt = rig("mfpt", stated)
        score = model.score(mfpt.data, mfpt.target)
        print(f"Trained on CWRU, on MFPT at {stated} times its speed: {score:.3f}")


def other_geometries():
    """Count the alarms that a real machine's other lines raise by coincidence."""
    rng, task = np.random.default_rng(0), rig("uestc")
    X = [
        task.data[row].replace(
            fault_orders=bearing_orders(
                int(rng.integers(7, 17)), rng.uniform(0.12, 0.25), 1
            )
        )
        for row in np.flatnonzero(task.target == "healthy").repeat(6)
    ]
    answers = pd.Series(BearingFaultClassifier().predict(X)).value_counts()
    print(f"Healthy uestc, at random geometries: {answers.to_dict()}")


def noise(x, angle, rng):
    return rng.normal(size=len(x))


def gears(x, angle, rng):
    """Add four harmonics of a gear mesh, with sidebands in amplitude and phase."""

    def wave(order):
        return np.cos(order * angle + rng.uniform(0, 7))

    teeth, depths = rng.integers(13, 45), rng.uniform(0, 0.5, 3)
    for k in range(1, min(5, int(np.pi / (teeth * angle[1])) + 1)):
        amplitude = 1 + sum(d / m * wave(m) for m, d in enumerate(depths, 1))
        phase = k * teeth * angle + rng.uniform(0, 0.5) * wave(1) + rng.uniform(0, 7)
        x = x + rng.lognormal(1, 0.7) / k * amplitude * np.cos(phase)
    return x


def spikes(x, angle, rng):
    """Add up to 20 spikes of about 16 standard deviations, which may ring."""
    force, n = np.zeros(len(x)), rng.integers(1, 21)
    force[rng.integers(len(x), size=n)] = rng.lognormal(2.8, 0.6, n)
    ringing = lfilter([1], [1, -1.8 * np.cos(rng.uniform(0.5, 2.5)), 0.81], force)
    return x + (ringing if rng.random() < 0.5 else force)


def modulated(x, angle, rng, n_harmonics=10):
    depths, phases = rng.uniform(0, [[0.14], [7]], (2, n_harmonics))
    waves = np.cos(np.outer(angle, np.arange(1, n_harmonics + 1)) + phases)
    return x * (1 + waves @ depths)


def hum(x, angle, rng):
    mains = 2 * np.pi * rng.choice([50, 60]) * np.arange(len(x)) / 12_000
    return modulated(x, 2 * mains, rng, 3) + np.cos(mains) + np.cos(3 * mains) / 2


def healthy(effects, rng):
    """Return a simulated healthy bearing, with a stated speed up to 5 % off."""
    rpm, seed = rng.uniform(900, 3000), rng.integers(2**31)
    (run,) = make_bearing(1, rpm=[rpm], states=["healthy"], random_state=seed).data
    x = run.data[0] / run.data.std()
    angle = 2 * np.pi * rpm / 60 * np.arange(len(x)) / run.sampling_rate
    for effect in effects:
        x = effect(x, angle, rng)
    return run.replace(
        x,
        conditions={"rpm": rpm * rng.uniform(0.95, 1.05)},
        fault_orders=ORDERS[rng.choice(list(ORDERS))],
    )


def false_alarms():
    rng, shares = np.random.default_rng(2024), {}
    for name, effects in {
        "white noise": [noise],
        "gear tones and stray spikes": [gears, spikes],
        "shaft and mains modulation": [modulated, hum],
        "all four, with the gear tones modulated": [gears, spikes, modulated, hum],
    }.items():
        draw = partial(healthy, effects, rng)
        answers = BearingFaultClassifier().predict([draw() for _ in range(N_HEALTHY)])
        shares[name] = {
            "a fault": np.mean(~np.isin(answers, ["healthy", "unknown"])),
            "unknown": np.mean(answers == "unknown"),
        }
    print(f"\nOf {N_HEALTHY} healthy recordings each:\n{pd.DataFrame(shares).T}")


if __name__ == "__main__":
    untrained()
    transfer()
    other_geometries()
    false_alarms()
