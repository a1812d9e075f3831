"""The example in docs/ learns from our chunks, and a worker plays with what it hands back."""

import json
import os
import subprocess
import sys
from pathlib import Path

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
EXAMPLE = Path(__file__).resolve().parents[2] / "docs/train_in_tensorflow.py"


def test_a_model_goes_to_tensorflow_and_back(tmp_path):
    def run(command, *words):
        line = [KIFUMILL, command, f"--base_dir={tmp_path}", "--json", *words]
        return json.loads(subprocess.check_output(line))

    def policy_loss():
        return run("validate", tmp_path / "data/training_chunks")["policy_loss"]

    def train(steps):
        flags = [f"--kifumill={KIFUMILL}", f"--steps={steps}", "--batch_size=64", "--blocks=1"]
        subprocess.run([sys.executable, EXAMPLE, tmp_path, *flags], check=True)

    run("bootstrap", "--board_size=5", "--trunk_layers=1", "--conv_width=8", "--seed=1")
    run("selfplay", "--num_games=20", "--num_readouts=16", "--threads=1", "--seed=1")
    run("gather")
    untrained = policy_loss()

    train(steps=200)
    assert policy_loss() < untrained - 0.3
    # One step gets this far only from the last call's weights.
    train(steps=1)
    assert policy_loss() < untrained - 0.3

    played = run("selfplay", "--num_games=2", "--num_readouts=16")
    assert played["model"] == "000002-tensorflow"
    assert not played["kernel"].endswith("-graph")
