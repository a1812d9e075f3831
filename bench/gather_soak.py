"""Kills self-play workers and the gather daemon at random, on a disk that fills now and then.

Afterwards the chunks must hold exactly the examples of the games, and no chunk may have changed.
The records are compared here, without kifumill's own audit. The disk is a tmpfs in a private mount
namespace, which needs no root.

Usage: python3 bench/gather_soak.py [--kills=200]
"""

import argparse
import hashlib
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from program import KIFUMILL

WORKERS = 4
PLENTY = 4 << 30
FULL = ("No space left on device", "disk is full")


class Role:
    """A process that is started again whenever it has ended."""

    def __init__(self, log: Path, *words: str) -> None:
        self.log, self.command, self.kills = log, list(words), 0
        self.process = self.start()

    def start(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(self.command, stdout=log, stderr=log)

    def revive(self) -> None:
        if (status := self.process.poll()) is not None:
            assert status in (1, -9), f"{self.command} ended with {status}"
            self.process = self.start()

    def kill(self) -> None:
        self.process.kill()
        self.kills += self.process.wait() == -9

    def full_disks(self) -> int:
        return sum(map(self.log.read_text().count, FULL))


def count_records(files: Iterable[Path]) -> Counter[bytes]:
    records: Counter[bytes] = Counter()
    for path in files:
        data, at = zlib.decompress(path.read_bytes()), 0
        while at < len(data):
            end = at + struct.unpack_from("<Q", data, at)[0] + 16
            records[hashlib.sha1(data[at:end]).digest()] += 1
            at = end
    return records


def set_free_space(disk: Path, free_bytes: int) -> None:
    """Resizes the disk. It fails harmlessly if a writer has outgrown the new size meanwhile."""
    option = f"remount,size={shutil.disk_usage(disk).used + free_bytes}"
    subprocess.run(["mount", "-o", option, disk], stderr=subprocess.DEVNULL, check=False)


def soak(disk: Path, logs: Path, kills: int, chance: random.Random) -> bool:
    run = disk / "run"
    base, chunks = f"--base_dir={run}", run / "data/training_chunks"
    tiny = ["--board_size=7", "--trunk_layers=1", "--conv_width=8"]
    subprocess.run([KIFUMILL, "bootstrap", base, *tiny], check=True, stdout=subprocess.DEVNULL)
    # Workers yield to the daemon, so that it gets as far as its commits between kills.
    play = ["nice", KIFUMILL, "selfplay", base, "--run_forever", "--threads=1", "--num_readouts=8"]
    workers = [Role(logs / f"{n}.log", *play, f"--worker_id={n}") for n in range(WORKERS)]
    # Always in a pass, and with so little memory that it spills.
    busy = ["--interval=10ms", "--max_chunk_age=2s", "--examples_per_record=500", "--memory_mb=1"]
    daemon = Role(logs / "gather.log", KIFUMILL, "gather", base, *busy)
    roles = [*workers, daemon]

    first_seen: dict[Path, bytes] = {}
    try:
        while sum(role.kills for role in roles) < kills:
            time.sleep(chance.uniform(0, 0.4))
            (daemon if chance.random() < 0.6 else chance.choice(workers)).kill()
            if chance.random() < 0.15:
                set_free_space(disk, chance.randrange(1 << 19))
            elif chance.random() < 0.4:
                set_free_space(disk, PLENTY)
            for path in set(chunks.glob("*.tfrecord.zz")) - first_seen.keys():
                first_seen[path] = hashlib.sha1(path.read_bytes()).digest()
            for role in roles:
                role.revive()
        print(f"{sum(role.kills for role in roles)} kills, {daemon.kills} of them of gather")
    finally:
        for role in roles:
            role.kill()
    set_free_space(disk, PLENTY)
    subprocess.run([KIFUMILL, "gather", base, "--strict"], check=True, stdout=subprocess.DEVNULL)

    games = sorted((run / "data/selfplay").rglob("*.tfrecord.zz"))
    played, gathered = count_records(games), count_records(chunks.glob("*.tfrecord.zz"))
    lost, doubled = (played - gathered).total(), (gathered - played).total()
    changed = sum(hashlib.sha1(p.read_bytes()).digest() != seen for p, seen in first_seen.items())
    listed = sorted(run / line for line in (chunks / "meta.txt").read_text().splitlines())
    print(f"a full disk met gather {daemon.full_disks()} times, ", end="")
    print(f"and the workers {sum(worker.full_disks() for worker in workers)} times")
    print(f"{len(games):,} files, {played.total():,} examples, {len(first_seen):,} chunks watched")
    print(f"{lost} examples lost, {doubled} doubled, {changed} chunks changed")
    print(f"meta.txt {'lists each game once' if listed == games else 'IS WRONG'}")
    return lost == doubled == changed == 0 and listed == games and daemon.full_disks() > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.scratch:
        with tempfile.TemporaryDirectory() as scratch:
            private = ["unshare", "--map-root-user", "--mount"]
            return subprocess.call([*private, sys.executable, *sys.argv, f"--scratch={scratch}"])

    disk = arguments.scratch / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={PLENTY}", "soak", disk], check=True)
    return 0 if soak(disk, arguments.scratch, arguments.kills, random.Random(arguments.seed)) else 1


if __name__ == "__main__":
    sys.exit(main())
