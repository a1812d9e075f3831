#!/usr/bin/env python3
"""Plays a model against KataGo's 6 blocks on any board, evenly and with handicap stones.

Each side gives the stones in half of the games. Any further flag goes to `kifumill match`.
"""

import argparse
import re
import shlex
import tempfile
from collections import Counter
from pathlib import Path

import katago
from gtp import Engine
from program import KIFUMILL, kifumill


def conditions(size: int, stones: int, folder: Path) -> list[str]:
    if stones == 0:
        return ["--openings=built-in", "--komi=7.5"]
    book = folder / "handicap.sgf"
    Engine(KIFUMILL, "gtp", "--model=built-in").tell(
        f"boardsize {size}", "komi 0.5", f"fixed_handicap {stones}", f"printsgf {book}", "quit"
    )
    # With one opening, only the drawn moves make the pairs differ.
    return [f"--openings={book}", "--opening_moves=4", "--komi=0.5"]


def wins_by_color(folder: Path) -> Counter[str]:
    wins: Counter[str] = Counter()
    for file in folder.glob("*.sgf"):
        game = dict(re.findall(r"\b(PB|PW|RE)\[(.*?)\]", file.read_text()))
        winner = game["RE"][0]
        wins[winner] += game.get(f"P{winner}") == "ours"
    return wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--board_size", type=int, default=19)
    parser.add_argument("--stones", type=int, nargs="+", default=[0, 2, 4], help="0 is even")
    parser.add_argument("--visits", type=int, default=1, help="KataGo's")
    parser.add_argument("--pairs", type=int, default=10)
    flags, further = parser.parse_known_args()
    size = flags.board_size
    opponent = shlex.join(katago.command(size, f"maxVisits={flags.visits}"))
    for stones in flags.stones:
        with tempfile.TemporaryDirectory() as name:
            games = Path(name, "games")
            kifumill(
                *("match", f"--player=name=ours:{flags.model}", f"--opponent=gtp:{opponent}"),
                *(f"--board_size={size}", f"--num_games={2 * flags.pairs}", f"--sgf_dir={games}"),
                *("--strict", *conditions(size, stones, Path(name)), *further),
            )
            wins = wins_by_color(games)
        print(
            f"{stones} stones: {wins['B']} of {flags.pairs} as Black, and {wins['W']} as White",
            flush=True,
        )


if __name__ == "__main__":
    main()
