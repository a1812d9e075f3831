#!/usr/bin/env python3
"""Places 9x9 players on a ladder that reaches from GNU Go, at 0, to KataGo's large network.

A player is anything that `kifumill tournament` takes, and any further flag goes to that command.
The rungs keep their ratings in ladder.json; --rate measures those afresh.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import katago
from program import KIFUMILL

RATINGS = Path(__file__).with_name("ladder.json")


def rungs() -> dict[str, list[str]]:
    return {
        "gnugo": [shutil.which("gnugo") or "/usr/games/gnugo", "--level", "10"],
        **{f"b6-{n}": katago.command(9, f"maxVisits={n}") for n in (1, 4, 16, 64, 256)},
        "b28-4": katago.command(9, "maxVisits=4", network=katago.large()),
    }


def title(rung: str) -> str:
    if rung == "gnugo":
        return "GNU Go"
    blocks, visits = rung.removeprefix("b").split("-")
    return f"KataGo, {blocks} blocks, {visits} visit{'' if visits == '1' else 's'}"


def tournament(names: list[str], words: list[str], afresh: bool = False) -> list[str]:
    """The command that has those rungs play, with further players and flags."""
    commands = rungs()
    known = {"gnugo": {"elo": 0}} if afresh else json.loads(RATINGS.read_text())
    anchors = ",".join(f"{name}={known[name]['elo']}" for name in names if name in known)
    return [
        KIFUMILL,
        "tournament",
        *(f"name={name}:gtp:{shlex.join(commands[name])}" for name in names),
        *(f"--anchor={anchors}", "--board_size=9", "--komi=7.5", "--move_timeout=5m"),
        *("--output_dir=ladder", *words),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rate", action="store_true")
    parser.add_argument("--rungs", help="only these, with commas between; the top ones are slow")
    flags, others = parser.parse_known_args()
    names = flags.rungs.split(",") if flags.rungs else list(rungs())
    command = tournament(names, others, afresh=flags.rate)
    if not flags.rate:
        sys.exit(subprocess.run(command, check=False).returncode)
    players = json.loads(subprocess.check_output([*command, "--json"]))["players"]
    figures = ("elo", "elo_low", "elo_high", "games")
    rated = {p["name"]: {key: round(p[key]) for key in figures} for p in reversed(players)}
    lines = [f"  {json.dumps(name)}: {json.dumps(rated[name])}" for name in names]
    RATINGS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(json.dumps(rated, indent=1))


if __name__ == "__main__":
    main()
