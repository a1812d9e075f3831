"""Feeding a GPU: planes go as bits from pinned memory, into CUDA graphs of a few fixed sizes."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from kifumill.torch.model import Model


def padded_size(rows: int) -> int:
    """A power of two or one and a half times one, from 64 up."""
    power = 1 << (rows - 1).bit_length()
    return max(power * 3 // 4 if rows <= power * 3 // 4 else power, 64)


class _Buffers:
    """For one size of batch. A CUDA graph needs its tensors to stay where they are."""

    def __init__(self, rows: int, size: int, device: torch.device) -> None:
        pinned = device.type == "cuda"
        self.bits_here = torch.zeros(rows, size, size, dtype=torch.int32, pin_memory=pinned)
        self.policy_here = torch.zeros(rows, size * size + 1, pin_memory=pinned)
        self.value_here = torch.zeros(rows, pin_memory=pinned)
        self.bits = self.bits_here.to(device)
        self.policy, self.value = self.policy_here.to(device), self.value_here.to(device)
        self.graph: torch.cuda.CUDAGraph | None = None


class Evaluator:
    """A copy of a model, as the function that `kifumill.selfplay` takes.

    On CUDA it works in half precision and by CUDA graphs, unless those are switched off. A network
    whose Python code depends on its input's values needs `graphs=False`.
    """

    # One int32 a point, whose bit k is plane k.
    takes_bits = True

    def __init__(
        self,
        model: Model,
        device: str | torch.device = "cpu",
        *,
        half: bool = True,
        graphs: bool = True,
    ) -> None:
        self._device = torch.device(device)
        on_cuda = self._device.type == "cuda"
        self._dtype = torch.float16 if half and on_cuda else torch.float32
        self._graphs = graphs and on_cuda
        self._model = (
            copy.deepcopy(model).to(self._device, self._dtype).eval().requires_grad_(False)
        )
        self._masks = 1 << torch.arange(model.planes, dtype=torch.int32, device=self._device)
        self.takes = f"{model.board_size}x{model.board_size} with {model.features} planes"
        self._buffers: dict[int, _Buffers] = {}

    def load(self, model: Model) -> None:
        """Takes newer weights of the same network. The graphs stay valid."""
        self._model.load_state_dict(model.state_dict())

    @torch.no_grad()
    def __call__(self, bits: NDArray[np.int32]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The logits and the values last until the next call."""
        rows, padded = len(bits), padded_size(len(bits))
        if padded not in self._buffers:
            self._buffers[padded] = self._prepare(padded)
        buffers = self._buffers[padded]
        buffers.bits_here.numpy()[:rows] = bits
        buffers.bits.copy_(buffers.bits_here, non_blocking=True)
        self._run(buffers, rows)
        policy = buffers.policy_here[:rows].copy_(buffers.policy[:rows], non_blocking=True)
        value = buffers.value_here[:rows].copy_(buffers.value[:rows])  # Waits for all before it.
        return policy.numpy(), value.numpy()

    def bare_network(self, rows: int) -> Callable[[], None]:
        """For benchmarks: runs a batch that is on the device already, and copies nothing back."""
        buffers = self._prepare(rows)
        return lambda: self._run(buffers, rows)

    def _run(self, buffers: _Buffers, rows: int) -> None:
        if buffers.graph:
            buffers.graph.replay()
        else:
            self._compute(buffers, rows)

    def _compute(self, buffers: _Buffers, rows: int) -> None:
        planes = (buffers.bits[:rows, :, :, None] & self._masks).bool().to(self._dtype)
        # For networks that make float32 tensors of their own.
        half = self._dtype == torch.float16
        with torch.autocast(self._device.type, torch.float16, enabled=half, cache_enabled=False):
            policy, value, *_ = self._model(planes.permute(0, 3, 1, 2))
        buffers.policy[:rows], buffers.value[:rows] = policy, value

    def _prepare(self, rows: int) -> _Buffers:
        buffers = _Buffers(rows, self._model.board_size, self._device)
        if not self._graphs:
            return buffers
        with torch.cuda.device(self._device):
            # Libraries allocate on first use, which a capture forbids.
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(3):
                    self._compute(buffers, rows)
            torch.cuda.current_stream().wait_stream(side)
            buffers.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(buffers.graph):
                self._compute(buffers, rows)
        return buffers
