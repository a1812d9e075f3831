"""Kills workers and their server at random, cuts their links and loses the server's replies.

Each worker has a network namespace and a spool of its own. The kernel reports every file that
reaches a spool, and afterwards each must be in the run once, and its examples in exactly one chunk.
It needs root, and touches no network of this machine.

Usage: python3 bench/network_soak.py [--kills=200]
"""

import argparse
import ctypes
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from gather_soak import Role, count_records
from program import KIFUMILL

WORKERS = 8


def ip(line: str) -> None:
    subprocess.run(["ip", *line.split()], check=True)


class Machine:
    """A worker's, with a cable of its own to the server."""

    def __init__(self, number: int, scratch: Path, run_id: str) -> None:
        self.name, self.net = f"worker{number}", f"10.77.{number}"
        self.fault = ""
        ip(f"netns add {self.name}")
        ip(f"link add name {self.name} type veth peer name eth0 netns {self.name}")
        for side, device, host in [("", self.name, 1), (f"-n {self.name}", "eth0", 2)]:
            ip(f"{side} address add {self.net}.{host}/24 dev {device}")
            ip(f"{side} link set {device} up")
        self.spool = scratch / self.name / f"spool/{run_id}-0/games"
        self.spool.mkdir(parents=True)
        self.command = ["ip", "netns", "exec", self.name, "nice", KIFUMILL, "selfplay"]
        self.command += [f"--server=http://{self.net}.1:8080", f"--token_file={scratch}/tokens"]
        self.command += [f"--base_dir={scratch / self.name}", "--threads=1", "--num_readouts=16"]
        self.command += ["--holdout_pct=0", "--parallel_games=2", "--cache_size_mb=1"]

    def set_fault(self, fault: str) -> None:
        # Requests still arrive through a black hole for the way back.
        if self.fault == "lost replies":
            ip(f"route del blackhole {self.net}.2")
        ip(f"link set {self.name} {'down' if fault == 'cut links' else 'up'}")
        if fault == "lost replies":
            ip(f"route add blackhole {self.net}.2")
        self.fault = fault


class Arrivals:
    """The times in the names of all files that are renamed into some folders, by inotify."""

    def __init__(self, folders: list[Path]) -> None:
        moved_to, libc = 0x80, ctypes.CDLL(None)
        self.descriptor = libc.inotify_init1(os.O_NONBLOCK)
        self.times: Counter[str] = Counter()
        for folder in folders:
            assert libc.inotify_add_watch(self.descriptor, bytes(folder), moved_to) > 0

    def read(self) -> None:
        try:
            events = os.read(self.descriptor, 1 << 22)
        except BlockingIOError:
            return
        while events:
            watch, _, _, size = struct.unpack_from("iIII", events)
            assert watch > 0, "the kernel's queue overflowed"
            self.times[events[16 : 16 + size].split(b"-")[0].decode()] += 1
            events = events[16 + size :]


def soak(scratch: Path, kills: int, chance: random.Random) -> bool:
    run, run_id = scratch / "run", "0123456789abcdef"
    base = f"--base_dir={run}"
    tiny = ["--board_size=7", "--trunk_layers=1", "--conv_width=8"]
    subprocess.run([KIFUMILL, "bootstrap", base, *tiny], check=True, stdout=subprocess.DEVNULL)
    (run / "remote").mkdir()
    (run / "remote/id").write_text(run_id)
    (scratch / "tokens").write_text("a-token-for-the-soak\n")
    machines = [Machine(number, scratch, run_id) for number in range(WORKERS)]
    arrivals = Arrivals([machine.spool for machine in machines])
    serve = ["--listen=0.0.0.0:8080", f"--token_file={scratch}/tokens", "--interval=0.2s"]
    server = Role(scratch / "gather.log", KIFUMILL, "gather", base, *serve, "--max_chunk_age=2s")
    workers = [Role(scratch / f"{m.name}.log", *m.command, "--run_forever") for m in machines]
    roles, faults = [server, *workers], Counter[str]()

    try:
        while sum(role.kills for role in roles) < kills:
            time.sleep(chance.uniform(0, 1))
            (server if chance.random() < 0.3 else chance.choice(workers)).kill()
            fault = chance.choice(["cut links", "lost replies", "", "", ""])
            chance.choice(machines).set_fault(fault)
            faults[fault] += 1
            if chance.random() < 0.1:
                newer = run / f"models/{faults.total():06}-soak.minigo"
                newer.hardlink_to(run / "models/000000-bootstrap.minigo")
            arrivals.read()
            for role in roles:
                role.revive()
        print(f"{sum(role.kills for role in roles)} kills, {server.kills} of them of the server")
        print(f"{faults['cut links']} cut links, {faults['lost replies']} spells of lost replies")
        for worker, machine in zip(workers, machines, strict=True):
            worker.kill()
            machine.set_fault("")
            subprocess.run([*machine.command, "--num_games=1"], check=True, capture_output=True)
    finally:
        for role in roles:
            role.kill()
    arrivals.read()
    subprocess.run([KIFUMILL, "gather", base, "--strict"], check=True, stdout=subprocess.DEVNULL)

    games = list(run.glob("data/selfplay/*/*.tfrecord.zz"))
    received = Counter(game.name.split("-")[0] for game in games)
    missing, extra = (arrivals.times - received).total(), (received - arrivals.times).total()
    played = count_records(games)
    gathered = count_records(run.glob("data/training_chunks/*.tfrecord.zz"))
    lost, doubled = (played - gathered).total(), gathered.total() - len(gathered)
    print(f"{arrivals.times.total():,} games reached a spool: {missing} missing, {extra} extra")
    print(f"{played.total():,} examples: {lost} lost, {doubled} doubled")
    return missing == extra == lost == doubled == 0 and len(games) > kills


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.scratch:
        with tempfile.TemporaryDirectory() as scratch:
            private = ["unshare", "--net", "--mount"]
            return subprocess.call([*private, sys.executable, *sys.argv, f"--scratch={scratch}"])
    # The namespaces' names then end with this process.
    subprocess.run(["mount", "-t", "tmpfs", "soak", "/run"], check=True)
    return 0 if soak(arguments.scratch, arguments.kills, random.Random(arguments.seed)) else 1


if __name__ == "__main__":
    sys.exit(main())
