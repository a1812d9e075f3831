"""The built program, for scripts that want its summaries."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
KIFUMILL = ROOT / "build/kifumill"


def kifumill(*words: object) -> Any:
    return json.loads(subprocess.check_output([KIFUMILL, *map(str, words), "--json"]))
