"""Write saved models and their answers, which every later release must reproduce.

Once a format is released its files stay as they are, so without ``--replace`` the
script only adds those that are missing. Run it from the repository's root, on the
oldest supported scikit-learn, whose files all later ones must open:

    PYTHONPATH=tests python tests/persistence/make_models.py tests/persistence/format_2

The files in ``format_1`` are the scenarios, written by sksignal 0.1.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from saved_models import all_cases, answers, case, fit, rescaled, short

from sksignal import save_model

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=all_cases())
    parser.add_argument("--replace", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for name in options.names:
        path = options.folder / f"{name}.skops"
        if options.replace or not path.exists():
            model, X = case(name)
            save_model(fit(model, X), path)
            found = answers(model, rescaled(X))
            kept = {method: short(values) for method, values in found.items()}
            np.savez_compressed(path.with_suffix(".npz"), allow_pickle=False, **kept)
