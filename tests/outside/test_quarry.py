"""Quarry, a graphical Go client, has kifumill play GNU Go and then score the game."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

from browsing import KIFUMILL, eventually

SETTINGS = """
[GTP Engine "ours"]
Screen name format = "ours"
Name = "kifumill"
Command line = "sh {folder}/engine"
Supported games = "Go"

[GTP Engine "theirs"]
Screen name format = "theirs"
Name = "GNU Go"
Command line = "{gnugo} --mode gtp --level 0 --seed 1 --never-resign"
Supported games = "Go"

[New Game Parameters]
Game = "Go"
Black is computer = true
Engine playing black = "theirs"
White is computer = true
Engine playing white = "ours"

[New Go Game Parameters]
Board size = 9
Fixed handicap = 2
Komi = 0.5
"""


def test_a_handicap_game_is_played_and_scored(tmp_path):
    games = f"{os.environ['PATH']}:/usr/games"
    gnugo = shutil.which("gnugo", path=games)
    (tmp_path / ".quarry").write_text(SETTINGS.format(folder=tmp_path, gnugo=gnugo))
    flags = "--model=built-in --num_readouts=8 --threads=1 --resign_threshold=1 --against_people"
    engine = f"tee asked | {Path(KIFUMILL).resolve()} gtp {flags} | tee answered"
    (tmp_path / "engine").write_text(engine)
    asked, answered = tmp_path / "asked", tmp_path / "answered"

    with ExitStack() as processes:

        def start(*command, **options):
            process = processes.enter_context(subprocess.Popen(command, cwd=tmp_path, **options))
            processes.callback(process.terminate)
            return process

        screen = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        env = {"DISPLAY": f":{int(screen.stdout.readline())}", "HOME": tmp_path, "PATH": games}
        start("quarry", env=env)

        def xdotool(*words):
            command = ["xdotool", *map(str, words)]
            return subprocess.run(command, env=env, check=False, capture_output=True).stdout

        def size_of(title):
            found = xdotool("search", "--onlyvisible", "--name", title, "getwindowgeometry")
            return [int(n) for pair in re.findall(rb"(\d+)x(\d+)", found) for n in pair]

        # With no window manager, each window is at the screen's top left.
        eventually(lambda: size_of("Control Center"))
        xdotool("mousemove", 100, 26, "click", 1)

        def has_begun():
            if size := size_of("^New Game$"):
                xdotool("mousemove", size[0] - 40, size[1] - 26, "click", 1, "sleep", 0.5)
            return asked.exists() and "boardsize" in asked.read_text()

        eventually(has_begun)
        eventually(lambda: "final_status_list" in asked.read_text())
        commands = asked.read_text().splitlines()
        eventually(lambda: answered.read_text().count("\n\n") >= len(commands))

    assert not re.search(r"^\?", answered.read_text(), re.MULTILINE)
    assert "fixed_handicap 2" in commands
    assert sum(command.startswith("genmove") for command in commands) > 5
