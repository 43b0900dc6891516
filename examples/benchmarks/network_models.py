"""A comparison of models: what the default networks and the paper's larger ones cost.

All four run in sksignal, so the differences come from their size and their batches.
This says nothing about the speed of the implementation.
"""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from sksignal import LSTMClassifier, TransformerClassifier, papers

warnings.simplefilter("ignore", ConvergenceWarning)
X, y = np.random.default_rng(0).normal(size=(256, 1, 640)), np.arange(256) % 2
networks = {
    "default LSTM": LSTMClassifier(),
    "default Transformer": TransformerClassifier(),
    "the paper's LSTM": papers.conveyor_lstm()[-1],
    "the paper's Transformer": papers.conveyor_transformer()[-1],
}
rows = {}
for name, network in networks.items():
    network.set_params(max_epochs=2, early_stopping=False).fit(X[:16], y[:16])
    start = time.process_time()
    network.fit(X, y)
    rows[name] = {
        "parameters": network.n_parameters_,
        "CPU ms per window and epoch": 1000
        * (time.process_time() - start)
        / 2
        / len(X),
    }
print(pd.DataFrame.from_dict(rows, orient="index").round(2))
