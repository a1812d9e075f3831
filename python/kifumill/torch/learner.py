"""The part of the reference trainer to copy and change: the loss, the optimizer and the step."""

import copy
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn import functional

from kifumill.errors import UsageError
from kifumill.records import Arrays
from kifumill.torch.model import Model

Settings = dict[str, Any]


def losses_of(outputs: tuple[Tensor, ...], batch: dict[str, Tensor], settings: Settings) -> Tensor:
    """The total, the policy's and the value's."""
    logits, value, *ownership = (output.float() for output in outputs)
    policy_loss = functional.cross_entropy(logits, batch["pi"])
    value_loss = ((value - batch["value"]).square() * batch.get("has_value", 1)).mean()
    total = policy_loss + settings["value_cost_weight"] * value_loss
    for owners in ownership:
        wanted = batch["ownership"]
        each = functional.binary_cross_entropy_with_logits(
            2 * owners, (wanted + 1) / 2, reduction="none"
        )
        total = total + settings["ownership_cost_weight"] * (each.mean(1) * wanted.any(1)).mean()
    return torch.stack([total, policy_loss, value_loss])


def make_optimizer(model: Model, settings: Settings) -> torch.optim.Optimizer:
    name, momentum = settings["optimizer"], settings["momentum"]
    for flag, off in {"gamma_penalty": 0, "graph_regularizer": 0, "accumulate_steps": 1}.items():
        if settings[flag] != off:
            raise UsageError(f"this trainer has no --{flag}; give --{flag}={off}")
    decay = settings["weight_decay" if name == "adamw" else "l2_strength"]
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0},
    ]
    if name in ("adam", "adamw"):
        return (torch.optim.Adam if name == "adam" else torch.optim.AdamW)(
            groups, betas=(momentum, 0.999)
        )
    if name in ("sgd", "momentum", "nesterov"):
        return torch.optim.SGD(
            groups, momentum=0 if name == "sgd" else momentum, nesterov=name == "nesterov"
        )
    raise UsageError(f"--optimizer must be adamw, adam, sgd, momentum or nesterov here, not {name}")


class Learner:
    """A model, its optimizer, and the running average of its weights, which is what is published."""

    def __init__(self, model: Model, settings: Settings, device: torch.device, mixed: bool) -> None:
        self.model, self.settings, self.device, self.mixed = (
            model.to(device),
            settings,
            device,
            mixed,
        )
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.optimizer = make_optimizer(self.model, settings)
        self.step = 0
        self._bf16 = mixed and torch.cuda.get_device_capability(device) >= (8, 0)
        self._forward: nn.Module = self.model
        if dist.is_initialized():
            self._forward = nn.parallel.DistributedDataParallel(self.model)
            self.average.load_state_dict(self.model.state_dict())

    def take_step(self, arrays: Arrays, rate: float) -> Tensor:
        """Returns the losses, without waiting for the device."""
        batch = {key: torch.from_numpy(array) for key, array in arrays.items()}
        if self.device.type == "cuda":
            batch = {
                key: t.pin_memory().to(self.device, non_blocking=True) for key, t in batch.items()
            }
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bf16):
            outputs = self._forward(batch["x"].permute(0, 3, 1, 2).float())
        losses = losses_of(outputs, batch, self.settings)
        self.optimizer.zero_grad()
        torch.autograd.backward(losses[0])
        if self.settings["clip_norm"] > 0:
            nn.utils.clip_grad_norm_(self.model.parameters(), self.settings["clip_norm"])
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self.step += 1
        self._update_average()
        return losses.detach()

    @torch.no_grad()
    def _update_average(self) -> None:
        # While the run is young, it spans the newest tenth of the steps.
        span = max(min(self.settings["average_steps"], self.step / 10), 1)
        averages: list[Tensor] = [*self.average.parameters()]
        weights: list[Tensor] = [*self.model.parameters()]
        for (name, average), buffer in zip(
            self.average.named_buffers(), self.model.buffers(), strict=True
        ):
            if name.endswith(("running_mean", "running_var")):
                averages.append(average)
                weights.append(buffer)
            elif not name.endswith("num_batches_tracked"):
                average.copy_(buffer)  # Such as a mask of -inf, whose average would be NaN.
        torch._foreach_lerp_(averages, weights, 1 / span)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "model": self.model.state_dict(),
            "average": self.average.state_dict(),
            self.settings["optimizer"]: self.optimizer.state_dict()["state"],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        try:
            self.model.load_state_dict(state["model"])
            self.average.load_state_dict(state["average"])
        except RuntimeError as error:
            raise UsageError(
                f"the network is not the one that the run has trained: {error}"
            ) from None
        # The settings stay as they are now, and another optimizer starts afresh.
        saved = state.get(self.settings["optimizer"], {})
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": saved})
