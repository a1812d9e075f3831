"""The whole loop on one device: self-play, gather and training take turns, as in `kifumill run`."""

import argparse
import math
import os
from typing import Any

import torch

from kifumill import _native
from kifumill._flags import as_flags
from kifumill.errors import Error, UsageError
from kifumill.torch.command import Stop, run_command
from kifumill.torch.evaluator import Evaluator
from kifumill.train import STEPS_AT_ONCE, Trainer


def check_settings(settings: dict[str, Any]) -> None:
    if "WORLD_SIZE" in os.environ:
        raise UsageError("this command uses one device; give torchrun kifumill.train")
    if settings["gate"] > 0 or settings["train_ratio"] == 0 or settings["holdout_pct"] > 0.9:
        raise UsageError(
            "this command needs --gate=0, --train_ratio above 0, --holdout_pct up to 0.9"
        )


def run(options: argparse.Namespace, flags: list[str]) -> dict[str, Any]:
    check_settings(_native.Window(flags, 0, 1, False).settings)
    trainer = Trainer(options, flags, torch.device(options.device))
    settings, learner = trainer.settings, trainer.learner
    stop, last_step = Stop(settings["duration"]), learner.step + (settings["steps"] or 2**62)
    place = {"base_dir": settings["base_dir"], "threads": settings["threads"]}
    gatherer = _native.Gatherer(as_flags(place))
    evaluator = Evaluator(
        learner.average, learner.device, half=learner.mixed, graphs=not options.no_graphs
    )
    playing = {key: settings[key] for key in ("parallel_games", "seed")} | {"run_forever": True}
    worker = _native.Worker(as_flags(place | playing), evaluator, None)
    if trainer.publisher and trainer.publisher.holds_back:
        worker.use_newest_model()
    examples_per_step = settings["batch_size"] / settings["train_ratio"]

    generations = reported_games = 0
    while not stop() and learner.step < last_step:
        if cause := gatherer.flush():
            raise Error(f"the run makes no progress: {cause}")
        due = min(trainer.steps_to_next_model(), last_step - learner.step)
        allowed = trainer.allowed_steps()
        if allowed < due:
            worker.play(math.ceil((due - allowed) * examples_per_step), stop)
            continue
        trainer.train(min(due, STEPS_AT_ONCE))
        if trainer.steps_to_next_model() == 0:
            games = worker.totals()["games"]
            if name := trainer.publish(games - reported_games):
                evaluator.load(learner.average)
                worker.set_model(evaluator, name)
            generations, reported_games = generations + 1, games
    generations += trainer.publish() is not None
    gatherer.flush()
    totals = worker.totals()
    played = {key: totals[key] for key in ("games", "evaluations")}
    return {"generations": generations, **played, "seconds": round(stop.elapsed(), 1)}


if __name__ == "__main__":
    run_command("kifumill.run", __doc__, run)
