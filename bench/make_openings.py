#!/usr/bin/env python3
"""Makes a book of even openings for one board, as SGF on standard output.

KataGo's small network proposes moves, and drops openings that it finds lopsided. Its large one
then judges the rest. openings/README.md says how the shipped books were made.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import katago

COLUMNS = "ABCDEFGHJKLMNOPQRST"
KOMI = 7.5
# Above 1, it flattens the policy, so that the book holds more than the best few lines.
TEMPERATURE = 1.6
MAX_LEAD = 1.0
MAX_CHANCE = 0.75

Opening = list[int]


class Network:
    def __init__(self, weights: Path, size: int, scratch: str) -> None:
        config = Path(scratch) / "analysis.cfg"
        config.write_text(
            "numAnalysisThreads = 1\nnumSearchThreads = 1\nnnMaxBatchSize = 1\n"
            f"reportAnalysisWinratesAs = BLACK\nmaxBoardSizeForNNBuffer = {size}\n"
            "nnCacheSizePowerOfTwo = 16\nlogToStderr = false\n"
        )
        command: list[str | Path] = [
            katago.program(),
            "analysis",
            "-model",
            weights,
            "-config",
            config,
        ]
        self.size = size
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def evaluate(self, opening: Opening) -> Any:
        size = self.size
        moves = [
            ["BW"[i % 2], f"{COLUMNS[p % size]}{size - p // size}"] for i, p in enumerate(opening)
        ]
        query = {"id": "", "moves": moves, "rules": "tromp-taylor", "komi": KOMI, "maxVisits": 1}
        query |= {"boardXSize": size, "boardYSize": size, "includePolicy": True}
        assert self.process.stdin and self.process.stdout
        print(json.dumps(query), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def propose(guide: Network, moves: int, chance: random.Random) -> Opening:
    opening: Opening = []
    for _ in range(moves):
        policy = guide.evaluate(opening)["policy"][:-1]
        weights = [max(prior, 0) ** (1 / TEMPERATURE) for prior in policy]
        opening += chance.choices(range(len(policy)), weights)
    return opening


def identity(opening: Opening, size: int) -> tuple[tuple[int, int, int], ...]:
    """The same for all orders of the moves, and all turns of the board."""
    stones = [(p // size, p % size, i % 2) for i, p in enumerate(opening)]
    images = []
    for _ in range(4):
        stones = [(column, size - 1 - row, color) for row, column, color in stones]
        images += [stones, [(column, row, color) for row, column, color in stones]]
    return min(tuple(sorted(image)) for image in images)


def is_even(verdict: Any) -> bool:
    return bool(
        abs(verdict["scoreLead"]) <= MAX_LEAD and 1 - MAX_CHANCE <= verdict["winrate"] <= MAX_CHANCE
    )


def as_sgf(opening: Opening, size: int, verdict: Any) -> str:
    moves = "".join(
        f";{'BW'[i % 2]}[{chr(97 + p % size)}{chr(97 + p // size)}]" for i, p in enumerate(opening)
    )
    note = f"Black {verdict['winrate']:.0%}, {verdict['scoreLead']:+.1f}"
    return f"(;SZ[{size}]KM[{KOMI}]C[{note}]{moves})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board_size", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    size = flags.board_size
    chance = random.Random(flags.seed)
    seen = set()
    judged = kept = 0
    with tempfile.TemporaryDirectory() as scratch:
        guide = Network(katago.SMALL, size, scratch)
        judge = Network(katago.large(), size, scratch)
        with guide.process, judge.process:
            while kept < flags.count:
                opening = propose(guide, size // 2 + chance.randrange(3), chance)
                if identity(opening, size) in seen:
                    continue
                seen.add(identity(opening, size))
                if not is_even(guide.evaluate(opening)["rootInfo"]):
                    continue
                verdict = judge.evaluate(opening)["rootInfo"]
                judged += 1
                if is_even(verdict):
                    print(as_sgf(opening, size, verdict), flush=True)
                    kept += 1
    print(f"{len(seen)} proposed, {judged} judged, {kept} kept", file=sys.stderr)


if __name__ == "__main__":
    main()
