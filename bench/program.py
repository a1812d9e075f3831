"""The built program, or the one that KIFUMILL names, and its summaries."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
KIFUMILL = os.environ.get("KIFUMILL", str(ROOT / "build/kifumill"))


def kifumill(*words: object) -> Any:
    return json.loads(subprocess.check_output([KIFUMILL, *map(str, words), "--json"]))


def fast_recipe(program: str) -> list[str]:
    """The flags that give a build's `run` the fast recipe. The first release had no other."""
    has_recipes = "--recipe=" in subprocess.check_output([program, "run", "--help"], text=True)
    return ["--recipe=fast"] if has_recipes else []
