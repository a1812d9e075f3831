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
