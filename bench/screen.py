#!/usr/bin/env python3
"""What each of up to eleven changes to a recipe is worth, from twelve runs of equal CPU time.

Each run has half of the changes and a seed of its own, by Plackett and Burman's design, and one
tournament rates them all. A change's worth is then the mean of six runs less that of six others,
where a run for each change would compare one with one. Changes that help only together are missed.
"""

import argparse
import os
import resource
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import KIFUMILL, kifumill

FIRST_ROW = "++-+++---+-"
DESIGN = [FIRST_ROW[shift:] + FIRST_ROW[:shift] for shift in range(11)] + ["-" * 11]


def learn(run: Path, flags: list[str], seconds: int) -> None:
    """On one core, until it has had its CPU time, whatever else the machine does."""
    if run.exists():
        return
    command = [KIFUMILL, "run", f"--base_dir={run}", "--threads=1", "--rating_share=0", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, seconds))
    if process.returncode >= 0:
        raise SystemExit(f"{run} ended early")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs; those that are there are kept")
    parser.add_argument("changes", nargs="+", help="each as FLAG=VALUE, or several with spaces")
    parser.add_argument("--base", default="recipe=strong", help="the flags of all runs")
    parser.add_argument("--seconds", type=int, default=240)
    parser.add_argument("--rating_time", default="3m")
    arguments = parser.parse_args()
    if len(arguments.changes) > len(FIRST_ROW):
        parser.error("there may be eleven changes at most")

    def learn_row(number: int) -> Path:
        taken = [change for change, sign in zip(arguments.changes, DESIGN[number]) if sign == "+"]
        words = " ".join([arguments.base, f"seed={number + 1}", *taken]).split()
        run: Path = arguments.folder / f"run-{number}"
        learn(run, [f"--{word}" for word in words], arguments.seconds)
        return run

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = list(pool.map(learn_row, range(len(DESIGN))))
    players = kifumill(
        "tournament",
        *(f"name={run.name}:{run}" for run in runs),
        *("--models_per_run=1", "--move_time=0.002s", "--num_games=200"),
        *(f"--duration={arguments.rating_time}", f"--output_dir={arguments.folder}/tournament"),
    )["players"]
    by_name = {player["name"]: player["elo"] for player in players}
    elos = [by_name[run.name] for run in runs]

    print("| change | Elo |\n| --- | --: |")
    for column in range(len(FIRST_ROW)):
        signed = [elo if row[column] == "+" else -elo for row, elo in zip(DESIGN, elos)]
        name = arguments.changes[column] if column < len(arguments.changes) else "none: noise"
        print(f"| `{name}` | {2 * statistics.fmean(signed):+.0f} |")
    print(
        "\nThe runs, against the last, which has no change:", *(round(e - elos[-1]) for e in elos)
    )


if __name__ == "__main__":
    main()
