#!/usr/bin/env python3
"""How soon runs on 9x9 got how strong, on the ladder and against one another.

Make the runs first, on one machine and without a break. The model that each had at each mark, in
minutes times its threads, is rated on the ladder at 400 readouts. The first run's also plays each
other's at equal CPU time a move: once with the same search, and once while the other has Minigo's
PUCT, as release d4c320c had. The figures go to --results, with a picture beside them.
"""

import argparse
import json
import re
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

import ladder
from program import ROOT, kifumill
from race_chart import Mark, draw

RUNGS = ["b6-1", "b6-4", "b6-16", "b6-64"]
MINIGOS_PUCT = "c_puct_init=1.25:fpu_reduction=0:policy_temperature=1:lcb_errors=0:"


def threads_of(run: Path) -> int:
    settings = "".join(file.read_text() for file in run.glob("settings/run-*.flags"))
    counts = set(re.findall(r"^--threads=([1-9]\d*)$", settings, re.MULTILINE))
    if len(counts) != 1:
        raise SystemExit(f"{run} must have been made by run, with one value of --threads")
    return int(counts.pop())


def model_at(run: Path, core_minutes: int) -> tuple[Path, int]:
    """And the games that it had learnt from."""
    history = [json.loads(line) for line in (run / "history.jsonl").read_text().splitlines()]
    end = history[0]["time"] + 60 * core_minutes / threads_of(run)
    if history[-1]["time"] < end - 0.02 * 60 * core_minutes:
        raise SystemExit(f"{run} is younger than {core_minutes} core-minutes")
    so_far = [line for line in history if line["time"] < end]
    return run / f"models/{so_far[-1]['model']}.minigo", sum(line["games"] for line in so_far)


def rate(models: list[Path], duration: str, folder: Path) -> dict[str, Any]:
    flags = ["--num_readouts=400", "--num_games=40", f"--duration={duration}", "--json"]
    command = ladder.tournament(RUNGS, [*map(str, models), *flags, f"--output_dir={folder}"])
    return {one["name"]: one for one in json.loads(subprocess.check_output(command))["players"]}


def lead(model: Path, other: str, games: int) -> str:
    rules = ["--move_time=0.005s", f"--num_games={games}", "--openings=built-in", "--seed=1"]
    match = kifumill("match", f"--player={model}", f"--opponent={other}", *rules, "--sgf_dir=")
    return "{elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})".format(**match)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="each is named after its folder")
    parser.add_argument("--marks", nargs="+", type=int, default=[5, 20, 60])
    parser.add_argument("--games", type=int, default=200, help="of each match")
    parser.add_argument("--rating_time", default="20m", help="the same command adds as much again")
    parser.add_argument("--folder", type=Path, default=ROOT / "runs/race")
    parser.add_argument("--results", type=Path, default=ROOT / "docs/race.json")
    flags = parser.parse_args()

    found = {(run, mark): model_at(run, mark) for run in flags.runs for mark in flags.marks}
    ratings = rate([model for model, _ in found.values()], flags.rating_time, flags.folder)
    curves: dict[str, list[Mark]] = {}
    print("| run | core-minutes | games | on the ladder | the first's lead | over Minigo's PUCT |")
    print("| --- | --: | --: | --: | --: | --: |")
    for (run, minutes), (model, games) in found.items():
        elo, low, high = (round(ratings[str(model)][key]) for key in ("elo", "elo_low", "elo_high"))
        curves.setdefault(run.name, []).append(Mark(minutes, games, elo, low, high))
        first = found[flags.runs[0], minutes][0]
        leads = " | ".join(
            lead(first, f"{search}{model}", flags.games) if model != first and flags.games else ""
            for search in ("", MINIGOS_PUCT)
        )
        print(f"| {run.name} | {minutes} | {games:,} | {elo:,} ({low:,} to {high:,}) | {leads} |")

    as_json = {name: [asdict(mark) for mark in marks] for name, marks in curves.items()}
    flags.results.write_text(json.dumps(as_json, indent=1) + "\n")
    rungs = json.loads(ladder.RATINGS.read_text())
    levels = {ladder.title(name): rungs[name]["elo"] for name in ["gnugo", *RUNGS, "b6-256"]}
    flags.results.with_suffix(".svg").write_text(draw(curves, levels))


if __name__ == "__main__":
    main()
