"""The package and the program, as a user would call them."""

import importlib.util
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
TRANSFORMER = f"--net={ROOT}/docs/transformer.py:Net"
TRAINERS = ("kifumill.run", "kifumill.train")


def in_a_process(module, *words):
    command = [sys.executable, "-m", module, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)


def in_this_process(module, *words):
    """Starting PyTorch again would take longer than most of the commands do."""
    import torch

    with ExitStack() as stack:
        # The program's part writes to the descriptors, and Python's part to its streams.
        files = [stack.enter_context(tempfile.TemporaryFile("a+", buffering=1)) for _ in range(2)]
        for descriptor, file, redirect in zip((1, 2), files, (redirect_stdout, redirect_stderr)):
            stack.callback(os.close, saved := os.dup(descriptor))
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(file.fileno(), descriptor)
            stack.enter_context(redirect(file))
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.enter_context(mock.patch("sys.argv", [module, *map(str, words)]))
        stack.enter_context(mock.patch.dict(os.environ))
        status = 0
        try:
            runpy.run_path(importlib.util.find_spec(module).origin, run_name="__main__")
        except SystemExit as ending:
            status = ending.code
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(words, status, *(file.read() for file in files))


def attempt(module, *words):
    return (in_this_process if module in TRAINERS else in_a_process)(module, *words)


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


def fresh_examples(run, **settings):
    """From new games of the run's model. A tiny run's holdout may be a single short game."""
    import kifumill.torch

    play = kifumill.torch.Evaluator(kifumill.torch.load(run))
    settings |= {"base_dir": run, "output_dir": run / "fresh", "threads": 1, "holdout_pct": 0}
    kifumill.selfplay(play, num_examples=2000, **settings)
    return kifumill.read(run / "fresh")


def history(run):
    return [json.loads(line) for line in (run / "history.jsonl").read_text().splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
