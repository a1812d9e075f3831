"""The reference trainer and the loop."""

import json
import re
import shutil
import subprocess
import sys
import urllib.request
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
from kifumill.torch.learner import Learner
from kifumill.torch.model import build

# PyTorch's own attention checks its shapes, which a trace warns of.
pytestmark = pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")

SMALL = ["--recipe=fast", "--board_size=5", "--komi=3.5", "--threads=1", "--seed=1"]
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
    quick = ["--num_readouts=4", "--parallel_games=64"]
    call("kifumill.run", f"--base_dir={tmp_path}", TRANSFORMER, *SMALL, *quick, "--steps=200")
    assert (
        summary("kifumill.run", f"--base_dir={tmp_path}", "--steps=50", "--threads=1")[
            "generations"
        ]
        == 1
    )
    steps = [line["step"] for line in history(tmp_path)]
    assert len(steps) == 5 and steps[-2:] == [200, 250]
    assert_has_learned(tmp_path)
    newest = (tmp_path / "models/000005-kifumill.onnx").read_bytes()
    assert newest.startswith(kifumill.torch.load(tmp_path / "checkpoints").onnx())


def has_learnt_6x6_at_two_komis(run):
    try:
        komis = set(kifumill.read(run, board_size=6)["komi"])
        return len(komis) > 1 and 6 in kifumill.torch.load(run).experience["boards"]
    except kifumill.Error:
        return False  # No game on that board has been gathered yet.


def test_by_default_it_does_all_that_run_does(tmp_path):
    flags = (
        "--board_size=5 --boards=5,6 --conv_width=8 --num_readouts=2 --batch_size=16 --threads=2"
    )
    flags += " --steps_per_model=10 --grow_steps=15 --grow_to=3 --rating_share=1 --listen=0"
    command = [sys.executable, "-m", "kifumill.run", f"--base_dir={tmp_path}", *flags.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"http://127\S+\d", line) for line in process.stderr)
            address = next(filter(None, addresses))[0]
            eventually(lambda: len(list(tmp_path.glob("models/*"))) > 6)
            eventually(lambda: any(line.get("elo") is not None for line in history(tmp_path)))
            eventually(lambda: has_learnt_6x6_at_two_komis(tmp_path))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"selfplay_games" in direct.open(f"{address}/metrics").read()
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()
    module = kifumill.torch.load(tmp_path)
    assert len(module.network.blocks) == 3 and module.experience["boards"] == [5, 6]
    assert kifumill.search([kifumill.Position(6)], tmp_path, num_readouts=1)[0].score is not None
    program("rollback", f"--base_dir={tmp_path}", "--to=0")
    assert max(tmp_path.glob("models/*")).suffix == ".minigo"


def test_it_begins_with_a_model_or_goes_on_from_our_trainer(run, tmp_path):
    program("train", f"--base_dir={run}", "--steps=7", "--threads=1")
    call("kifumill.train", f"--base_dir={run}", *BRIEF, "--steps=5")
    assert [(line["step"], line["published"]) for line in history(run)] == [(7, True), (12, True)]

    tuned = tmp_path / "tuned"
    flags = [
        "--from_model=built-in",
        "--grow_to=0",
        "--board_size=5",
        "--num_readouts=2",
        "--parallel_games=2",
    ]
    call("kifumill.run", f"--base_dir={tuned}", *flags, *BRIEF, "--steps=2")
    built_in, module = kifumill.torch.load("built-in"), kifumill.torch.load(tuned)
    assert module.experience["step"] == built_in.experience["step"] + 2
    assert module.experience["from_model"] == "built-in"
    (source,) = summary("kifumill", "inspect", max(tuned.glob("models/*")))["learnt_from"]
    assert source.startswith("model:built-in@")
    torch.testing.assert_close(module.state_dict(), built_in.state_dict(), atol=0.01, rtol=0)


def test_two_ranks_learn_with_native_workers_from_disjoint_examples(tmp_path, monkeypatch):
    monkeypatch.setenv("RESULTS", str(tmp_path))
    run, script = tmp_path / "run", Path(__file__).with_name("rank.py")
    ranks = ["--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", script]
    with native_roles(run):
        call(
            "torch.distributed.run",
            *ranks,
            f"--base_dir={run}",
            "--net=kifumill.torch:ResNet",
            "--trunk_layers=1",
            "--conv_width=16",
            *SMALL,
            "--steps=250",
            "--norandom_rotation",
        )
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert min(len(first["drawn"]), len(second["drawn"])) > 1000
    assert not set(first["drawn"]) & set(second["drawn"])
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    last = history(run)[-1]
    assert last["step"] == 250 and 250 * 64 <= 2 * last["examples"]
    assert len(list(run.glob("data/selfplay/*-kifumill"))) >= 2
    assert_has_learned(run)


