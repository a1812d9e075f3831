"""Runs on a small disk in memory. Mounting it needs root."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import pytest
from scenario import PROGRAM, TINY, Scenario

SETTINGS = [*TINY, "--train_ratio=2", "--sgf_pct=1", "--threads=1"]


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=6m", "none", folder], check=False
    ).returncode:
        (pytest.fail if os.environ.get("KIFUMILL_NO_SKIPS") else pytest.skip)("cannot mount a disk")
    yield folder
    subprocess.run(["umount", folder], check=True)


def kifumill(*words):
    command = [PROGRAM, *map(str, words), "--json"]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def report_on(run):
    report = json.loads(kifumill("inspect", run).stdout)
    assert report["agrees"], report
    return report


@pytest.mark.parametrize("command", [["run", "--num_games=5"], ["gather"]])
def test_a_run_stops_before_the_disk_is_full_and_pruning_frees_a_full_one(disk, command):
    run = disk / "run"
    # Pruning spares the window's games. Where a random network's are very short, those of a larger
    # window would fill this disk, since each file takes a page.
    stopped = kifumill("run", f"--base_dir={run}", *SETTINGS, "--window=400")
    assert stopped.returncode == 1 and "the disk is nearly full" in stopped.stderr
    assert shutil.disk_usage(disk).free > 0
    report = report_on(run)
    assert report["pruned_files"] == 0
    assert "disk_runs_out" in [finding["kind"] for finding in report["findings"]]

    fill(disk)
    pruned = kifumill(*command, f"--base_dir={run}", "--max_disk_mb=1")
    assert pruned.returncode == 0, pruned.stderr
    assert shutil.disk_usage(disk).free > 2 << 20
    assert report_on(run)["pruned_files"] > 0


def test_a_worker_stops_before_the_disk_is_full(disk):
    # Quicker games would fill so small a reserve between two looks at the disk.
    assert kifumill("bootstrap", f"--base_dir={disk}", *TINY, "--num_readouts=100").returncode == 0
    stopped = kifumill("selfplay", f"--base_dir={disk}", "--run_forever", "--threads=1")
    assert stopped.returncode == 1 and "the disk is nearly full" in stopped.stderr


def test_a_worker_elsewhere_sends_its_spool_from_a_full_disk(disk, tmp_path):
    scenario = Scenario(1, tmp_path)
    scenario.bootstrap()
    with scenario.home() as joining:
        worker = ["selfplay", *joining, f"--base_dir={disk}", "--threads=1", "--games_per_file=1"]
        assert kifumill(*worker, "--num_games=1").returncode == 0
        # As a worker leaves it that was stopped while the home was away.
        (spool,) = disk.glob("spool/*")
        played = tmp_path / "played"
        scenario.do("selfplay", f"--output_dir={played}", "--holdout_pct=0", "--num_games=300")
        for file in played.iterdir():
            name = file.name.replace(".", "-", file.name.count(".") - 2)
            shutil.copy(file, spool / "games" / name.replace(".tf", ".000000-bootstrap.tf"))
        shutil.rmtree(spool / "models")
        fill(disk)
        sent = kifumill(*worker, "--num_games=5")
    assert sent.returncode == 0, sent.stderr
    assert json.loads(sent.stdout)["uploaded"] == 305
