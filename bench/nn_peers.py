"""Positions a second that ONNX Runtime and PyTorch reach on Minigo's network, on one thread.

Usage: $(scripts/conda-env peers)/bin/python bench/nn_peers.py infer|train BOARD BLOCKS WIDTH
Prints one JSON object: each peer's rate at its best batch size.
"""

import json
import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime as ort
import torch
from onnxruntime import quantization as ortq
from torch import nn

PLANES = 17
warnings.filterwarnings("ignore")
logging.disable(logging.WARNING)


def conv_bn(inputs: int, outputs: int, size: int) -> nn.Module:
    norm = nn.BatchNorm2d(outputs)
    # The exporter merges equal biases, which the quantizer cannot read.
    nn.init.normal_(norm.bias, std=0.1)
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), norm)


class DualNet(nn.Module):
    def __init__(self, board: int, blocks: int, width: int):
        super().__init__()
        points = board * board
        self.stem = conv_bn(PLANES, width, 3)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv_bn(width, width, 3), nn.ReLU(), conv_bn(width, width, 3))
            for _ in range(blocks)
        )
        self.policy = nn.Sequential(
            conv_bn(width, 2, 1), nn.ReLU(), nn.Flatten(), nn.Linear(2 * points, points + 1)
        )
        self.value = nn.Sequential(
            conv_bn(width, 1, 1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(points, 64),
            nn.ReLU(),
            nn.Linear(64, 1),
            nn.Tanh(),
        )

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x = self.stem(x).relu()
        for block in self.blocks:
            x = (x + block(x)).relu()
        return self.policy(x), self.value(x)


def rate(call: Callable[[], object], batch: int, seconds: float = 0.4) -> float:
    """The median of three timed spells, after a warm-up."""
    for _ in range(3):
        call()
    rates = []
    for _ in range(3):
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            call()
            calls += 1
        rates.append(calls * batch / (time.perf_counter() - start))
    return sorted(rates)[1]


def positions(batch: int, board: int) -> np.ndarray:
    return (np.random.default_rng(0).random((batch, PLANES, board, board)) < 0.25).astype(
        np.float32
    )


class Calibration(ortq.CalibrationDataReader):
    def __init__(self, board: int):
        self.batches = iter([{"x": positions(8, board)}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.batches, None)


def infer(net: DualNet, board: int) -> dict[str, float]:
    net.eval()
    batches = (4, 16, 64) if board < 13 else (1, 8)
    rates = {}
    with tempfile.TemporaryDirectory() as folder:
        fp32, int8 = f"{folder}/fp32.onnx", f"{folder}/int8.onnx"
        torch.onnx.export(
            net,
            torch.from_numpy(positions(2, board)),
            fp32,
            input_names=["x"],
            dynamic_axes={"x": {0: "batch"}},
            dynamo=False,
        )
        ortq.quantize_static(
            fp32,
            int8,
            Calibration(board),
            quant_format=ortq.QuantFormat.QOperator,
            activation_type=ortq.QuantType.QUInt8,
            weight_type=ortq.QuantType.QInt8,
            per_channel=True,
        )
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        for name, path in (("onnxruntime_fp32", fp32), ("onnxruntime_int8", int8)):
            runner = ort.InferenceSession(path, options)
            inputs = {b: {"x": positions(b, board)} for b in batches}
            rates[name] = max(rate(partial(runner.run, None, inputs[b]), b) for b in batches)
    return rates


def train(net: DualNet, board: int, batch: int = 256) -> dict[str, float]:
    net = net.to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(net.parameters(), 0.01, momentum=0.9)
    x = torch.from_numpy(positions(batch, board)).to(memory_format=torch.channels_last)
    pi, outcome = torch.rand(batch, board * board + 1).softmax(1), torch.rand(batch, 1)

    def step(bf16: bool) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            logits, value = net(x)
        loss = nn.functional.cross_entropy(logits.float(), pi) + nn.functional.mse_loss(
            value.float(), outcome
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    rates = {"pytorch_fp32": rate(lambda: step(False), batch, 1.0)}
    if torch.cpu._is_avx512_bf16_supported():
        rates["pytorch_bf16"] = rate(lambda: step(True), batch, 1.0)
    return rates


if __name__ == "__main__":
    job, (board, blocks, width) = sys.argv[1], map(int, sys.argv[2:5])
    torch.set_num_threads(1)
    rates = {"infer": infer, "train": train}[job](DualNet(board, blocks, width), board)
    print(json.dumps({name: round(value, 1) for name, value in rates.items()}))
