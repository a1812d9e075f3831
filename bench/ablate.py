#!/usr/bin/env python3
"""What each idea in the defaults of `kifumill run` is worth, as a Markdown table.

Each row changes one thing, learns on one core, and plays the defaults' model of the same time.
Two rows run at once, so it needs two idle cores.
"""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from program import ROOT, kifumill

CHANGES = {
    "None, but another seed": ["--seed=2"],
    "PUCT with 100 readouts": ["--search=puct", "--num_readouts=100"],
    "`agz` planes": ["--input_features=agz"],
    "No ownership target": ["--record_ownership=false"],
    "No ownership target, and Minigo's heads": ["--record_ownership=false", "--network=minigo"],
    "A value head for Black": ["--value_head=black"],
    "The outcome as the value target": ["--td_lambda=1"],
    "Games played to their end": ["--resign_threshold=0", "--end_settled_games=false"],
    "Adam at 0.005": ["--optimizer=adam", "--learning_rate=0.005"],
    "No averaging of weights": ["--average_steps=0"],
    "Six blocks from the start": ["--trunk_layers=6"],
    "A model in 200 steps, and a first window of 20,000": [
        "--steps_per_model=200",
        "--min_window=20000",
    ],
    "With `--pattern_embedding`": ["--pattern_embedding"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duration", default="75s")
    parser.add_argument("--games", type=int, default=200)
    flags = parser.parse_args()
    subprocess.run([ROOT / "scripts/build"], check=True)

    def learn(changes: list[str]) -> Any:
        run = f"--base_dir={tempfile.mkdtemp(dir=scratch)}"
        common = [f"--duration={flags.duration}", "--threads=1", "--seed=1", "--rating_share=0"]
        return kifumill("run", run, "--recipe=fast", *common, *changes)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        defaults, *others = list(pool.map(learn, [[], *CHANGES.values()]))
        print(f"The defaults played {defaults['games']:,} games.\n")
        print(f"| change | games played | wins of {flags.games} | Elo, with its 95% interval |")
        print("| --- | --: | --: | --: |")
        for name, run in zip(CHANGES, others, strict=True):
            players = [f"--player={run['model']}", f"--opponent={defaults['model']}"]
            rules = [f"--num_games={flags.games}", "--num_readouts=24", "--seed=1", "--sgf_dir="]
            match = kifumill("match", *players, *rules)
            elo = "{elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})".format(**match)
            print(f"| {name} | {run['games']:,} | {match['wins']} | {elo} |")


if __name__ == "__main__":
    main()
