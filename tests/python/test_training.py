"""The reference trainer and the loop."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from using import (
    ROOT,
    TRANSFORMER,
    attempt,
    call,
    contents,
    eventually,
    history,
    program,
    running,
    summary,
)

import kifumill.torch
from kifumill.torch.model import build

SMALL = ["--board_size=5", "--komi=3.5", "--threads=1", "--seed=1"]
BRIEF = ["--threads=1", "--batch_size=16", "--steps_per_model=5"]


def assert_has_learned(run):
    first = run / "models/000000-bootstrap.onnx"
    match = summary(
        "kifumill",
        "match",
        f"--base_dir={run}",
        f"--opponent={first}",
        "--num_games=40",
        "--num_readouts=8",
    )
    assert match["wins"] >= 30, match
    program("inspect", run)


@contextmanager
def native_roles(run):
    worker = ["selfplay", f"--base_dir={run}", "--run_forever", "--wait_for_model", "--threads=1"]
    with (
        running("kifumill", "gather", f"--base_dir={run}", "--interval=0.2s"),
        running("kifumill", *worker),
    ):
        yield


@pytest.fixture
def run(played, tmp_path):
    return shutil.copytree(played, tmp_path / "run")


def test_a_transformer_learns_in_one_command_and_resumes_with_only_its_folder(tmp_path):
    assert len((ROOT / "docs/transformer.py").read_text().splitlines()) <= 60
    call("kifumill.run", f"--base_dir={tmp_path}", TRANSFORMER, *SMALL, "--steps=200")
    assert (
        summary("kifumill.run", f"--base_dir={tmp_path}", "--steps=50", "--threads=1")[
            "generations"
        ]
        == 1
    )
    assert [line["step"] for line in history(tmp_path)] == [50, 100, 150, 200, 250]
    assert_has_learned(tmp_path)
    newest = (tmp_path / "models/000005-kifumill.onnx").read_bytes()
    assert newest.startswith(kifumill.torch.load(tmp_path / "checkpoints").onnx())


def test_it_learns_with_native_workers(tmp_path):
    with native_roles(tmp_path):
        call("kifumill.train", f"--base_dir={tmp_path}", TRANSFORMER, *SMALL, "--steps=400")
    last = history(tmp_path)[-1]
    assert last["step"] == 400 and 400 * 64 <= 2 * last["examples"]
    assert len(list(tmp_path.glob("data/selfplay/*-kifumill"))) >= 2
    assert_has_learned(tmp_path)


def test_two_ranks_see_disjoint_examples_and_end_with_equal_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("RESULTS", str(tmp_path))
    run, script = tmp_path / "run", Path(__file__).with_name("rank.py")
    ranks = ["--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", script]
    with native_roles(run):
        call(
            "torch.distributed.run",
            *ranks,
            f"--base_dir={run}",
            TRANSFORMER,
            *SMALL,
            "--steps=600",  # Without symmetries it learns more slowly.
            "--norandom_rotation",
        )
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert min(len(first["drawn"]), len(second["drawn"])) > 1000
    assert not set(first["drawn"]) & set(second["drawn"])
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    assert_has_learned(run)


def test_divergence_publishes_nothing_and_rollback_goes_back(run):
    call("kifumill.train", f"--base_dir={run}", *BRIEF, "--steps=15")
    models = contents(run / "models")
    result = attempt("kifumill.train", f"--base_dir={run}", "--learning_rate=50", "--steps=10")
    assert result.returncode == 1 and ("diverged" in result.stderr or "not finite" in result.stderr)
    assert contents(run / "models") == models
    assert json.loads((run / "manifest.json").read_text())["settings"]["learning_rate"] == 0.004

    program("rollback", f"--base_dir={run}", "--to=1")
    call("kifumill.train", f"--base_dir={run}", "--steps=5")
    assert [line["step"] for line in history(run)] == [5, 10, 15, 5, 10]


def test_a_new_network_does_not_replace_a_better_one(run):
    program("train", f"--base_dir={run}", "--steps=150", "--train_ratio=0", "--threads=1")
    models = contents(run / "models")
    call("kifumill.train", f"--base_dir={run}", *BRIEF, "--steps=5")
    assert contents(run / "models") == models and not history(run)[-1]["published"]

    # Games of the weak network would soon make it the better fit.
    call("kifumill.run", f"--base_dir={run}", "--threads=1", "--steps=5", "--train_ratio=0.1")
    assert not list(run.glob("data/selfplay/*-python"))
    assert list(run.glob(f"data/selfplay/{max(models).stem}/*"))


NETWORKS = """
import torch
class Net(torch.nn.Module):
    def __init__(self, size, planes):
        super().__init__()
        self.heads = torch.nn.Linear(size * size * planes, size * size + 2)
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))
    def flat(self, x): return x.flatten(1) * self.mask.softmax(0)[0]
    def forward(self, x):
        both = self.heads(self.flat(x))
        return both[:, 1:], both[:, 0].tanh()
