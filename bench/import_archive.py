"""Measures the memory and the threads' gain of an import of one large .sgf.xz.

The archive repeats the given games. A comment pads each, or two gigabytes would take hours.
"""

import argparse
import lzma
import os
import subprocess
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

from program import KIFUMILL
from spells import alternate, ratio


def write_archive(path: Path, games: list[bytes], size: int, padding: int) -> None:
    with lzma.open(path, "wb", preset=0) as archive:
        for game in cycle(games):
            size -= archive.write(game.replace(b"(;", b"(;GC[" + b"x" * padding + b"]", 1))
            if size <= 0:
                return


def run_import(archive: Path, threads: int) -> tuple[float, int]:
    """The seconds, and the peak memory in MB."""
    with tempfile.TemporaryDirectory() as output:
        start = time.perf_counter()
        words = ["import", "--strict", f"--threads={threads}", f"--output_dir={output}", archive]
        with subprocess.Popen([KIFUMILL, *map(str, words)], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit("the import failed")
        return time.perf_counter() - start, usage.ru_maxrss // 1000


def rate(archive: Path, threads: int) -> float:
    return 1 / run_import(archive, threads)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="a folder of .sgf files")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    games = [path.read_bytes() for path in sorted(options.games.rglob("*.sgf"))]
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "all.sgf.xz")
        for name, size, padding in [("6 MB", 6 * 10**6, 0), ("2 GB, padded", 2 * 10**9, 50_000)]:
            write_archive(archive, games, size, padding)
            two, one = alternate([partial(rate, archive, n) for n in (2, 1)], options.rounds)
            peak = run_import(archive, 2)[1]
            print(f"{name}: two threads against one {ratio(two, one)}; {peak} MB at most")


if __name__ == "__main__":
    main()
