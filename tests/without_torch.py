"""A pytest plugin, ``-p without_torch``, that skips whatever fails to import torch."""

import re

import pytest

IMPORT = re.compile(rb"^(import|from) (torch|skorch)", re.MULTILINE)
MISSING = re.compile(r"ModuleNotFoundError.{1,3}No module named \\?'(torch|skorch)")


def pytest_ignore_collect(collection_path):
    if collection_path.suffix == ".py" and IMPORT.search(collection_path.read_bytes()):
        return True
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed and MISSING.search(report.longreprtext):
        report.outcome, report.longrepr = "skipped", (report.nodeid, 0, "needs torch")
    return report