class Length(Net):
    def flat(self, x): return x.view(len(x), -1)
class Branch(Net):
    def flat(self, x): return x.flatten(1) * (2 if x.sum() > 0 else 1)
class Softmax(Net):
    def forward(self, x):
        policy, value = super().forward(x)
        return policy.softmax(1), value
"""


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Length", "ONNX"), ("Branch", "other outputs"), ("Softmax", "not probabilities")],
)
def test_a_network_that_would_be_published_wrong_is_refused(tmp_path, name, cause):
    (tmp_path / "nets.py").write_text(NETWORKS)
    with pytest.raises(kifumill.UsageError, match=cause):
        build(f"{tmp_path}/nets.py:{name}", 5, "agz", True).onnx()


def test_a_mask_survives_averaging_and_the_runs_optimizer_is_kept(run, tmp_path):
    (tmp_path / "nets.py").write_text(NETWORKS)
    program("train", f"--base_dir={run}", "--steps=1", "--optimizer=sgd", "--learning_rate=0.01")
    call(
        "kifumill.train", f"--base_dir={run}", f"--net={tmp_path}/nets.py:Net", *BRIEF, "--steps=5"
    )
    assert kifumill.torch.load(run / "checkpoints").network.mask.tolist() == [0, -torch.inf]
    assert json.loads((run / "manifest.json").read_text())["settings"]["optimizer"] == "sgd"


def test_an_evaluator_of_other_planes_is_refused(run):
    model = kifumill.torch.Model(kifumill.torch.ResNet(5, 17, 1, 8), 5, "agz")
    with pytest.raises(kifumill.UsageError, match="takes 5x5 with agz planes"):
        kifumill.selfplay(kifumill.torch.Evaluator(model), base_dir=run, num_games=1)


def test_slips_are_refused_with_nothing_written(run, tmp_path):
    def assert_refused(message, module, *words):
        before = contents(run)
        result = attempt(module, *words, f"--base_dir={run}")
        assert (
            result.returncode != 0 and message in result.stderr and "Traceback" not in result.stderr
        ), result.stderr
        assert contents(run) == before

    (tmp_path / "wrong.py").write_text(
        "import torch\nclass Net(torch.nn.Linear):\n  def forward(self, x): return x.flatten(1), x.mean((1, 2, 3))"
    )
    assert_refused("must give logits [2, 26]", "kifumill.train", f"--net={tmp_path}/wrong.py:Net")
    assert_refused("not muon", "kifumill.train", "--optimizer=muon")
    with running("kifumill.train", f"--base_dir={run}", *BRIEF, "--train_ratio=0.05"):
        eventually((run / "history.jsonl").exists)
    assert_refused("not the one that the run has trained", "kifumill.train", TRANSFORMER)
    assert_refused("--conv_width does not fit", "kifumill.train", "--conv_width=64")
    assert_refused("does not fit this run", "kifumill.run", "--board_size=7")
    assert_refused("its network is PyTorch's", "kifumill", "run")
