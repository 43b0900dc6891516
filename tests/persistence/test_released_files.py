"""Files of every released format keep their answers."""

import json
import os
import subprocess
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from saved_models import (
    LABELS,
    Peak,
    all_cases,
    answers,
    case,
    cycles,
    fit,
    inputs,
    rescaled,
    short,
)
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning

from sksignal import diagnose, load_model, save_model
from sksignal.persistence._models import FORMAT_VERSION

TESTS = Path(__file__).parents[1]
FOLDERS = ["io/models_v1", "persistence/format_1", "persistence/format_2"]
FILES = [
    path
    for folder in FOLDERS
    for path in sorted((TESTS / folder).glob("*.skops"))
    if find_spec("torch")
    or path.stem not in ("LSTMClassifier", "TransformerClassifier")
]


def check_answers(path):
    """Load a file, and compare its answers with those on record."""
    model = load_model(path, trusted=[Peak])
    assert repr(clone(model)) == repr(model)
    if path.parent.name == "models_v1":  # These keep one method's answers.
        found = answers(model, X := inputs(model))
        expected = {next(iter(found)): np.load(path.with_suffix(".npy"))}
    else:
        found = answers(model, X := rescaled(case(path.stem)[1]))
        expected = dict(np.load(path.with_suffix(".npz")))
    for method, values in expected.items():
        if values.dtype.kind == "U":
            assert_array_equal(short(found[method]), values, err_msg=str(path))
        else:
            assert_allclose(short(found[method]), values, 1e-4, 1e-6, err_msg=str(path))
    return model, X, found


@pytest.mark.parametrize(
    "path", [p for p in FILES if p.parent.name[-1] == "1"], ids=lambda p: p.stem
)
def test_a_format_1_file_answers_prints_and_is_saved_again(path, tmp_path):
    model, X, found = check_answers(path)
    assert type(model).__name__ in model._repr_html_()
    save_model(model, tmp_path / "again.skops")
    again = load_model(tmp_path / "again.skops", trusted=[Peak])
    assert_equal(answers(again, X), found)


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("name", ["search", "SignalPipeline"])
def test_a_format_1_clone_fits_to_the_same_penalty(name):
    model = load_model(TESTS / "io" / "models_v1" / f"{name}.skops")
    X = inputs(model)
    assert_allclose(fit(clone(model)).predict_proba(X), model.predict_proba(X), 1e-2)


def test_a_format_1_model_gets_the_checks_that_need_no_training():
    path = TESTS / "persistence" / "format_1" / "default_faults.skops"
    model, (x, *_), _ = check_answers(path)
    fast = x.replace(conditions={"rpm": 3 * model.rpm_range_[1]})
    found = diagnose(model, [x, 0 * x, fast])
    assert found.status.tolist() == ["ok", "bad_signal", "unknown"]
    assert found.label[0] == model.predict([x, 0 * x])[0]


def test_every_estimator_and_scenario_has_a_file_of_the_current_format():
    """If this fails for a new estimator, run make_models.py."""
    folder = TESTS / "persistence" / f"format_{FORMAT_VERSION}"
    assert {path.stem for path in folder.glob("*.skops")} == set(all_cases())


def test_a_default_classifiers_pipeline_opens_on_its_own(tmp_path):
    whole = TESTS / "persistence" / "format_1" / "default_cycles.skops"
    with ZipFile(whole) as old, ZipFile(tmp_path / "part.skops", "w") as new:
        schema = json.loads(old.read("schema.json"))
        schema |= schema["content"]["content"]["pipeline_"]
        new.writestr("schema.json", json.dumps(schema))
        for name in set(old.namelist()) - {"schema.json"}:
            new.writestr(name, old.read(name))
    pipeline, X = load_model(tmp_path / "part.skops"), rescaled(cycles())
    expected = np.load(whole.with_suffix(".npz"))["predict_proba"]
    assert_allclose(pipeline.predict_proba(X).ravel(), expected, 1e-4, 1e-6)
    assert fit(clone(pipeline), cycles()).score(cycles(), LABELS) == 1


def test_the_files_answer_the_same_in_a_fresh_process():
    run = subprocess.run(
        [sys.executable, __file__],
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(map(str, [TESTS, TESTS.parent]))},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert set(run.stdout.split()) == {Path(folder).name for folder in FOLDERS}


if __name__ == "__main__":
    warnings.simplefilter("error", InconsistentVersionWarning)
    for path in FILES:
        check_answers(path)
        print(path.parent.name)
