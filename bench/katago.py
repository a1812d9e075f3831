"""Where KataGo and its two networks are. Neither network may train a run "from zero"."""

import subprocess
from functools import cache
from pathlib import Path

from gtp import Engine

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT.parent / "shared/peers/katago"
# Six blocks of 96, from the g170 run (David Wu; CC0).
SMALL = PEER / "g170-b6c96-s175395328-d26788732.bin.gz"


@cache
def environment() -> Path:
    return Path(subprocess.check_output([ROOT / "scripts/conda-env", "katago"], text=True).strip())


def program() -> Path:
    return environment() / "bin/katago"


def command(size: int, *settings: str, network: Path = SMALL) -> list[str]:
    """Starts KataGo over GTP. Settings are as in "maxVisits=16"."""
    sizes = (f"maxBoardSizeForNNBuffer={size}", f"defaultBoardSize={size}")
    return [
        *map(str, (program(), "gtp", "-model", network, "-config", PEER / "gtp.cfg")),
        *("-override-config", ",".join(settings + sizes)),
    ]


def start(size: int, *settings: str, network: Path = SMALL) -> Engine:
    return Engine(*command(size, *settings, network=network))


def large() -> Path:
    """28 blocks of 512, which conda-forge's package brings."""
    return next((environment() / "var/katago/weights").glob("kata1-b28*"))
