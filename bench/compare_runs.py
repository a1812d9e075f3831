#!/usr/bin/env python3
"""Races a whole `run` against another build's, and plays their models of as many games.

The two take turns, and each resumes its own run. Run nothing else meanwhile.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from program import KIFUMILL, fast_recipe
from spells import alternate, ratio, spread


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Entrant:
    program: str
    run: Path
    flags: list[str]
    busy_cores: list[float] = field(default_factory=list)

    def spell(self) -> float:
        """Returns the games that it played."""
        command = [self.program, "run", f"--base_dir={self.run}", "--json", *self.flags]
        start, used = time.perf_counter(), cpu_seconds()
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.busy_cores.append((cpu_seconds() - used) / (time.perf_counter() - start))
        return float(json.loads(output.splitlines()[-1])["games"])

    def history(self) -> list[Any]:
        return [json.loads(line) for line in (self.run / "history.jsonl").read_text().splitlines()]

    def model_within(self, games: int) -> Path:
        """The newest that is left of those made from at most so many games."""
        models = []
        for entry in self.history():
            games -= entry.get("games", 0)
            if games >= 0:
                models.append(self.run / "models" / f"{entry['model']}.minigo")
        return next(model for model in reversed(models) if model.exists())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="another build of kifumill")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--spell", default="2m")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the runs, to keep them")
    arguments = parser.parse_args()
    flags = [f"--duration={arguments.spell}", f"--seed={arguments.seed}"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        ours = Entrant(KIFUMILL, folder / "ours", flags + fast_recipe(KIFUMILL))
        theirs = Entrant(arguments.other, folder / "theirs", flags + fast_recipe(arguments.other))
        games = alternate([ours.spell, theirs.spell], arguments.rounds)
        for entrant, played in zip((ours, theirs), games, strict=True):
            print(f"{entrant.program}: {sum(played):,.0f} games,", end=" ")
            print(f"{entrant.history()[-1]['step']:,} steps,", end=" ")
            print(f"{spread(entrant.busy_cores)} cores busy")
        print(f"Games, spell by spell: {ratio(games[0], games[1])}", flush=True)

        fewer = min(sum(e.get("games", 0) for e in side.history()) for side in (ours, theirs))
        match = [f"--player={ours.model_within(fewer)}", f"--opponent={theirs.model_within(fewer)}"]
        match += ["--num_games=400", "--num_readouts=32", "--openings=built-in", "--seed=1"]
        subprocess.run([KIFUMILL, "match", f"--base_dir={scratch}/match", *match], check=True)


if __name__ == "__main__":
    main()
