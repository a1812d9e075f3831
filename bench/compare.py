#!/usr/bin/env python3
"""This build's speed as a multiple of another build's, role by role, as a Markdown table.

Each job has the same flags and seed on both sides, and is timed as a whole process on one core.
Run nothing else meanwhile.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gather_speed import after_a_million, gather_afresh, make_run, pinned
from program import KIFUMILL, fast_recipe
from spells import alternate, ratio, spread

Spell = Callable[[], float]
TACTICS = "--input_features=tactics"
RECIPE = [TACTICS, "--network=pooling", "--value_head=mover", "--trunk_layers=6", "--batch_size=64"]
RECIPE += ["--optimizer=muon", "--weight_decay=0.03", "--l2_strength=0", "--average_steps=1000"]


def seconds_of(program: str, output: Path, *words: object) -> float:
    shutil.rmtree(output, ignore_errors=True)
    command = [*pinned(1), program, *map(str, words), "--seed=1"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def jobs(games: Path, scratch: Path) -> dict[str, Callable[[str], Spell]]:
    """Each makes a spell of a program."""
    out, records = scratch / "out", scratch / "records"
    seconds_of(KIFUMILL, records, "import", f"--output_dir={records}", games)
    planes = scratch / "tactics"
    seconds_of(KIFUMILL, planes, "import", f"--output_dir={planes}", TACTICS, games)
    run = make_run(scratch / "run", records)
    model = Path(__file__).resolve().parent.parent / "pretrained/9x9.minigo"

    def command(*words: object) -> Callable[[str], Spell]:
        return lambda program: partial(seconds_of, program, out, *words)

    def million(models: int) -> Callable[[str], Spell]:
        return lambda program: after_a_million(
            records, Path(tempfile.mkdtemp(dir=scratch)), models, program
        )

    play = ["selfplay", f"--base_dir={out}", f"--model={model}"]
    fit = ["train", f"--save={out}/net", "--steps=200", *RECIPE, planes]
    return {
        "`selfplay`, PUCT": command(*play, "--num_games=16"),
        "`selfplay`, Gumbel": command(
            *play, "--num_games=64", "--search=gumbel", "--num_readouts=16"
        ),
        "`train` on files": command("train", f"--save={out}/net", "--steps=20", records),
        "`train`, the recipe's 6 blocks": command(*fit),
        "`train`, the recipe's 6 blocks in fp32": command(*fit, "--precision=fp32"),
        "`run`": lambda program: command(
            "run", f"--base_dir={out}", *fast_recipe(program), "--num_games=200"
        )(program),
        "`import`": command("import", f"--output_dir={out}", games),
        "`gather`": lambda program: lambda: gather_afresh(run, program=program).seconds,
        "`gather` after a million games of 50 models": million(50),
        "`gather` after a million games of one model": million(1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="another build of kifumill")
    parser.add_argument("games", type=Path, help="a folder of 9x9 SGF files")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="the jobs whose name has this text")
    arguments = parser.parse_args()
    print("| job | seconds | speed against the other build |\n| --- | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, spell_of in jobs(arguments.games, Path(scratch)).items():
            if arguments.only in name:
                spells = [spell_of(KIFUMILL), spell_of(arguments.other)]
                ours, theirs = alternate(spells, arguments.rounds)
                print(f"| {name} | {spread(ours)} | {ratio(theirs, ours)} |", flush=True)


if __name__ == "__main__":
    main()
