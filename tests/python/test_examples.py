"""The manual's examples."""

import re
import runpy

import numpy as np
import pytest
import torch
from using import ROOT, call, fresh_examples, program, summary

import kifumill
import kifumill.torch

EXAMPLES = ROOT / "docs/examples"


@pytest.mark.parametrize("name", ["reply_head", "root_rule", "fine_tune"])
def test_they_are_short_and_import_nothing_private(name):
    text = (EXAMPLES / f"{name}.py").read_text()
    assert len(text.splitlines()) <= 60
    assert set(re.findall(r"(?:import|from) (kifumill\S*)", text)) <= {"kifumill", "kifumill.torch"}
    assert not re.search(r"\._[a-z]", text)


def test_a_head_learns_the_opponents_reply(tmp_path):
    flags = "--board_size=5 --komi=3.5 --threads=1 --seed=1 --batch_size=64 --steps_per_model=75"
    flags += " --num_readouts=4 --holdout_pct=0.1 --optimizer=muon --steps=300"
    net = f"--net={EXAMPLES}/reply_head.py:Net"
    call("kifumill.run", f"--base_dir={tmp_path}", net, *flags.split())
    assert len(list(tmp_path.glob("models/*.minigo"))) == 5

    module = kifumill.torch.load(tmp_path)
    unseen = fresh_examples(tmp_path, targets=module.network.targets)
    planes = torch.from_numpy(unseen["x"]).permute(0, 3, 1, 2).float()
    wanted = torch.from_numpy(unseen["next_pi"])
    with torch.no_grad():
        outputs = module.outputs(planes)
    is_empty = (planes[:, :2].sum(1) == 0).flatten(1)
    any_empty_point = torch.cat([is_empty, is_empty[:, :1] | True], 1) * 5.0
    reply, *guesses = (
        torch.nn.functional.cross_entropy(logits, wanted)
        for logits in (outputs["reply"], outputs["policy"], any_empty_point)
    )
    assert reply < min(guesses) - 0.1, (reply, guesses)


def test_another_rule_at_the_root_and_fine_tuning_on_its_games(tmp_path, capsys):
    run = tmp_path / "run"
    small = ["--board_size=5", "--holdout_pct=0", "--num_readouts=8"]
    program("bootstrap", f"--base_dir={run}", "--from_model=built-in", *small)
    runpy.run_path(EXAMPLES / "root_rule.py")["play"](run, 40)
    assert summary("kifumill", "gather", f"--base_dir={run}", "--strict")["examples"] > 400
    arrays = kifumill.read(run)
    assert len(set(arrays["game"])) == 40 and set(arrays["ending"]) <= {"passes", "move_limit"}
    assert (arrays["pi"][arrays["move_number"] == 0] > 0).all()

    tuned = tmp_path / "tuned.minigo"
    runpy.run_path(EXAMPLES / "fine_tune.py")["fine_tune"](run, str(tuned))
    distances = list(map(float, re.findall(r"within (\S+)", capsys.readouterr().out)))
    assert len(distances) == 2 and max(distances) < 1e-4
    before, after = (
        summary("kifumill", "validate", f"--model={model}", run / "data/training_chunks")
        for model in ("built-in", tuned)
    )
    assert after["value_loss"] < before["value_loss"]
    assert np.isfinite(after["policy_loss"])
