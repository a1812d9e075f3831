#!/usr/bin/env python3
"""Measures `analyze`: its speed beside self-play's, and what its labels teach beside the moves.

Both take a folder or an archive of 9x9 SGF games. Run nothing else meanwhile.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from program import KIFUMILL
from spells import alternate, ratio, spread

MODEL = Path(__file__).resolve().parent.parent / "pretrained/9x9.minigo"


def kifumill(*words: object) -> str:
    command = [KIFUMILL, *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def summary_of(*words: object) -> Any:
    return json.loads(kifumill(*words, "--json", "--seed=1"))


def speed(games: Path, scratch: Path, rounds: int) -> None:
    out = scratch / "out"
    flags = [f"--model={MODEL}", "--search=puct", "--num_readouts=100"]

    def rate(*words: object) -> float:
        shutil.rmtree(out, ignore_errors=True)
        summary = summary_of(*words, *flags)
        return float(summary["evaluations"] / summary["seconds"])

    analyzing, playing = alternate(
        [
            lambda: rate("analyze", f"--output_dir={out}", games),
            lambda: rate("selfplay", f"--base_dir={out}", "--num_games=64"),
        ],
        rounds,
    )
    print(f"Evaluations a second: analyze {spread(analyzing, ',.0f')},", end=" ")
    print(f"self-play {spread(playing, ',.0f')}, ratio {ratio(analyzing, playing)}")


def fit(records: Path, steps: int) -> Path:
    """The two networks differ only in their labels."""
    net, model = records.with_suffix(".checkpoint") / "net", records.with_suffix(".minigo")
    flags = ["--batch_size=128", "--trunk_layers=3", "--value_head=mover", "--optimizer=adam"]
    flags += ["--learning_rate=0.006", f"--steps={steps}", f"--cosine_steps={steps}", "--seed=1"]
    kifumill("train", f"--save={net}", *flags, records)
    kifumill("freeze", f"--checkpoint={net}", f"--output={model}")
    return model


def teaching(games: Path, scratch: Path, steps: int) -> None:
    moves, searches = scratch / "moves", scratch / "searches"
    planes = ["--board_size=9", "--input_features=tactics", "--input_layout=nhwc"]
    kifumill("import", f"--output_dir={moves}", *planes, games)
    search = [f"--model={MODEL}", "--search=gumbel", "--num_readouts=16"]
    print(kifumill("analyze", f"--output_dir={searches}", *search, *planes, games), end="")
    players = [f"--player={fit(searches, steps)}", f"--opponent={fit(moves, steps)}"]
    rules = ["--num_games=200", "--num_readouts=32", "--openings=built-in", "--komi=7.5"]
    print(
        kifumill("match", *players, *rules, f"--base_dir={scratch / 'match'}", "--seed=1"), end=""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "teaching"])
    parser.add_argument("games", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=2000)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if flags.what == "speed":
            speed(flags.games, Path(scratch), flags.rounds)
        else:
            teaching(flags.games, Path(scratch), flags.steps)


if __name__ == "__main__":
    main()
