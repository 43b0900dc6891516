"""A pytest plugin, ``-p without_torch``, that skips whatever fails to import torch."""

import re

import pytest

MISSING = re.compile(r"ModuleNotFoundError.{1,3}No module named \\?'(torch|skorch)")


def skip_if_torch_is_missing(report):
    if report.failed and MISSING.search(report.longreprtext):
        report.outcome, report.longrepr = "skipped", (report.nodeid, 0, "needs torch")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skip_if_torch_is_missing((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skip_if_torch_is_missing((yield))
