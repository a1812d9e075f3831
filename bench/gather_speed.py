"""Measures `kifumill gather` on a folder of record files, such as `kifumill import` writes.

  speed    one core beside TensorFlow (tf_gather.py), and two cores beside one
  memory   time and peak memory with --memory_mb=256, at the input and at ten times it
  history  a pass over 100 new games when a million have been gathered

Usage: $(scripts/conda-env tensorflow)/bin/python bench/gather_speed.py WHAT RECORDS
"""

import argparse
import json
import os
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from program import KIFUMILL
from spells import alternate, ratio, spread

CPUS = sorted(os.sched_getaffinity(0))


@dataclass
class Pass:
    seconds: float  # Of the whole process.
    examples: int
    peak_mb: float


def pinned(cores: int) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, CPUS[:cores]))]


def gather(run: Path, *flags: str, cores: int = 1, program: str = KIFUMILL) -> Pass:
    command = [*pinned(cores), program, "gather", f"--base_dir={run}", "--json", *flags]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        summary = json.load(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return Pass(time.perf_counter() - start, summary["examples"], usage.ru_maxrss / 1024)


def gather_afresh(run: Path, *flags: str, cores: int = 1, program: str = KIFUMILL) -> Pass:
    shutil.rmtree(run / "data/training_chunks", ignore_errors=True)
    return gather(run, *flags, cores=cores, program=program)


def make_run(run: Path, records: Path, copies: int = 1) -> Path:
    for copy in range(copies):
        shutil.copytree(records, run / f"data/selfplay/000000-model/{copy}")
    os.sync()
    return run


def chunk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*.tfrecord.zz"))


def speed(records: Path, scratch: Path, rounds: int) -> None:
    run = make_run(scratch / "run", records)
    examples = gather_afresh(run).examples
    script = Path(__file__).with_name("tf_gather.py")

    def tensorflow() -> float:
        shutil.rmtree(scratch / "peer", ignore_errors=True)
        command = [*pinned(1), sys.executable, str(script), str(records), str(scratch / "peer")]
        return float(subprocess.check_output(command, stderr=subprocess.DEVNULL))

    peer, one, two = alternate(
        [
            tensorflow,
            lambda: gather_afresh(run).seconds,
            lambda: gather_afresh(run, cores=2).seconds,
        ],
        rounds,
    )
    for name, seconds, chunks in [
        ("TensorFlow, one core", peer, scratch / "peer"),
        ("kifumill, one core", one, run / "data/training_chunks"),
        ("kifumill, two cores", two, run / "data/training_chunks"),
    ]:
        rates = spread([examples / each for each in seconds], ",.0f")
        print(f"{name}: {rates} examples a second, {chunk_bytes(chunks) / examples:.1f} bytes each")
    print(f"one core against TensorFlow: {ratio(peer, one)}")
    print(f"two cores against one: {ratio(one, two)}")


def memory(records: Path, scratch: Path, rounds: int) -> None:
    times = []
    for copies in (1, 10):
        run = make_run(scratch / str(copies), records, copies)
        passes = [gather_afresh(run, "--memory_mb=256") for _ in range(rounds)]
        seconds, peak = [each.seconds for each in passes], max(each.peak_mb for each in passes)
        print(f"{passes[0].examples:,} examples: {spread(seconds)} s, at most {peak:.0f} MB")
        times.append(statistics.median(seconds))
    print(f"ten times the input takes {times[1] / times[0]:.1f} times as long")


def first_record(game: bytes) -> bytes:
    plain = zlib.decompress(game)
    return zlib.compress(plain[: struct.unpack_from("<Q", plain)[0] + 16])


def add_games(folder: Path, game: bytes, count: int) -> None:
    """Hard links to a few files, under names like those of self-play."""
    folder.mkdir(parents=True, exist_ok=True)
    source = ""
    for number in range(count):
        name = f"{folder}/{time.time_ns() // 1000}-worker-17-{os.urandom(8).hex()}.tfrecord.zz"
        if number % 10_000 == 0:
            Path(source := name).write_bytes(game)
        else:
            os.link(source, name)


def after_a_million(
    records: Path, run: Path, models: int, program: str = KIFUMILL
) -> Callable[[], float]:
    """Gathers a million games. Each call of the result adds 100, and times a pass."""
    game = min(records.rglob("*.tfrecord.zz")).read_bytes()
    folders = [run / f"data/selfplay/{model:06}-model" for model in range(models)]
    for folder in folders:
        add_games(folder, first_record(game), 1_000_000 // models)
    gather(run, cores=2, program=program)
    os.sync()

    def one_pass() -> float:
        add_games(folders[-1], game, 100)
        return gather(run, program=program).seconds

    return one_pass


def history(records: Path, scratch: Path, rounds: int, models: int) -> None:
    (seconds,) = alternate([after_a_million(records, scratch, models)], rounds)
    print(f"100 new games after a million, of {models} models: {spread(seconds, '.3f')} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "memory", "history"])
    parser.add_argument("records", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--models", type=int, default=50, help="folders for the million games")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "history":
            history(arguments.records, Path(scratch), arguments.rounds, arguments.models)
        else:
            measure = speed if arguments.what == "speed" else memory
            measure(arguments.records, Path(scratch), arguments.rounds)


if __name__ == "__main__":
    main()
