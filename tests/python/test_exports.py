"""What PyTorch exports, as a model."""

import json
import runpy
import shutil

import numpy as np
import pytest
import torch
from torch import nn
from using import ROOT, attempt, program, summary

import kifumill
from kifumill.torch import Model, ResNet

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::torch.jit.TracerWarning"
)


def convolution(inputs, outputs, size=3):
    # The heads have biases, since onnxscript 0.5.6 would give both the same one when it folds.
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=size == 1), nn.BatchNorm2d(outputs)
    )


class Residual(nn.Module):
    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, x):
        return x + self.layers(x)


class Excitation(nn.Module):
    def __init__(self):
        super().__init__()
        self.pool = nn.AdaptiveAvgPool2d(1)
        self.gates = nn.Sequential(nn.Linear(16, 4), nn.ReLU(), nn.Linear(4, 16), nn.Sigmoid())

    def forward(self, x):
        batch, channels, _, _ = x.shape
        return x * self.gates(self.pool(x).view(batch, channels)).view(batch, channels, 1, 1)


class Zero(nn.Module):
    """AlphaGo Zero's, as people write it."""

    def __init__(self, block, last=nn.Identity):
        super().__init__()
        self.trunk = nn.Sequential(convolution(16, 16), nn.ReLU(), block(), nn.ReLU(), block())
        self.points, self.policy = convolution(16, 2, 1), nn.Sequential(nn.Linear(50, 26), last())
        self.value = nn.Sequential(
            convolution(16, 1, 1),
            nn.Flatten(),
            nn.Linear(25, 8),
            nn.BatchNorm1d(8),
            nn.ReLU(),
            nn.Linear(8, 1),
            nn.Tanh(),
        )

    def forward(self, x):
        x = self.trunk(x)
        return self.policy(self.points(x).relu().view(x.size(0), -1)), self.value(x)


def plain():
    return Residual(convolution(16, 16), nn.ReLU(), convolution(16, 16))


NETWORKS = {
    "plain": lambda: Zero(plain),
    "log_softmax": lambda: Zero(plain, lambda: nn.LogSoftmax(1)),
    "excited": lambda: Zero(lambda: Residual(convolution(16, 16), nn.SiLU(), Excitation())),
    "preactivated": lambda: Zero(
        lambda: Residual(nn.BatchNorm2d(16), nn.ReLU(), nn.Conv2d(16, 16, 3, padding="same"))
    ),
    "ours": lambda: Model(ResNet(5, 16, blocks=2), 5, "tactics"),
    "gelu": lambda: Zero(lambda: Residual(convolution(16, 16), nn.GELU())),
    "attention": lambda: Model(
        runpy.run_path(ROOT / "docs/transformer.py")["Net"](5, 16), 5, "tactics"
    ),
}


def make(name, planes):
    """With batch norm off its first values."""
    torch.manual_seed(1)
    network = NETWORKS[name]()
    for _ in range(20):
        network(planes)
    return network.eval()


@pytest.fixture(scope="module")
def positions(played):
    chunk = min((played / "data/training_chunks").glob("*.zz"))
    return chunk, torch.from_numpy(kifumill.read(chunk)["x"]).permute(
        0, 3, 1, 2
    ).float().contiguous()


def assert_computes(file, network, positions, tolerance=1e-4):
    chunk, planes = positions
    logits, value, *_ = (output.detach().float() for output in network(planes))
    wanted = np.column_stack([logits.softmax(1), value])
    rows = map(json.loads, program("predict", f"--model={file}", chunk).splitlines())
    assert np.ptp(wanted, axis=0).min() > 1e-3
    np.testing.assert_allclose(
        [[*row["policy"], row["value"]] for row in rows], wanted, rtol=0, atol=tolerance
    )


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("exporter", ["old", "old with any batch", "new"])
def test_exports_compute_what_pytorch_does(positions, tmp_path, name, exporter):
    network, file = make(name, positions[1]), tmp_path / "net.onnx"
    any_batch = (
        {"input_names": ["x"], "dynamic_axes": {"x": {0: "batch"}}} if "any" in exporter else {}
    )
    torch.onnx.export(network, (positions[1][:1],), file, dynamo=exporter == "new", **any_batch)
    assert_computes(file, network, positions)
    report = summary("kifumill", "inspect", file)
    assert (report["board_size"], report["input_features"]) == (5, "tactics")
    assert ("obstacle" in report) == (name in ("gelu", "attention")), report.get("obstacle")


def test_half_precision_and_a_fixed_batch(positions, tmp_path):
    network = make("plain", positions[1])
    half = make("plain", positions[1]).half()
    torch.onnx.export(half, (positions[1][:7].half(),), tmp_path / "net.onnx", dynamo=False)
    assert_computes(tmp_path / "net.onnx", network, positions, tolerance=0.01)


def test_a_file_in_models_is_followed_and_converted(played, positions, tmp_path):
    run, network = shutil.copytree(played, tmp_path / "run"), make("plain", positions[1])
    file = run / "models/000007-mine.onnx"
    torch.onnx.export(network, (positions[1][:1],), file, dynamo=False)
    totals = summary(
        "kifumill", "selfplay", f"--base_dir={run}", "--num_games=2", "--holdout_pct=0"
    )
    assert totals["model"] == "000007-mine" and not totals["kernel"].startswith("onnx")
    assert (
        summary("kifumill", "gather", f"--base_dir={run}", "--strict")["examples"]
        == totals["examples"]
    )
    program("freeze", f"--convert={file}", f"--output={tmp_path}/net.minigo")
    assert_computes(tmp_path / "net.minigo", network, positions)

    file.write_bytes(make("attention", positions[1]).onnx())
    refusal = attempt(
        "kifumill", "freeze", f"--convert={file}", f"--output={tmp_path}/other.minigo"
    )
    assert refusal.returncode == 1 and "only ONNX Runtime can run" in refusal.stderr
