import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("KIFUMILL_NO_SKIPS"):
        report.outcome = "failed"
    return report
