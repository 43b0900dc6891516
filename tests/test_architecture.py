import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sksignal

PACKAGE = Path(sksignal.__file__).parent
# Folders follow the data, and each imports only from those before it.
ORDER = [
    "utils",
    "dsp",
    "core",
    "windowing",
    "preprocessing",
    "features",
    "fuzzy",
    "neural",
    "pipeline",
    "automatic",
    "diagnosis",
    "model_selection",
    "io",
    "reporting",
    "persistence",
    "datasets",
    "papers",
]


def imports(folder):
    """Yield the dotted path of everything that a folder imports."""
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ([*node.module.split("."), a.name] for a in node.names)


def test_the_order_lists_every_folder():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ORDER)


@pytest.mark.parametrize("folder", ORDER)
def test_imports_follow_the_data_and_touch_nothing_private(folder):
    allowed = [*ORDER[: ORDER.index(folder) + 1], "exceptions", "__version__"]
    for package, *rest in imports(folder):
        if package == "sksignal":
            assert rest[0] in allowed
        if package != "sksignal" or rest[0] not in (folder, "__version__"):
            assert not any(part.startswith("_") for part in rest), (package, rest)


def test_every_public_name_resolves_and_is_in_the_reference():
    reference = (Path(__file__).parent.parent / "docs" / "api.md").read_text().split()
    for name in set(sksignal.__all__) - {*ORDER, "exceptions"}:
        assert "Examples" in getattr(sksignal, name).__doc__, name
        assert name in reference


def test_heavy_libraries_load_only_on_first_use():
    program = (
        "import sys, sksignal.datasets\n"
        "from sksignal import GeneticNeuroFuzzyClassifier, JordanRNNClassifier\n"
        "from sksignal import SignalClassifier, load_model, window_length_curve\n"
        "sksignal.LSTMClassifier()\n"
        "print(*{'torch', 'skorch', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == []
