"""The reference trainer. It takes the place of `kifumill train`, also under torchrun."""

import argparse
import io
import os
import sys
import time
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from kifumill import _native
from kifumill.errors import UsageError
from kifumill.torch.command import Stop, run_command
from kifumill.torch.evaluator import Evaluator
from kifumill.torch.learner import Learner, Settings
from kifumill.torch.model import STATE_VERSION, build, parse_state

DEFAULT_NET = "kifumill.torch:ResNet"
# In place of the fast recipe's Muon, which only the program's own trainer has.
FIRST_FLAGS = ["--optimizer=adamw", "--learning_rate=0.004"]
# How soon a request to stop is seen.
STEPS_AT_ONCE = 25


def blueprint_of(
    net: str | None, settings: Settings, saved: dict[str, Any] | None
) -> dict[str, Any]:
    """The arguments of `build`, which a checkpoint keeps."""
    source, _, name = (net or "").rpartition(":")
    if source.endswith(".py"):
        net = f"{Path(source).resolve()}:{name}"
    for flag, value in saved["shaped_by"].items() if saved else ():
        if settings[flag] != value:
            raise UsageError(f"--{flag} does not fit the run's network, which has {value}")
    if saved and net in (None, saved["blueprint"]["net"]):
        return dict(saved["blueprint"])
    size = {
        "blocks": max(settings["trunk_layers"], settings["grow_to"]),
        "width": settings["conv_width"],
    }
    return {
        "net": net or DEFAULT_NET,
        "board_size": settings["board_size"],
        "features": settings["input_features"],
        "for_mover": settings["value_head"] == "mover",
        **(size if net in (None, DEFAULT_NET) else {}),
    }


class Trainer:
    """Rank 0 owns the run. Each rank holds its own part of the window, and of every batch."""

    def __init__(self, options: argparse.Namespace, flags: list[str], device: torch.device) -> None:
        self.rank, self.ranks = (
            (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        )
        self.window = _native.Window(flags, self.rank, self.ranks, True)
        if self.window.settings["optimizer"] == "muon":
            self.window = _native.Window(FIRST_FLAGS + flags, self.rank, self.ranks, True)
        self.settings = settings = self.window.settings
        if settings["batch_size"] % self.ranks:
            raise UsageError(f"--batch_size must be a multiple of the {self.ranks} processes")
        torch.set_num_threads(
            max(settings["threads"] // int(os.getenv("LOCAL_WORLD_SIZE", "1")), 1)
        )
        if settings["seed"]:
            torch.manual_seed(settings["seed"])

        saved = parse_state(self.window.saved) if self.window.saved else None
        self.blueprint = blueprint_of(options.net, settings, saved)
        mixed = device.type == "cuda" and options.precision == "auto"
        self.learner = Learner(build(**self.blueprint), settings, device, mixed)
        if saved:
            self.learner.restore(saved)
        self._sums, self._steps = torch.zeros(3, device=device), 0
        self.agree(0)  # No rank may still be looking at the run as it was.
        self.publisher = _native.Publisher(self.window, self._guest()) if self.rank == 0 else None
        if self.publisher:
            print(
                f"Training {self.blueprint['net']} from step {self.learner.step} on {device}",
                file=sys.stderr,
            )

    def agree(self, number: int) -> int:
        """The least over all ranks."""
        least = torch.tensor(number, device=self.learner.device)
        if self.ranks > 1:
            dist.all_reduce(least, dist.ReduceOp.MIN)
        return int(least)

    def allowed_steps(self) -> int:
        """Reads new chunks, and applies the train ratio."""
        return int(self.window.refresh() // self.settings["batch_size"])

    def steps_to_next_model(self) -> int:
        return self.window.steps_per_model(self.learner.step - self._steps) - self._steps

    def train(self, steps: int) -> None:
        for _ in range(steps):
            batch = self.window.draw(self.settings["batch_size"] // self.ranks)
            self._sums += self.learner.take_step(
                batch, self.window.learning_rate(self.learner.step)
            )
        self._steps += steps

    def publish(self, games: int | None = None) -> str | None:
        """What has been trained since the last call. Returns its name, if workers will play it."""
        steps, self._steps = self._steps, 0
        if self.ranks > 1:
            dist.all_reduce(self._sums)
            for buffer in (*self.learner.model.buffers(), *self.learner.average.buffers()):
                dist.broadcast(buffer, 0)
        losses = (self._sums / max(steps * self.ranks, 1)).tolist()
        self._sums.zero_()
        if steps == 0 or not self.publisher:
            return None
        name, line = self.publisher.publish(self._guest(), steps, losses, games)
        print(line, file=sys.stderr)
        return name

    def _guest(self) -> tuple[bytes, bytes, Evaluator, int]:
        learner, state = self.learner, io.BytesIO()
        shaped_by = {
            flag: self.settings[flag]
            for flag in ("trunk_layers", "grow_to", "conv_width", "value_head")
        }
        torch.save(
            {
                "version": STATE_VERSION,
                "blueprint": self.blueprint,
                "shaped_by": shaped_by,
                **learner.state(),
            },
            state,
        )
        evaluator = Evaluator(learner.average, learner.device, half=False, graphs=False)
        return state.getvalue(), learner.average.onnx(), evaluator, learner.step

    def follow(self) -> dict[str, Any]:
        """Trains until --steps, --duration or a signal, and publishes what it has by then."""
        stop, first_step = Stop(self.settings["duration"]), self.learner.step
        last_step = first_step + (self.settings["steps"] or 2**62)
        while self.learner.step < last_step:
            due = min(self.steps_to_next_model(), last_step - self.learner.step, STEPS_AT_ONCE)
            steps = self.agree(-1 if stop() else min(self.allowed_steps(), due))
            if steps < 0:
                break
            self.train(steps)
            if self.steps_to_next_model() == 0:
                self.publish()
            if steps == 0:
                if self.publisher:
                    self.publisher.check()
                time.sleep(0.2)
        self.publish()
        steps = self.learner.step - first_step
        examples = steps * self.settings["batch_size"]
        return {"steps": steps, "examples": examples, "seconds": round(stop.elapsed(), 1)}


def join_ranks(device: torch.device) -> torch.device:
    """Under torchrun, starts the process group and returns this rank's own device."""
    if "WORLD_SIZE" not in os.environ:
        return device
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device


def train(options: argparse.Namespace, flags: list[str]) -> dict[str, Any]:
    trainer = Trainer(options, flags, join_ranks(torch.device(options.device)))
    summary = trainer.follow()
    if dist.is_initialized():
        dist.destroy_process_group()
    return summary if trainer.rank == 0 else {}


if __name__ == "__main__":
    run_command("kifumill.train", __doc__, train)
