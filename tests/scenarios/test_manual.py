"""Runs each command block of the README and the manual, shortened, in a folder with what it names.

A comment above a block excuses it: `<!-- needs: WHAT CI LACKS -->` or `<!-- runs in: A TEST -->`.
"""

import lzma
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from scenario import PROGRAM

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"\n\n(?:<!-- (needs|runs in): (.+) -->\n+)?(?:```sh\n((?:.*\n)*?)```|((?:    \S.*\n)(?:    .*\n)*))"
)
SHORT = {
    "run": ["--duration=0.5s"],
    "match": ["--num_games=2", "--num_readouts=2", "--board_size=9"],
    "tournament": ["--num_games=2", "--num_readouts=2", "--models_per_run=1"],
    "analyze": ["--num_readouts=2"],
    "selfplay": ["--num_games=4", "--num_readouts=2"],
    "train": ["--steps=2"],
    "play": ["--listen=0"],
}


def blocks():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        # Indented lines within other programs' code are no commands.
        text = re.sub(r"```(?!sh\n)\w+\n.*?```", "", page.read_text(), flags=re.DOTALL)
        for number, block in enumerate(BLOCK.finditer(text), 1):
            excuse, reason, fenced, indented = block.groups()
            assert excuse != "runs in" or (ROOT / reason).exists()
            if not excuse:
                yield pytest.param(fenced or indented, id=f"{page.name}-{number}")


def kifumill(folder, *words):
    subprocess.run([PROGRAM, *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def things(tmp_path_factory):
    """The runs, games and files that the manual takes for granted."""
    folder = tmp_path_factory.mktemp("things")
    tiny = "--conv_width=8 --num_readouts=2 --steps_per_model=1 --batch_size=32 --holdout_pct=0.1"
    kifumill(folder, "run", "--base_dir=run", "--steps=80", "--threads=1", "--seed=1",
             "--parallel_games=1", "--train_ratio=1", "--sgf_pct=0", *tiny.split())  # fmt: skip
    kifumill(folder, "freeze", "--checkpoint=run/checkpoints", "--output=best.minigo")
    for copy in ("new", "old", "runs/second"):
        shutil.copytree(folder / "run/models", folder / copy / "models")
    shutil.copytree(folder / "run/models", folder / "runs/first/models")

    kifumill(folder, "selfplay", "--model=built-in", "--base_dir=played", "--num_games=40",
             "--num_readouts=1", "--threads=1", "--seed=1")  # fmt: skip
    (games,) = folder.glob("played/sgf/*/clean")
    shutil.copytree(games, folder / "games")
    game = min(games.iterdir())
    for name in ("my.sgf", "final.sgf"):
        shutil.copy(game, folder / name)
    (folder / "all.sgf.xz").write_bytes(lzma.compress(game.read_bytes()))
    with zipfile.ZipFile(folder / "2024.zip", "w") as archive:
        archive.write(game, game.name)
    with tarfile.open(folder / "cgos.tar.gz", "w:gz") as archive:
        archive.add(game, game.name)
    chunk = max(folder.glob("run/data/training_chunks/*.zz"), key=os.path.getsize)
    (folder / "damaged.tfrecord.zz").write_bytes(chunk.read_bytes()[:-20])
    (folder / "my.flags").write_text("--board_size=9\n")
    shutil.rmtree(folder / "played")
    return folder


def shortened(line, has_workers):
    """Returns the line, and whether it would go on until it is stopped."""
    line = re.sub(r"--listen=\d+", "--listen=0", line)
    line = line.replace("gtp:/usr/games/gnugo", "'gtp:/usr/games/gnugo --level 0'")
    if "kifumill.run" in line:
        return line.replace("python", sys.executable, 1) + " --duration=1s", False
    line = line.replace("--steps=100", "--steps=2")
    match = re.match(r"(?:nice )?(?:build/)?kifumill (\w+)", line)
    if not match or "--help" in line:
        return line, False
    waits_for_games = match[1] == "train" and "--save" not in line and not has_workers
    is_endless = (
        waits_for_games or match[1] == "play" or re.search("--run_forever|--interval", line)
    )
    return " ".join([line, *SHORT.get(match[1], [])]), bool(is_endless)


def await_start(process):
    """Until it has ended or catches SIGTERM, which would otherwise kill it."""
    deadline = time.monotonic() + 120
    while process.poll() is None:
        caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
        if int(caught, 16) >> (signal.SIGTERM - 1) & 1:
            return
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("block", blocks())
def test_block(block, things, tmp_path):
    lines = [
        re.sub(r"(^|\s+)#.*", "", line).strip() for line in block.replace("\\\n", "").split("\n")
    ]
    lines = list(filter(None, lines))
    shutil.copytree(things, tmp_path, dirs_exist_ok=True)
    if begun := re.search(r"kifumill[ .](?:run|bootstrap|import) --base_dir=(\S+)", lines[0]):
        shutil.rmtree(tmp_path / begun[1], ignore_errors=True)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/kifumill").symlink_to(PROGRAM)
    for name in ("configs", "docs", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    environment = os.environ | {"PATH": f"{tmp_path / 'build'}:{os.environ['PATH']}"}

    if "kifumill.run" in lines[0]:
        # That reader's program is the package's, which finds ONNX Runtime.
        (tmp_path / "build/kifumill").unlink()
        (tmp_path / "build/kifumill").write_text(
            f'#!/bin/sh\nexec {sys.executable} -m kifumill "$@"'
        )
        (tmp_path / "build/kifumill").chmod(0o755)

    running = []
    try:
        for typed in lines:
            line, is_endless = shortened(typed.removesuffix("&"), bool(running))
            with (tmp_path / "log").open("a") as log:
                print("$", line, file=log, flush=True)
                process = subprocess.Popen(
                    ["bash", "-c", f"exec {line}"],
                    cwd=tmp_path,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            running.append(process)
            if typed.endswith("&"):
                continue
            if is_endless:
                await_start(process)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=1)
                process.terminate()
            assert process.wait(timeout=120) == 0, shlex.split(line)
            running.pop()
        for process in running:
            await_start(process)
            process.terminate()
            assert process.wait(timeout=60) == 0, process.args
    finally:
        for process in running:
            process.kill()
        print((tmp_path / "log").read_text()[-3000:])


def test_the_tutorials_round_trip(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    scope = {}
    exec(code, scope)  # noqa: S102
    scope["test_round_trip"](tmp_path)
