"""Every Python snippet in the README and the manual runs, a page at a time."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SNIPPET = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("docs/methods/*.md")]
SCRIPTS = {
    page.relative_to(ROOT).as_posix(): "\n".join(snippets)
    for page in sorted(PAGES)
    if (snippets := SNIPPET.findall(page.read_text(encoding="utf-8")))
}


@pytest.mark.manual
@pytest.mark.parametrize("page", SCRIPTS)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    (tmp_path / "page.py").write_text(SCRIPTS[page], encoding="utf-8")
    result = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
