import os

import pytest
from joining import Daemon


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("KIFUMILL_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture
def daemon_of(tmp_path):
    """Starts Daemons, and leaves none running."""
    started = []

    def start(*command):
        started.append(Daemon(tmp_path / f"daemon-{len(started)}.log", command))
        return started[-1]

    yield start
    for daemon in started:
        daemon.kill()
