"""How fast a server takes in games from 1,000 connected workers, beside gather on a folder.

The workers are connections of this script. Each waits for the next offer, as a real one does, and
sends parcels of real games over a second connection. Both sides get the same files, and all cores.
Run nothing else meanwhile.
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from program import KIFUMILL
from spells import alternate, ratio, spread

MODEL = Path(__file__).parents[1] / "pretrained/9x9.minigo"
TOKEN = "a-token-for-the-benchmark"
FILES_A_PARCEL = 4

Client = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def kifumill(*words: object) -> dict[str, float]:
    command = [KIFUMILL, *map(str, words), "--json"]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def new_run(scratch: Path) -> Path:
    """Old ones stay, since deleting them would keep the disk busy during the next spell."""
    run = Path(tempfile.mkdtemp(dir=scratch))
    (run / "models").mkdir()
    shutil.copy(MODEL, run / "models/1.minigo")
    return run


def seconds_from_folder(scratch: Path, files: list[bytes]) -> float:
    run = new_run(scratch)
    (folder := run / "data/selfplay/1").mkdir(parents=True)
    for number, contents in enumerate(files):
        (folder / f"{number}.tfrecord.zz").write_bytes(contents)
    os.sync()
    return kifumill("gather", f"--base_dir={run}")["seconds"]


async def ask(client: Client, line: str, body: bytes = b"", more: str = "") -> tuple[str, bytes]:
    reader, writer = client
    head = f"{line} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n"
    writer.write(f"{head}{more}\r\n".encode() + body)
    answer = (await reader.readuntil(b"\r\n\r\n")).decode()
    return answer, await reader.readexactly(int(re.findall(r"Length: (\d+)", answer)[0]))


class Crowd:
    def __init__(self, run: Path, port: int, size: int) -> None:
        self.run, self.port, self.size = run, port, size
        self.connect = partial(asyncio.open_connection, "127.0.0.1", port)
        self.run_id = ""

    async def join(self) -> tuple[Client, "asyncio.Task[None]"]:
        sender, follower = await self.connect(), await self.connect()
        await ask(sender, "GET /v1/offer")
        head, offer = await ask(follower, "GET /v1/offer")
        self.run_id = json.loads(offer)["run"]
        return sender, asyncio.create_task(
            self.follow(follower, re.findall(r"ETag: .*\n", head)[0])
        )

    async def follow(self, client: Client, tag: str) -> None:
        """Until it has the next model."""
        offer = b""
        while not offer:
            _, offer = await ask(client, "GET /v1/offer", more=tag.replace("ETag", "If-None-Match"))
        await ask(client, f"GET /v1/models/{json.loads(offer)['sha256']}")

    async def send(self, client: Client, files: Iterator[tuple[int, bytes]]) -> None:
        while some := list(itertools.islice(files, FILES_A_PARCEL)):
            parcel = f"kifumill-parcel 1 {self.run_id} {len(some)}\n".encode()
            parcel += b"".join(b"games %d %d 1\n%s" % (len(game), n, game) for n, game in some)
            while " 503 " in (head := (await ask(client, "POST /v1/parcels", parcel))[0])[:14]:
                await asyncio.sleep(0.25)
                client = await self.connect()
            assert " 200 " in head[:14], head

    async def measure(self, files: list[bytes]) -> tuple[float, float]:
        """The seconds for all files to be synced, and then for a new model to reach all."""
        workers = [await self.join() for _ in range(self.size)]
        start, numbered = time.perf_counter(), enumerate(files)
        await asyncio.gather(*(self.send(sender, numbered) for sender, _ in workers))
        sent = time.perf_counter()
        (self.run / "models/2.minigo").hardlink_to(self.run / "models/1.minigo")
        await asyncio.gather(*(follower for _, follower in workers))
        return sent - start, time.perf_counter() - sent


def seconds_by_server(
    scratch: Path, files: list[bytes], workers: int, notes: dict[str, list[float]]
) -> float:
    run, log = new_run(scratch), scratch / "log"
    os.sync()
    # Its first pass finds nothing, and no second one comes, so this times the intake alone.
    flags = [f"--base_dir={run}", "--listen=0", f"--token_file={scratch}/tokens", "--interval=1h"]
    with log.open("w") as file:
        server = subprocess.Popen([KIFUMILL, "gather", *flags], stdout=file, stderr=file)
    try:
        time.sleep(1)
        port = int(re.findall(r"listening on http://127.0.0.1:(\d+)", log.read_text())[0])
        seconds, to_all = asyncio.run(Crowd(run, port, workers).measure(files))
        status = Path(f"/proc/{server.pid}/status").read_text()
    finally:
        server.terminate()
        server.wait()
    assert len(list(run.glob("data/selfplay/1/*.zz"))) == len(files)
    notes["MB"].append(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000)
    notes["model"].append(to_all)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--games", type=int, default=20_000, help="in each spell")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    print("| games a file | games a second | against gather | MB | seconds to spread a model |")
    print("| --- | --: | --: | --: | --: |")
    for per_file in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            (scratch / "tokens").write_text(TOKEN)
            play = ["--recipe=fast", "--num_games=100", "--holdout_pct=0", f"--model={MODEL}"]
            kifumill("selfplay", f"--base_dir={scratch}", f"--games_per_file={per_file}", *play)
            files = [path.read_bytes() for path in scratch.glob("data/selfplay/*/*.zz")]
            files *= options.games // 100
            notes: dict[str, list[float]] = {"MB": [], "model": []}
            served = partial(seconds_by_server, scratch, files, options.workers, notes)
            ours, read = alternate(
                [served, partial(seconds_from_folder, scratch, files)], options.rounds
            )
            rates = spread([options.games / seconds for seconds in ours], ",.0f")
            print(f"| {per_file} | {rates} | {ratio(read, ours)} | {max(notes['MB']):.0f} ", end="")
            print(f"| {spread(notes['model'], '.1f')} |", flush=True)


if __name__ == "__main__":
    main()
