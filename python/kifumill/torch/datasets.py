"""Datasets of whole batches, so give their DataLoader `batch_size=None`."""

from collections.abc import Iterator

import torch
import torch.distributed as dist
from torch.utils.data import IterableDataset, get_worker_info

from kifumill.records import Arrays, File, Paths, batches, files_of
from kifumill.window import Window

Tensors = dict[str, torch.Tensor]


def _tensors(arrays: Arrays) -> Tensors:
    return {key: torch.from_numpy(array) for key, array in arrays.items()}


class _Sharded(IterableDataset[Tensors]):
    """Each loader worker of each rank gets its own part of the examples."""

    def __init__(self) -> None:
        # Asked here, since a loader's worker may be a new process that has no process group.
        self._rank = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)

    def _shard(self) -> tuple[int, int]:
        rank, ranks = self._rank
        worker = get_worker_info()
        index, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        return rank * workers + index, ranks * workers


class Records(_Sharded):
    """A pass of `kifumill.batches` for each iteration. `torch.manual_seed` fixes the orders."""

    def __init__(
        self, paths: Paths, batch_size: int, *, shuffle: bool = True, symmetries: bool = True
    ) -> None:
        super().__init__()
        self._files, self._batch_size = files_of(paths), batch_size
        self._shuffle, self._symmetries = shuffle, symmetries

    def __iter__(self) -> Iterator[Tensors]:
        arrays = batches(
            self._files,
            self._batch_size,
            seed=int(torch.randint(2**62, ())),
            shuffle=self._shuffle,
            symmetries=self._symmetries,
            shard=self._shard(),
        )
        return map(_tensors, arrays)


class Run(_Sharded):
    """Batches without end from a run's `kifumill.Window`."""

    def __init__(self, base_dir: File, batch_size: int, **settings: object) -> None:
        super().__init__()
        self._base_dir, self._batch_size, self._settings = base_dir, batch_size, settings

    def __iter__(self) -> Iterator[Tensors]:
        window = Window(self._base_dir, shard=self._shard(), **self._settings)
        return map(_tensors, window.batches(self._batch_size))
