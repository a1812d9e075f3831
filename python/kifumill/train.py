"""The reference trainer. It takes the place of `kifumill train`, also under torchrun."""

import argparse
import io
import math
import os
import sys
import time
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from kifumill import _native
from kifumill.errors import UsageError
from kifumill.records import Arrays
from kifumill.torch.command import Stop, run_command
from kifumill.torch.evaluator import Evaluator
from kifumill.torch.learner import Learner, Settings
from kifumill.torch.model import OUR_NET, STATE_VERSION, Model, build, model_of, parse_state
from kifumill.torch.network import Network
from kifumill.torch.twins import is_symmetric

# How soon a request to stop is seen.
STEPS_AT_ONCE = 25


def flags_for_other_nets(window: _native.Window) -> list[str]:
    """What a run takes in place of its recipe's values when it begins with a `--net`."""
    # Only our own network is given symmetric weights, and the run must not state that it has them.
    flags = ["--nosymmetric"]
    # A recipe's rate suits Muon on our own network, and would be too high for many another.
    if window.settings["optimizer"] == "muon" and not window.was_given("optimizer"):
        flags += ["--optimizer=adamw", "--learning_rate=0.004"]
    return flags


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
    game, features = settings["game"], settings["input_features"]
    return {
        "net": net or OUR_NET,
        "board_size": settings["board_size"],
        "features": features
        if game == "go"
        else _native.features_with(game, settings["board_size"], 0),
        "for_mover": settings["value_head"] == "mover",
        **(size if net == "kifumill.torch:ResNet" else {}),
    }


