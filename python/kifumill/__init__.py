"""Go self-play and its training data, for any network. docs/python.md is the manual.

PyTorch's side is in `kifumill.torch`, so that this module needs only NumPy.
"""

from kifumill._native import Game, Position, read_sgf, stones_of
from kifumill._native import version as __version__
from kifumill.errors import Error, FileError, UsageError
from kifumill.playing import selfplay
from kifumill.records import batches, export, read, write
from kifumill.window import Window

__all__ = [
    "Error",
    "FileError",
    "Game",
    "Position",
    "UsageError",
    "Window",
    "__version__",
    "batches",
    "export",
    "read",
    "read_sgf",
    "selfplay",
    "stones_of",
    "write",
]
