"""The small networks on the simulated arm and on the real beam."""

import numpy as np
import pandas as pd
from real_data import load_task
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline as make_table_pipeline
from sklearn.preprocessing import StandardScaler

from sksignal import (
    FFTBandMean,
    JordanRNNClassifier,
    LevenbergMarquardtClassifier,
    ServiceLifeEstimator,
    papers,
)
from sksignal.datasets import make_robot_arm

SEEDS = range(5)
PUBLISHED = {"MLP": papers.robot_arm_mlp, "Jordan": papers.robot_arm_jordan}
NETWORKS = {"MLP": LevenbergMarquardtClassifier, "Jordan": JordanRNNClassifier}


def arm_scores(seed):
    arm = make_robot_arm(200, random_state=seed)
    statistics = papers.robot_arm_mlp("rms")[0]
    X_train, X_test, y_train, y_test = train_test_split(
        statistics.fit_transform(arm.data),
        arm.target,
        train_size=0.7,
        stratify=arm.target,
        random_state=seed,
    )
    networks = {
        f"{name}, paper's": make("rms", random_state=seed)[-1]
        for name, make in PUBLISHED.items()
    } | {
        f"{name}, default": Network(random_state=seed)
        for name, Network in NETWORKS.items()
    }
    return {
        name: network.fit(X_train, y_train).score(X_test, y_test)
        for name, network in networks.items()
    }


def beam_score(model, X, beam):
    predicted = cross_val_predict(model, X, beam.target, cv=PredefinedSplit(beam.folds))
    return balanced_accuracy_score(beam.target, predicted)


def show(title, rows):
    table = pd.DataFrame(rows).T
    table["mean"] = table.mean(axis=1)
    print(f"{title}\n{table.round(4)}\n", flush=True)


def main():
    show("Simulated arm: accuracy from band RMS, by seed", map(arm_scores, SEEDS))

    beam = load_task("beam")
    levels = FFTBandMean(32, log=True).fit_transform(beam.data)
    show(
        "Real beam: balanced accuracy from 32 log bands, by seed",
        [
            {
                name: beam_score(
                    make_table_pipeline(StandardScaler(), Network(random_state=seed)),
                    levels,
                    beam,
                )
                for name, Network in NETWORKS.items()
            }
            for seed in SEEDS
        ],
    )

    # These recordings are signals already, so the inverse FFT is left out. One time
    # sample in 67 keeps a fit to seconds.
    rows = []
    for seed in SEEDS[:3]:
        chain = papers.beam_network(random_state=seed)[1:]
        chain.set_params(slidingwindow__step=67)
        rows.append({"MLP, paper's": beam_score(chain, beam.data, beam)})
    show("Real beam: balanced accuracy of the paper's Haar chain, by seed", rows)

    d1 = [x[:1] for x in chain[:2].fit_transform(np.array(beam.data))]
    healthy = [d1[i] for i in np.flatnonzero(beam.target == "healthy")]
    index = pd.Series(ServiceLifeEstimator(paper_index=True).fit(healthy).predict(d1))
    print("Real beam: quartiles of the service-life index on the d1 band")
    print(index.groupby(beam.target).quantile([0.25, 0.5, 0.75]).unstack().round(2))


if __name__ == "__main__":
    main()
