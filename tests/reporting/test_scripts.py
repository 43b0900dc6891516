"""The two commands, from a folder of files to an exit status."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        script, *arguments = command.split()
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        status = 0
        try:
            runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        except SystemExit as stop:
            status = stop.code
        return status, capsys.readouterr().out

    return run


def write(name, hum, seed):
    noise = np.random.default_rng(seed).normal(size=1024)
    Path(name).parent.mkdir(exist_ok=True)
    np.save(name, noise + hum * np.sin(np.arange(1024)))


def test_train_then_check(run):
    rows = ["file,label,rpm"]
    for index in range(12):
        write(f"old/{index}.npy", 2 * (index % 2), index)
        rows += [f"old/{index}.npy,{['healthy', 'hum'][index % 2]},{900 + index // 4}"]
    Path("labels.csv").write_text("\n".join(rows))
    status, text = run("diagnose.py labels.csv --groups RPM")
    assert status == 0
    assert "Balanced accuracy 1.00" in text
    assert "The 3 groups were held out" in " ".join(text.split())
    assert Path("training.html").is_file()

    write("new/fine.npy", 0, 20)
    assert run("check.py model.skops new --rpm 901")[0] == 0
    write("new/humming.npy", 2, 21)
    np.save("new/dead.npy", np.zeros(1024))
    Path("new/torn.npy").write_bytes(Path("new/fine.npy").read_bytes()[:500])
    status, text = run("check.py model.skops new --rpm 901")
    assert status == 1
    verdicts = dict(line.split()[:2] for line in text.splitlines()[:4])
    assert verdicts == {
        "dead.npy": "bad",
        "fine.npy": "healthy",
        "humming.npy": "hum",
        "torn.npy": "unreadable",
    }
    assert "torn.npy" in Path("report.html").read_text("utf-8")
    assert run("check.py no_model.skops new")[0] == 2


@pytest.mark.parametrize("n_files", [1, 8])
def test_without_labels_a_detector_is_fitted(run, n_files):
    for index in range(n_files):
        Path("old").mkdir(exist_ok=True)
        np.save(f"old/{index}.npy", np.random.default_rng(index).normal(size=8192))
    assert run("diagnose.py old")[0] == 0
    np.save("new.npy", np.load("old/0.npy") + 2 * np.sin(np.arange(8192)))
    status, text = run("check.py model.skops new.npy")
    assert (status, text.split()[:2]) == (1, ["new.npy", "abnormal"])
