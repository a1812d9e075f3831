"""A user's network, as search and training see it."""

import copy
import importlib.util
import io
import runpy
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from kifumill import _native
from kifumill.errors import Error, UsageError
from kifumill.records import File

STATE_VERSION = 1


class Model(nn.Module):
    """Wraps a network that takes float planes [n, P, N, N].

    It must return the policy's logits [n, N * N + 1] and the value [n], from -1 to 1, and may add
    the points' owners [n, N * N], before tanh. With `for_mover` those two are for the side to move,
    which a network learns far sooner. This module's own outputs are for Black either way.
    """

    def __init__(
        self, network: nn.Module, board_size: int, features: str, for_mover: bool = True
    ) -> None:
        super().__init__()
        self.network, self.board_size, self.for_mover = network, board_size, for_mover
        self.features = features
        self.planes, self._black_to_move = _native.describe_planes(features)

    def forward(self, planes: Tensor) -> tuple[Tensor, ...]:
        policy, value, *ownership = self.network(planes.contiguous())  # For `view`.
        value, ownership = value.reshape(-1), [owners.flatten(1) for owners in ownership[:1]]
        if not self.for_mover:
            return policy, value, *ownership
        sign = planes.mean((2, 3))[:, self._black_to_move] * 2 - 1
        return policy, value * sign, *(owners * sign[:, None] for owners in ownership)

    def onnx(self) -> bytes:
        """What `--model` takes, for any batch size."""
        model = _Playing(copy.deepcopy(self).float().cpu()).eval()
        example = torch.zeros(2, self.planes, self.board_size, self.board_size)
        _check_outputs(model.model(example), self.board_size**2)
        names = ["planes", "policy_logits", "value"]
        file: Any = io.BytesIO()
        # The older exporter, since it takes a tenth of a second where the newer takes several.
        with warnings.catch_warnings(), torch.enable_grad():
            warnings.simplefilter("ignore", DeprecationWarning)
            torch.onnx.export(
                model.requires_grad_(),  # Or else attention takes a fused op that ONNX lacks.
                (example,),
                file,
                input_names=names[:1],
                output_names=names[1:],
                dynamic_axes={name: {0: "batch"} for name in names},
                opset_version=17,
                dynamo=False,
            )
        _check_export(file.getvalue(), model, example.shape[1:])
        return bytes(file.getvalue())


def _check_outputs(outputs: tuple[Tensor, ...], points: int) -> None:
    policy, value, *ownership = outputs
    if policy.shape != (2, points + 1) or value.shape != (2,):
        raise UsageError(
            f"for 2 positions the network must give logits [2, {points + 1}] and "
            f"2 values, not {list(policy.shape)} and {len(value)}"
        )
    if ownership and ownership[0].shape != (2, points):
        raise UsageError(f"the network's third output must have {points} owners a position")
    if policy.min() >= 0 and torch.allclose(policy.sum(1), torch.ones(2)):
        raise UsageError("the network must give logits, not probabilities; remove its softmax")


def _check_export(onnx: bytes, model: nn.Module, shape: torch.Size) -> None:
    """Tracing silently fixes whatever Python computed from the input, its length included."""
    if not importlib.util.find_spec("onnxruntime"):
        return
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    planes = torch.rand(3, *shape, generator=torch.Generator().manual_seed(1)).round()
    advice = "its forward must not branch on the input, and must use x.shape[0] for len(x)"
    try:
        session = runtime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
        outputs = session.run(None, {"planes": planes.numpy()})
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise UsageError(f"the network's ONNX does not run; {advice}: {error}") from error
    for ours, theirs in zip(model(planes), map(torch.from_numpy, outputs), strict=True):
        tolerance = 1e-2 * max(float(ours.detach().abs().max()), 1)
        if ours.shape != theirs.shape or (ours - theirs).abs().max() > tolerance:
            raise UsageError(f"the network's ONNX gives other outputs than it does; {advice}")


class _Playing(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        policy, value, *_ = self.model(planes)
        return policy, value


def build(net: str, board_size: int, features: str, for_mover: bool, **arguments: object) -> Model:
    """`net` is FILE.py:NAME or MODULE:NAME, of a function or class of the board size and planes."""
    source, _, name = net.rpartition(":")
    if not source or (source.endswith(".py") and not Path(source).is_file()):
        raise UsageError(f"--net={net} must be FILE.py:NAME or MODULE:NAME, of one that exists")
    scope = (
        runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    )
    if name not in scope:
        raise UsageError(f"{source}: it defines no {name}", source)
    network = scope[name](board_size, _native.describe_planes(features)[0], **arguments)
    return Model(network, board_size, features, for_mover)


def parse_state(state: bytes) -> dict[str, Any]:
    parsed: dict[str, Any] = torch.load(io.BytesIO(state), map_location="cpu", weights_only=True)
    if parsed["version"] > STATE_VERSION:
        raise Error(f"a later release wrote the checkpoint: its version is {parsed['version']}")
    return parsed


def load(checkpoint: File, net: str | None = None) -> Model:
    """The published weights of a checkpoint of the reference trainer, or of a folder's newest.

    It runs the network's source file, which is the one that the run was given unless `net` says.
    """
    state = parse_state(_native.read_guest_state(Path(checkpoint)))
    model = build(**state["blueprint"] | ({"net": net} if net else {}))
    model.load_state_dict(state["average"])
    return model.eval()
