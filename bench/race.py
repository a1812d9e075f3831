#!/usr/bin/env python3
"""How strong `kifumill run` gets from nothing in an hour on two cores, measured against GNU Go.

Each entrant learns by the wall clock, and then the model that it had at each mark plays GNU Go.
That takes an hour and a half an entrant; run nothing else meanwhile. What is finished in
--folder is not repeated. The results join those in --results, and all of them are drawn beside it
and printed as a Markdown table.
"""

import argparse
import json
import re
import shutil
import subprocess
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from race_chart import Curve, Mark, draw

ROOT = Path(__file__).resolve().parent.parent
KIFUMILL = ROOT / "build/kifumill"
GNU_GO = (
    f"gtp:{shutil.which('gnugo') or '/usr/games/gnugo'} --mode gtp --level 10"
    " --chinese-rules --positional-superko --capture-all-dead --play-out-aftermath"
)
ENTRANTS = {
    "seed-1": ["--seed=1"],
    "seed-2": ["--seed=2"],
    "alphazero": ["--seed=1", f"--flagfile={ROOT}/configs/9x9.flags"],
}


def kifumill(*words: object) -> Any:
    return json.loads(subprocess.check_output([KIFUMILL, *map(str, words), "--json"]))


def cpu_name() -> str:
    family, name = re.findall(
        r"(?:cpu family|model name)\s*: (.*)", Path("/proc/cpuinfo").read_text()
    )[:2]
    kernels = subprocess.check_output([KIFUMILL, "--version"], text=True).splitlines()[1]
    return f"{name} (family {family}); {kernels}"


def learn(run: Path, flags: list[str], minutes: int) -> float:
    """Returns when the run began."""
    began = run / "began.txt"
    if not began.exists():
        if run.exists():
            raise SystemExit(f"{run} holds a race that was cut short; remove it")
        start = time.time()
        kifumill("run", f"--base_dir={run}", f"--duration={minutes}m", "--threads=2", *flags)
        began.write_text(f"{start} {minutes}")
    start_text, minutes_text = began.read_text().split()
    if int(minutes_text) < minutes:
        raise SystemExit(f"{run} ran for only {minutes_text} minutes; remove it")
    return float(start_text)


def measure(run: Path, start: float, minutes: int, games: int) -> Mark:
    saved = run / f"mark-{minutes}-of-{games}.json"
    if not saved.exists():
        saved.write_text(json.dumps(asdict(play_gnu_go(run, start, minutes, games))))
    return Mark(**json.loads(saved.read_text()))


def play_gnu_go(run: Path, start: float, minutes: int, games: int) -> Mark:
    history = map(json.loads, (run / "history.jsonl").read_text().splitlines())
    # The history's times are rounded down.
    so_far = [line for line in history if line["time"] + 1 <= start + 60 * minutes]
    model = so_far[-1]["model"] if so_far else "000000-bootstrap"
    match = kifumill(
        "match",
        f"--player={run}/models/{model}.minigo",
        f"--opponent={GNU_GO}",
        f"--num_games={games}",
        f"--sgf_dir={run}/sgf/matches/{minutes}",
        "--num_readouts=400",
        "--seed=1",
        "--strict",
    )
    return Mark(
        minutes=minutes,
        model=model,
        games=sum(line["games"] for line in so_far),
        evaluations=sum(line["evaluations"] for line in so_far),
        wins=match["wins"],
        played=match["games"],
        distinct=match["distinct"],
    )


def print_table(curves: dict[str, Curve]) -> None:
    print("| entrant | minutes | games | evaluations, millions | wins against GNU Go | distinct |")
    print("| --- | --: | --: | --: | --: | --: |")
    for name, curve in curves.items():
        for mark in curve.marks:
            print(
                f"| {name} | {mark.minutes} | {mark.games:,} | {mark.evaluations / 1e6:.0f}"
                f" | {mark.wins} of {mark.played} | {mark.distinct} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", nargs="*", choices=ENTRANTS, default=list(ENTRANTS))
    parser.add_argument("--marks", nargs="+", type=int, default=[5, 10, 20, 30, 60])
    parser.add_argument("--games", type=int, default=100, help="against GNU Go at each mark")
    parser.add_argument("--folder", type=Path, default=ROOT / "runs/race")
    parser.add_argument("--results", type=Path, default=ROOT / "docs/race.json")
    flags = parser.parse_args()
    subprocess.run([ROOT / "scripts/build"], check=True)

    saved = json.loads(flags.results.read_text()) if flags.results.exists() else {}
    curves = {
        name: Curve(curve["cpu"], [Mark(**mark) for mark in curve["marks"]])
        for name, curve in saved.items()
    }
    for name in flags.entrants:
        run = flags.folder / name
        start = learn(run, ENTRANTS[name], max(flags.marks))
        marks = [measure(run, start, minutes, flags.games) for minutes in sorted(flags.marks)]
        curves[name] = Curve(cpu_name(), marks)
        as_json = {name: asdict(curve) for name, curve in curves.items()}
        flags.results.write_text(json.dumps(as_json, indent=1) + "\n")
    flags.results.with_suffix(".svg").write_text(draw(curves))
    print_table(curves)


if __name__ == "__main__":
    main()
