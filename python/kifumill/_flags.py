"""From Python's ways of giving settings to the program's."""

import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path

from kifumill.errors import UsageError


def as_flags(settings: Mapping[str, object]) -> list[str]:
    """None leaves a setting out."""
    return [f"--{name}={value}" for name, value in settings.items() if value is not None]


def check_shard(shard: tuple[int, int]) -> None:
    if not 0 <= shard[0] < shard[1]:
        raise UsageError(f"a shard is (index, count) with 0 <= index < count, not {shard}")


def offer_onnx_runtime() -> None:
    """Lets the program use the library inside Python's onnxruntime, if that is installed."""
    package = importlib.util.find_spec("onnxruntime")
    if package and package.origin:
        for library in Path(package.origin).parent.glob("capi/libonnxruntime.so*"):
            os.environ.setdefault("KIFUMILL_ONNXRUNTIME", str(library))
