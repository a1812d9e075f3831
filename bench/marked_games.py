#!/usr/bin/env python3
"""Counts the finished games in which the engine names exactly the stones that are marked dead.

The games are the tests of online-go/score-estimator. Further arguments go to `kifumill gtp`.
"""

import argparse
import tempfile
from pathlib import Path

from gtp import Engine, vertex
from program import KIFUMILL, ROOT


def read_game(file: Path) -> tuple[int, list[int], list[int]]:
    """The size, the stones (1 Black, -1 White) and the marks (1 dead, 0 alive, else either)."""
    lines = file.read_text().splitlines()
    size = int(lines[1].split()[1])
    numbers = [int(word) for line in lines[4:] for word in line.split()]
    return size, numbers[: size * size], numbers[size * size :]


def sgf_of(size: int, stones: list[int]) -> str:
    setup = ""
    for name, color in (("AB", 1), ("AW", -1)):
        points = [divmod(point, size) for point, stone in enumerate(stones) if stone == color]
        values = "".join(f"[{chr(97 + column)}{chr(97 + row)}]" for row, column in points)
        setup += name + values if values else ""
    return f"(;GM[1]SZ[{size}]KM[7.5]{setup};B[];W[])"


def turned(grid: list[int], size: int, symmetry: int) -> list[int]:
    rows = [grid[start : start + size] for start in range(0, len(grid), size)]
    rows = [row[::-1] for row in rows] if symmetry & 1 else rows
    rows = rows[::-1] if symmetry & 2 else rows
    return [cell for row in (zip(*rows, strict=True) if symmetry & 4 else rows) for cell in row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=Path, default=ROOT.parent / "shared/fixtures/dead-stones")
    parser.add_argument("--symmetry", type=int, default=0, choices=range(8))
    flags, further = parser.parse_known_args()
    engine = Engine(KIFUMILL, "gtp", "--model=built-in", "--threads=1", *further)
    files = sorted(flags.games.rglob("*.game"))
    right = 0
    for file in files:
        size, stones, marks = read_game(file)
        stones, marks = (turned(grid, size, flags.symmetry) for grid in (stones, marks))
        with tempfile.NamedTemporaryFile("w", suffix=".sgf") as sgf:
            print(sgf_of(size, stones), file=sgf, flush=True)
            engine.ask(f"loadsgf {sgf.name}")
        named = set(engine.ask("final_status_list dead"))
        wrong = [
            vertex(point, size) + (" is dead" if mark else " lives")
            for point, mark in enumerate(marks)
            if stones[point] and mark in (0, 1) and (vertex(point, size) in named) != mark
        ]
        right += not wrong
        if wrong:
            print(f"{file.relative_to(flags.games)}: {', '.join(wrong)}", flush=True)
    print(f"Exactly the dead stones in {right} of {len(files)} games.")


if __name__ == "__main__":
    main()