class Trainer:
    """Rank 0 owns the run. Each rank holds its own part of the window, and of every batch.

    Its `session` draws the batches, and checks, rates and publishes the models. For that it calls
    the methods from `take_step` on.
    """

    def __init__(
        self, options: argparse.Namespace, flags: list[str], device: torch.device, command: str
    ) -> None:
        self.rank, self.ranks = (
            (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        )
        place = (self.rank, self.ranks, command, options.net is not None)
        self.window = _native.Window(flags, *place)
        if self.window.start is None:
            self.window = _native.Window(flags_for_other_nets(self.window) + flags, *place)
        self.settings = settings = self.window.settings
        if settings["batch_size"] % self.ranks:
            raise UsageError(f"--batch_size must be a multiple of the {self.ranks} processes")
        torch.set_num_threads(
            max(settings["threads"] // int(os.getenv("LOCAL_WORLD_SIZE", "1")), 1)
        )
        torch.manual_seed(settings["seed"])

        start = self.window.start
        saved = parse_state(start) if isinstance(start, bytes) else None
        self.blueprint = blueprint_of(options.net, settings, saved)
        model = model_of(start) if isinstance(start, dict) else build(**self.blueprint)
        if settings["boards"]:
            model.check_fits_every_board("--boards")
        self._graphs = not options.no_graphs
        mixed = device.type == "cuda" and options.precision == "auto"
        self.learner = Learner(model, settings, device, mixed, self._graphs)
        if saved:
            self.learner.restore(saved)
        if settings["symmetric"] and self.window.was_given("symmetric") and not is_symmetric(model):
            raise UsageError(
                "--symmetric needs a network that has been so from its first step, "
                "such as kifumill.torch.load makes of a symmetric model"
            )
        self._sums, self._steps = torch.zeros(3, device=device), 0
        self._player: Evaluator | None = None
        self._is_checked = False
        self.session = _native.Session(self.window, self, self.learner.step, device.type == "cpu")
        if self.rank == 0:
            print(
                f"Training {self.blueprint['net']} from step {self.learner.step} on {device}",
                file=sys.stderr,
            )

    def follow(self) -> dict[str, Any]:
        """Trains until --steps, --duration or a signal, and publishes what it has by then."""
        stop, first_step = Stop(self.settings["duration"]), self.learner.step
        self._agree(0)  # No rank may still be looking at the run as it was.
        if self.rank == 0:
            self.session.take_over()
        last_step = first_step + (self.settings["steps"] or 2**62)
        while self.learner.step < last_step:
            due = min(self._steps_to_next_model(), last_step - self.learner.step, STEPS_AT_ONCE)
            allowed = self.window.refresh() // self.settings["batch_size"]
            steps = self._agree(-1 if stop() else min(allowed, due))
            if steps < 0:
                break
            self.session.train(steps)
            if self._steps_to_next_model() == 0:
                self._publish()
            if steps == 0:
                if self.rank == 0:
                    self.session.check()
                time.sleep(0.2)
        self._publish()
        steps = self.learner.step - first_step
        examples = steps * self.settings["batch_size"]
        return {"steps": steps, "examples": examples, "seconds": round(stop.elapsed(), 1)}

    def _agree(self, number: int) -> int:
        """The least over all ranks."""
        least = torch.tensor(number, device=self.learner.device)
        if self.ranks > 1:
            dist.all_reduce(least, dist.ReduceOp.MIN)
        return int(least)

    def _steps_to_next_model(self) -> int:
        return self.window.steps_per_model(self.learner.step - self._steps) - self._steps

    def _publish(self) -> None:
        if self._steps == 0:
            return
        if self.ranks > 1:
            dist.all_reduce(self._sums)
            for buffer in (*self.learner.model.buffers(), *self.learner.average.buffers()):
                dist.broadcast(buffer, 0)
        if self.rank == 0:
            print(self.session.publish(), file=sys.stderr)
        else:
            self.mean_losses()

    def _is_due_to_grow(self) -> bool:
        network: Any = self.learner.model.network
        if self.blueprint["net"] != OUR_NET or not network.pooling:
            return False
        blocks = len(network.blocks)
        due = math.ldexp(self.settings["grow_steps"], blocks - 2)
        return bool(blocks < self.settings["grow_to"] and self.learner.step >= due)

    def take_step(self, batch: Arrays, rate: float, threads: int | None) -> None:
        if threads and threads != torch.get_num_threads():
            torch.set_num_threads(threads)
        if self._is_due_to_grow():
            self.learner.grow()
            self._player = None
        self._sums += self.learner.take_step(batch, rate)
        self._steps += 1

    def mean_losses(self) -> list[float]:
        """Since the last call. They are not finite if a weight is not."""
        sizes = torch.stack([weights.abs().max() for weights in self.learner.average.parameters()])
        means = self._sums / max(self._steps * self.ranks, 1) + 0 * sizes.sum()
        self._sums.zero_()
        self._steps = 0
        return list(means.tolist())

    def snapshot(self) -> tuple[bytes, bytes, bool, list[int], str]:
        """The checkpoint, the model's file, whether that is ONNX, its boards and its ancestor."""
        model: Model = self.learner.average
        shaping = ["trunk_layers", "grow_to", "conv_width", "value_head"]
        if isinstance(model.network, Network) and self.blueprint["net"] == OUR_NET:
            shaping.remove("grow_to")
            self.blueprint |= model.network.arguments()
        state = io.BytesIO()
        torch.save(
            {
                "version": STATE_VERSION,
                "blueprint": self.blueprint,
                "shaped_by": {flag: self.settings[flag] for flag in shaping},
                **self.learner.state(),
            },
            state,
        )
        # What a check can find lies in the network's code, so the first is enough.
        check, self._is_checked = not self._is_checked, True
        is_onnx = not isinstance(model.network, Network)
        file = model.onnx(check) if is_onnx else model.minigo(check)
        experience = model.experience
        return state.getvalue(), file, is_onnx, experience["boards"], experience["from_model"]

    def judge(self) -> Evaluator:
        """A copy of the averaged weights, for the checks of one model."""
        return Evaluator(self.learner.average, self.learner.device, half=False, graphs=False)

    def player(self) -> Evaluator:
        """Self-play's copy, which now takes the averaged weights."""
        learner = self.learner
        if self._player:
            self._player.load(learner.average)
        else:
            self._player = Evaluator(
                learner.average, learner.device, half=learner.mixed, graphs=self._graphs
            )
        return self._player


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
    trainer = Trainer(options, flags, join_ranks(torch.device(options.device)), "train")
    summary = trainer.follow()
    if dist.is_initialized():
        dist.destroy_process_group()
    return summary if trainer.rank == 0 else {}


if __name__ == "__main__":
    run_command("kifumill.train", __doc__, train)
