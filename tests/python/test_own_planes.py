"""A network that takes planes from a function of the position."""

import json
import runpy
import shutil

import numpy as np
import pytest
import torch
from using import attempt, call, contents, fresh_examples, history, program, summary

import kifumill
from kifumill.torch import Evaluator, Model, Network, load

NETWORK = """
import numpy as np
import torch

class Net(torch.nn.Module):
    '''It is blind to the program's planes.'''

    def __init__(self, size, planes):
        super().__init__()
        self.points = torch.nn.Conv2d(2, 3, 1)

    def own_planes(self, position):
        is_legal = np.zeros(position.size**2 + 1)
        is_legal[position.legal_moves()] = 1
        legal = is_legal[:-1].reshape(position.size, -1)
        return np.dstack([legal, position.stones * position.to_play])

    def forward(self, planes):
        moves, passing, value = (10 * self.points(planes[:, -2:])).flatten(2).unbind(1)
        return torch.cat([moves, passing.mean(1, keepdim=True)], 1), value.mean(1).tanh()
"""
BRIEF = ["--threads=1", "--seed=1", "--batch_size=32", "--steps_per_model=40", "--num_readouts=4"]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "net.py").write_text(NETWORK)
    return tmp_path / "net.py"


def as_input(planes):
    return torch.from_numpy(np.asarray(planes)).permute(0, 3, 1, 2).float()


def assert_has_learned(module, arrays):
    """It beats the best policy that does not look at the board."""
    wanted = torch.from_numpy(arrays["pi"])
    logits, _ = module(as_input(arrays["x"]))
    loss = torch.nn.functional.cross_entropy(logits, wanted)
    assert loss < torch.special.entr(wanted.mean(0)).sum() - 0.2


def assert_refused(*words):
    result = attempt("kifumill", *words)
    assert result.returncode != 0 and "only its Python code can compute" in result.stderr


def test_a_run_learns_from_them_on_two_boards_and_resumes(source, tmp_path):
    run = tmp_path / "run"
    base = f"--base_dir={run}"
    flags = ["--board_size=5", "--boards=5,6", "--rules=japanese", "--holdout_pct=0.2"]
    call("kifumill.run", base, f"--net={source}:Net", *BRIEF, *flags, "--steps=80")
    assert_has_learned(load(run), fresh_examples(run, boards="5"))

    # As after a kill between the checkpoint and its model.
    max((run / "models").iterdir()).unlink()
    call("kifumill.train", base, "--steps=1", "--train_ratio=0", "--threads=1")
    program("rollback", base, "--to=1")
    program("inspect", run)

    newest, before = max((run / "models").iterdir()), contents(run)
    assert "Python code" in summary("kifumill", "inspect", newest)["obstacle"]
    assert_refused("match", base, "--opponent=built-in")
    assert_refused("predict", f"--model={newest}", "--backend=onnxruntime", run)
    assert_refused("freeze", f"--convert={newest}", f"--output={tmp_path}/net.minigo")
    assert "no --gate" in attempt("kifumill.run", base, "--gate=0.55", "--train_ratio=1").stderr
    assert contents(run) == before


def test_the_trainer_learns_from_any_games_and_its_workers_are_pythons(played, source, tmp_path):
    run = shutil.copytree(played, tmp_path / "run")
    base = f"--base_dir={run}"
    call("kifumill.train", base, f"--net={source}:Net", *BRIEF, "--steps=40")
    assert history(run)[-1]["published"]
    play = Evaluator(load(run))
    kifumill.selfplay(play, base_dir=run, num_examples=2000, threads=1, holdout_pct=0)
    assert_has_learned(load(run), kifumill.read(run / "data/selfplay/000001-python"))
    assert summary("kifumill", "gather", base, "--strict")["examples"] > 0

    # The run's first model would do for these, but is not the one that was meant.
    assert_refused("selfplay", base, "--num_games=1")
    with pytest.raises(kifumill.UsageError, match="only its Python code"):
        kifumill.search([kifumill.Position(5)], run)

    kifumill.export(run, tmp_path / "set")
    (made_by,) = json.loads((tmp_path / "set/card.json").read_text())["sources"]
    assert (made_by["newest_model"]["name"], made_by["newest_model"]["seed"]) == (
        "000001-kifumill",
        1,
    )


@pytest.mark.parametrize("features", ["agz", "mlperf07", "tactics", "tactics_komi"])
def test_the_function_gets_the_position_as_the_planes_show_it(source, features):
    seen = []

    class Noting(runpy.run_path(source)["Net"]):
        def own_planes(self, position):
            seen.append(position)
            return super().own_planes(position)

    moves = ["B1", "A1", "A2", "pass", "D4"]
    positions = kifumill.Game(moves, 5, komi=-2.5).positions()
    module = Model(Noting(5, 0), 5, features)
    module.experience["komi"] = 0.5
    planes = np.array([position.planes(features) for position in positions])
    module(as_input(np.rot90(planes, axes=(1, 2)).copy()))
    for ours, real in zip(seen, positions, strict=True):
        np.testing.assert_array_equal(ours.stones, np.rot90(real.stones))
        assert ours.to_play == real.to_play
        assert ours.komi == (-2.5 if features == "tactics_komi" else 0.5)

    own = as_input([module.network.own_planes(position) for position in positions])
    logits, _ = module.network(own)
    policy, *_ = kifumill.Searcher(Evaluator(module)).evaluate(positions)
    np.testing.assert_allclose(policy, logits.softmax(1).detach(), atol=1e-5)


def test_planes_that_would_be_misread_or_ignored_are_refused(source):
    class PlanesFirst(runpy.run_path(source)["Net"]):
        def own_planes(self, position):
            return np.zeros((2, 5, 5))

    class Ours(Network):
        own_planes = PlanesFirst.own_planes

    with pytest.raises(kifumill.UsageError, match=r"must give \[5, 5, K\] .* not \[2, 5, 5\]"):
        Model(PlanesFirst(5, 16), 5, "tactics").try_out()
    with pytest.raises(kifumill.UsageError, match="only the program's planes"):
        Model(Ours(5, 16), 5, "tactics")
