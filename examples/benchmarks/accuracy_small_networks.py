"""The small networks on the simulated arm and on the real beam."""

import numpy as np
import pandas as pd
from real_data import load_task
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline as make_table_pipeline
from sklearn.preprocessing import StandardScaler

from sksignal import (
    DWTBands,
    DWTFeatures,
    FFTBandMean,
    Flatten,
    GaussianDenoiser,
    JordanRNNClassifier,
    LevenbergMarquardtClassifier,
    ServiceLifeEstimator,
    SlidingWindow,
    make_pipeline,
)
from sksignal.datasets import make_robot_arm

SEEDS = range(5)
PAPER = {"activation": "sigmoid", "loss": "squared_error"}
NETWORKS = {"MLP": LevenbergMarquardtClassifier, "Jordan": JordanRNNClassifier}


def arm_scores(seed):
    arm = make_robot_arm(200, random_state=seed)
    statistics = DWTFeatures("db4", 8, statistics=["rms"], approximation=False)
    X_train, X_test, y_train, y_test = train_test_split(
        statistics.fit_transform(arm.data),
        arm.target,
        train_size=0.7,
        stratify=arm.target,
        random_state=seed,
    )
    return {
        f"{name}, {setting}": Network(random_state=seed, **options)
        .fit(X_train, y_train)
        .score(X_test, y_test)
        for setting, options in {"paper's": PAPER, "default": {}}.items()
        for name, Network in NETWORKS.items()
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

    bands = [GaussianDenoiser(1), DWTBands("haar", 3, approximations="all")]
    rows = []
    for seed in SEEDS[:3]:  # each takes over a minute
        network = LevenbergMarquardtClassifier(7, random_state=seed, **PAPER)
        chain = make_pipeline(*bands, SlidingWindow(1), Flatten(), network)
        rows.append({"MLP, paper's": beam_score(chain, beam.data, beam)})
    show("Real beam: balanced accuracy of the paper's Haar chain, by seed", rows)

    d1 = [x[:1] for x in make_pipeline(*bands).fit_transform(np.array(beam.data))]
    sound = [d1[i] for i in np.flatnonzero(beam.target == "healthy")]
    index = pd.Series(ServiceLifeEstimator().fit(sound).predict(d1))
    print("Real beam: quartiles of the service-life index on the d1 band")
    print(index.groupby(beam.target).quantile([0.25, 0.5, 0.75]).unstack().round(2))


if __name__ == "__main__":
    main()
