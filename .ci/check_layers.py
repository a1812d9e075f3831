"""Checks that each folder includes only folders on lower rows, as CMakeLists.txt lists them."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def rows() -> dict[str, int]:
    listing = (ROOT / "CMakeLists.txt").read_text().split("set(libraries\n")[1].split(")")[0]
    lines = [*listing.splitlines(), "cli", "python"]
    return {folder: row for row, line in enumerate(lines) for folder in line.split()}


def faults() -> list[str]:
    row_of = rows()
    found = []
    for folder, row in row_of.items():
        for path in [*(ROOT / folder).rglob("*.h"), *(ROOT / folder).rglob("*.cc")]:
            for used in re.findall(r'^#include ["<](\w+)/', path.read_text(), re.MULTILINE):
                upward = used != folder and row_of.get(used, -1) >= row
                if upward or used == "tests" or (used == "gflags" and row < row_of["cli"]):
                    found.append(f"{path.relative_to(ROOT)} may not include {used}/")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