def test_a_released_run_resumes_and_its_new_models_say_what_made_them(tmp_path):
    archive = ROOT.parent / "shared/fixtures/released/2ea100a.tar.gz"
    if not archive.exists():
        pytest.skip("it needs ../shared/fixtures")
    shutil.unpack_archive(archive, tmp_path, filter="data")
    run = tmp_path / "torch-5x5"
    call("kifumill.train", f"--base_dir={run}", "--steps=2", "--train_ratio=0", "--seed=7")
    made = summary("kifumill", "inspect", max((run / "models").iterdir()))
    assert (made["step"], made["seed"], made["settings"]["board_size"]) == (42, 7, 5)
    assert f"commit: {made['commit']}" in program("--version")


def test_divergence_publishes_nothing_and_rollback_goes_back(run):
    call("kifumill.train", f"--base_dir={run}", *BRIEF, "--steps=15")
    models = contents(run / "models")
    result = attempt("kifumill.train", f"--base_dir={run}", "--learning_rate=50", "--steps=10")
    assert result.returncode == 1 and ("diverged" in result.stderr or "not finite" in result.stderr)
    assert contents(run / "models") == models
    assert json.loads((run / "manifest.json").read_text())["settings"]["learning_rate"] == 0.02

    program("rollback", f"--base_dir={run}", "--to=1")
    call("kifumill.train", f"--base_dir={run}", "--steps=5")
    assert [line["step"] for line in history(run)] == [5, 10, 15, 5, 10]


def test_a_run_of_another_network_states_no_symmetry(tmp_path):
    flags = ["--net=kifumill.torch:ResNet", "--board_size=5", "--threads=1", "--steps=1"]
    call("kifumill.run", f"--base_dir={tmp_path}", *flags)
    assert not summary("kifumill", "settings", f"--base_dir={tmp_path}")["symmetric"]["value"]


def test_a_new_network_does_not_replace_a_better_one(run):
    program("train", f"--base_dir={run}", "--steps=150", "--train_ratio=0", "--threads=1")
    models = contents(run / "models")
    call("kifumill.train", f"--base_dir={run}", "--net=kifumill.torch:ResNet", *BRIEF, "--steps=5")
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
class Fourth(Net):
    def forward(self, x):
        policy, value = super().forward(x)
        return policy, value, None, policy * 2
class Forgetful(Fourth):
    def loss(self, outputs, batch, usual): return usual + outputs["value"].mean()
class Misspelt(Fourth):
    def loss(self, outputs, batch, usual): return usual + batch["mien"].mean()
"""


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Fourth", 'no loss uses the network\'s output "output_4"'),
        ("Forgetful", 'no loss uses the network\'s output "output_4"'),
        ("Misspelt", 'needs the key "mien"'),
    ],
)
def test_an_output_or_a_key_that_would_teach_nothing_is_refused(played, tmp_path, name, cause):
    (tmp_path / "nets.py").write_text(NETWORKS)
    window, model = kifumill.Window(played), build(f"{tmp_path}/nets.py:{name}", 5, "tactics", True)
    window.refresh()
    with pytest.raises(kifumill.UsageError, match=cause):
        Learner(model, window.settings, torch.device("cpu"), False).take_step(window.draw(4), 0.1)


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_symmetric_network_stays_so_unless_that_is_switched_off(played, tmp_path, symmetric):
    flags = "--recipe=strong --board_size=5 --input_features=tactics --conv_width=16"
    program("bootstrap", f"--base_dir={tmp_path}", *flags.split())
    window, model = kifumill.Window(played), kifumill.torch.load(tmp_path).train()
    window.refresh()
    model.network.first.bias.requires_grad_(False)
    settings = window.settings | {"symmetric": symmetric}
    learner = Learner(model, settings, torch.device("cpu"), False)
    for _ in range(3):
        learner.grow()
        for _ in range(3):
            learner.take_step(window.draw(8), 0.01)
    planes = torch.from_numpy(window.draw(8)["x"]).permute(0, 3, 1, 2).float()
    with torch.no_grad():
        owners, turned = (model(x)[2].view(-1, 5, 5) for x in (planes, planes.rot90(1, (2, 3))))
    assert owners.std() > 0.01
    assert torch.allclose(owners.rot90(1, (1, 2)), turned, atol=1e-3) == symmetric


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
    assert_refused("not lamb", "kifumill.train", "--optimizer=lamb")
    with running("kifumill.train", f"--base_dir={run}", *BRIEF, "--train_ratio=0.05"):
        eventually((run / "history.jsonl").exists)
    assert_refused("not the one that the run has trained", "kifumill.train", TRANSFORMER)
    assert_refused("--conv_width does not fit", "kifumill.train", "--conv_width=64")
    assert_refused("does not fit this run", "kifumill.run", "--board_size=7")
    assert_refused("its network is PyTorch's", "kifumill", "run")
