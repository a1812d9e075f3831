"""Self-play with a function."""

import os
import shutil
import signal
import threading

import numpy as np
import pytest
from using import contents, program, summary

import kifumill
from kifumill.torch import Evaluator, Model, ResNet

QUICK = {"num_readouts": 4, "threads": 1, "holdout_pct": 0}


def uniform(planes):
    return np.zeros((len(planes), planes.shape[1] ** 2 + 1)), np.zeros(len(planes))


def test_games_join_a_run_with_its_settings(played, tmp_path):
    run = shutil.copytree(played, tmp_path / "run")
    seen = []

    def evaluate(planes):
        assert threading.current_thread() is threading.main_thread()
        seen.append((planes.shape, planes.dtype))
        return uniform(planes)

    totals = kifumill.selfplay(evaluate, base_dir=run, num_games=100, **QUICK)
    assert {(shape[1:], dtype) for shape, dtype in seen} == {((5, 5, 16), np.dtype("uint8"))}
    assert max(shape[0] for shape, _ in seen) >= 40
    assert (totals["games"], totals["evaluations"]) == (100, sum(shape[0] for shape, _ in seen))
    assert set(kifumill.read(run / "data/selfplay/000000-python")["komi"]) == {3.5}
    assert (
        summary("kifumill", "gather", f"--base_dir={run}", "--strict")["examples"]
        == totals["examples"]
    )
    program("inspect", run)


def test_it_plays_so_many_examples_from_a_book_of_openings(tmp_path):
    (book := tmp_path / "book.sgf").write_text("(;SZ[5];B[aa];W[ee])")
    run = tmp_path / "run"
    kifumill.selfplay(uniform, base_dir=run, board_size=5, num_examples=300, openings=book, **QUICK)
    arrays = kifumill.read(run / "data/selfplay")
    assert 300 <= len(arrays["x"]) < 350
    assert set(arrays["moves_before"]) == {2}


def test_the_schedule_of_boards_goes_by_the_runs_newest_model(tmp_path):
    program("bootstrap", f"--base_dir={tmp_path}", "--from_model=built-in", "--board_size=5")
    kifumill.selfplay(uniform, base_dir=tmp_path, boards="5,6@100", num_games=30, seed=1, **QUICK)
    assert len(kifumill.read(tmp_path / "data/selfplay", board_size=6)["x"]) > 0


@pytest.mark.parametrize("form", [lambda p: p, np.log], ids=["probabilities", "logits"])
def test_search_follows_the_policy_in_either_form(tmp_path, form):
    policy = np.full(26, 0.001 / 25)
    policy[12] = 0.999

    def evaluate(planes):
        return np.tile(form(policy), (len(planes), 1)), np.zeros((len(planes), 1))

    kifumill.selfplay(evaluate, base_dir=tmp_path, board_size=5, num_games=20, noise_mix=0, **QUICK)
    arrays = kifumill.read(tmp_path / "data/selfplay")
    assert set(arrays["c"][arrays["move_number"] == 0]) == {12}


def test_bits_give_what_bytes_do():
    import torch

    model = Model(ResNet(5, 16, blocks=2), 5, "tactics").eval()
    planes = np.stack(
        [p.planes("tactics") for p in kifumill.Game(["C3", "B2", "D1"], 5).positions()]
    )
    bits = (planes.astype(np.int32) << np.arange(16)).sum(-1, dtype=np.int32)
    wanted = model(torch.from_numpy(planes).permute(0, 3, 1, 2).float())
    for ours, theirs in zip(Evaluator(model)(bits), wanted):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-5)


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_finished_games_outlast_an_exception_or_ctrl_c(tmp_path, fault):
    calls = 0

    def evaluate(planes):
        nonlocal calls
        calls += 1
        if calls == 600 and fault is KeyboardInterrupt:
            os.kill(os.getpid(), signal.SIGINT)
        elif calls == 600:
            raise fault
        return uniform(planes)

    with pytest.raises(fault):
        kifumill.selfplay(
            evaluate,
            base_dir=tmp_path,
            board_size=5,
            run_forever=True,
            games_per_file=10_000,
            **QUICK,
        )
    assert len(kifumill.read(tmp_path / "data/selfplay")["x"]) > 100


@pytest.mark.parametrize(
    ("evaluate", "message"),
    [
        (lambda x: uniform(x)[0], "must return the policy and the value"),
        (lambda x: (uniform(x)[0][:, 1:], uniform(x)[1]), r"the policy must be \[\d+, 82\]"),
        (lambda x: (uniform(x)[0], uniform(x)[1] + np.nan), "not finite"),
        (lambda x: (uniform(x)[0] + np.inf, uniform(x)[1]), "not finite"),
    ],
)
def test_bad_outputs_are_named(tmp_path, evaluate, message):
    with pytest.raises(kifumill.Error, match=message):
        kifumill.selfplay(evaluate, base_dir=tmp_path, **QUICK)


def test_bad_settings_are_refused_as_the_program_would(played):
    before = contents(played)
    for settings, message in [
        ({"num_gmaes": 1}, "did you mean --num_games"),
        ({"board_size": 9}, "does not fit this run"),
        ({"name": "../a"}, "cannot name"),
        ({"precision": "int8"}, "a flag of the program's selfplay, but Python's has no use"),
        ({"num_examples": 9, "run_forever": True}, "cannot end a worker"),
    ]:
        with pytest.raises(kifumill.UsageError, match=message):
            kifumill.selfplay(uniform, base_dir=played, **settings)
    assert contents(played) == before
