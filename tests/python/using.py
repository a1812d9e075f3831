"""The package and the program, as a user would call them."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRANSFORMER = f"--net={ROOT}/docs/transformer.py:Net"


def attempt(module, *words):
    command = [sys.executable, "-m", module, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)


def call(module, *words):
    result = attempt(module, *words)
    assert result.returncode == 0, result.stderr
    return result.stdout


def program(*words):
    return call("kifumill", *words)


def summary(module, *words):
    return json.loads(call(module, *words, "--json"))


@contextmanager
def running(*words):
    """Until the block ends, and it must then stop cleanly."""
    with subprocess.Popen([sys.executable, "-m", *map(str, words)]) as process:
        try:
            yield process
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def history(run):
    return [json.loads(line) for line in (run / "history.jsonl").read_text().splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
