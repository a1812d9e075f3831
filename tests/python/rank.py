"""The reference trainer, noting what this rank drew and where it ended. torchrun starts it."""

import os

import torch

from kifumill import train
from kifumill.torch.command import run_command
from kifumill.torch.learner import Learner

drawn, take_step = set(), Learner.take_step


def noting_step(learner, arrays, rate):
    noting_step.learner = learner
    # Without symmetries, a value target from the middle of a game tells its example.
    drawn.update(
        x.tobytes() + pi.tobytes() + value.tobytes()
        for x, pi, value in zip(arrays["x"], arrays["pi"], arrays["value"])
        if x[..., :2].sum() > 6
    )
    return take_step(learner, arrays, rate)


Learner.take_step = noting_step
run_command("rank", "", train.train)
result = {"drawn": list(drawn), "weights": noting_step.learner.model.state_dict()}
torch.save(result, f"{os.environ['RESULTS']}/{os.environ['RANK']}.pt")
