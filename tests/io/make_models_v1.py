"""Write the saved models of format version 1, which every later release must open.

Once the format is released, these files stay as they are: without ``--replace`` the
script only adds those of new estimators. Run it from the repository's root:

    PYTHONPATH=tests python tests/io/make_models_v1.py
"""

import sys
from pathlib import Path

import numpy as np
from saved_models import fitted_models, short_answer

from sksignal import save_model

if __name__ == "__main__":
    folder = Path(__file__).with_name("models_v1")
    for name, build in fitted_models().items():
        path = folder / f"{name}.skops"
        if "--replace" in sys.argv or not path.exists():
            save_model(model := build(), path)
            np.save(path.with_suffix(".npy"), short_answer(model))
