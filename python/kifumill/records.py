"""Files of records, as NumPy arrays with one row an example."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kifumill import _native
from kifumill._flags import check_shard
from kifumill.errors import Error, UsageError

File = str | os.PathLike[str]
Paths = File | Iterable[File]
Arrays = dict[str, NDArray[Any]]

# Few enough that Ctrl-C is seen at once.
_ROWS_AT_ONCE = 16_384


def files_of(paths: Paths) -> list[Path]:
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    if not files:
        raise UsageError("no files were given")
    return files


def batches(
    paths: Paths,
    batch_size: int,
    *,
    seed: int | None = None,
    shuffle: bool = True,
    symmetries: bool = True,
    shard: tuple[int, int] = (0, 1),
    shuffle_mb: int = 64,
) -> Iterator[Arrays]:
    """One pass over files, folders or a run's chunks.

    Batches have only the keys that are numbers, and values that are not fit to learn from are an
    error. Each batch is of one board, and only a board's last batch may be short.
    The shards (0, n) to (n - 1, n) together give each example once, whatever their seeds.
    """
    check_shard(shard)
    if batch_size < 1 or shuffle_mb < 0:
        raise UsageError("batch_size must be at least 1, and shuffle_mb at least 0")
    seed = secrets.randbits(64) if seed is None else seed % 2**64
    reader = _native.ArrayReader(
        files_of(paths), shuffle, shuffle_mb << 20, symmetries, seed, *shard, for_training=True
    )
    return iter(lambda: reader.next(batch_size), {})


def _in_order(paths: Paths, board_size: int | None) -> Iterator[Arrays]:
    found = None
    reader = _native.ArrayReader(files_of(paths), False, 0, False, 0, 0, 1, for_training=False)
    while piece := reader.next(_ROWS_AT_ONCE):
        size = piece["x"].shape[1]
        if board_size not in (None, size):
            continue
        if found not in (None, size):
            raise UsageError(f"the files mix boards, such as {found} and {size}; give board_size")
        found = size
        yield piece
    if found is None:
        raise Error("the files hold no examples" + (" of that board" if board_size else ""))


def _missing(like: NDArray[Any], rows: int) -> NDArray[Any]:
    stand_in = 0 if like.ndim > 1 else {"f": np.nan, "U": ""}.get(like.dtype.kind, -1)
    return np.full((rows, *like.shape[1:]), stand_in, like.dtype)


def _with_keys(piece: Arrays, model: Arrays) -> Arrays:
    rows = len(piece["x"])
    return {
        key: piece[key] if key in piece else _missing(like, rows) for key, like in model.items()
    }


def read(paths: Paths, *, board_size: int | None = None) -> Arrays:
    """All examples, in order, or those of one board.

    Where one lacks a key, it has NaN, -1, an empty text or a row of zeros.
    """
    pieces = list(_in_order(paths, board_size))
    pieces = [_with_keys(piece, pieces[-1]) for piece in pieces]
    return {key: np.concatenate([piece.pop(key) for piece in pieces]) for key in list(pieces[0])}


def write(
    path: File, *, x: ArrayLike, pi: ArrayLike, outcome: ArrayLike, **more: ArrayLike
) -> None:
    """Writes what `read` gives. The file appears whole or not at all."""
    planes = np.asarray(x)
    if planes.dtype != np.uint8 and not np.array_equal(planes, planes.astype(np.uint8)):
        raise UsageError(f'{path}: "x" must hold whole numbers from 0 to 255', str(path))
    _native.write(Path(path), {"x": planes, "pi": pi, "outcome": outcome, **more})


def _write_parquet(paths: Paths, file: Path, board_size: int | None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(array: NDArray[Any]) -> object:
        return pa.FixedShapeTensorArray.from_numpy_ndarray(array) if array.ndim > 1 else array

    def table(piece: Arrays) -> pa.Table:
        return pa.table({key: column(array) for key, array in _with_keys(piece, last).items()})

    # The columns come first in the file, and only a whole pass shows which keys there are.
    for last in _in_order(paths, board_size):
        pass
    with pq.ParquetWriter(file, table(last).schema, compression="zstd") as writer:
        for piece in _in_order(paths, board_size):
            writer.write_table(table(piece))


def export(paths: Paths, output: File, *, board_size: int | None = None) -> None:
    """Writes the arrays of `read` to a .npz file or, in little memory, a .parquet file."""
    output, files = Path(output), files_of(paths)
    form = output.suffix.lower()
    if form not in (".npz", ".parquet"):
        raise UsageError(f"{output}: the name must end in .npz or .parquet", str(output))
    with tempfile.TemporaryDirectory(prefix=".kifumill-", dir=output.parent) as folder:
        unfinished = Path(folder) / f"export{form}"
        if form == ".npz":
            arrays: dict[str, Any] = read(files, board_size=board_size)
            np.savez_compressed(unfinished, **arrays)
        else:
            _write_parquet(files, unfinished, board_size)
        unfinished.replace(output)
