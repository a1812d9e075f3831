"""Keys of the user's own, from `write` or a finished game to every reader."""

import shutil

import numpy as np
import pytest
from using import program

import kifumill


def copies_of(arrays):
    """Keys that must stay equal to ours under every symmetry, and two that must not move."""
    count = len(arrays["x"])
    return {
        "my_pi": arrays["pi"],
        "my_owners": arrays["ownership"].reshape(count, 5, 5),
        "planes_first": arrays["x"].transpose(0, 3, 1, 2)[:, :2],
        "my_move": arrays["c"],
        "ramp_fixed": np.tile(np.arange(25), (count, 1)),
        "few": np.tile([0.5, 1.5, 2.5], (count, 1)),
    }


def assert_has_copies(arrays):
    for key, wanted in copies_of(arrays).items():
        np.testing.assert_array_equal(arrays[key], wanted, key)


def uniform(planes):
    return np.zeros((len(planes), 26)), np.zeros(len(planes))


def test_they_pass_through_gather_and_turn_with_the_board(played, tmp_path):
    run = tmp_path / "run"
    (games := run / "data/selfplay/000000-mine").mkdir(parents=True)
    shutil.copy(played / "manifest.json", run)
    arrays = kifumill.read(played)
    kifumill.write(games / "a.tfrecord.zz", **arrays, **copies_of(arrays))
    program("gather", f"--base_dir={run}", "--strict")

    assert_has_copies(kifumill.read(run))
    assert_has_copies(next(kifumill.batches(run, 200)))
    window = kifumill.Window(run)
    window.refresh()
    assert_has_copies(window.draw(200))
    kifumill.export(run, tmp_path / "a.npz")
    assert_has_copies(np.load(tmp_path / "a.npz"))
    program("train", f"--base_dir={run}", "--steps=1")


def test_examples_may_lack_one_but_not_differ_in_its_form(played, tmp_path):
    some = {key: array[:2] for key, array in kifumill.read(played).items()}
    kifumill.write(tmp_path / "a.tfrecord", **some)
    kifumill.write(
        tmp_path / "b.tfrecord", **some, f=[1.0, 2], i=[True, False], row=np.ones((2, 1))
    )
    both = kifumill.read(tmp_path)
    np.testing.assert_array_equal(both["f"], [np.nan, np.nan, 1, 2])
    assert both["i"].tolist() == [-1, -1, 1, 0] and both["row"].tolist() == [[0], [0], [1], [1]]
    kifumill.write(tmp_path / "c.tfrecord", **some, row=np.ones((2, 2)))
    with pytest.raises(kifumill.Error, match=r'c.tfrecord: .*"row" is float32 \[2\], but'):
        kifumill.read(tmp_path)


@pytest.mark.parametrize("layout", ["nhwc", "nchw"])
def test_a_function_adds_them_to_each_game(tmp_path, layout):
    def targets(game, positions):
        return copies_of(game) | {"stones": [position.stones for position in positions]}

    small = {"recipe": "strong", "board_size": 5, "num_readouts": 2, "threads": 1, "fork_pct": 0.9}
    # Forks follow their parent, so a holdout could take them all.
    small |= {"input_layout": layout, "parallel_games": 1, "holdout_pct": 0}
    kifumill.selfplay(uniform, targets=targets, base_dir=tmp_path, num_games=12, **small)
    arrays = kifumill.read(tmp_path / "data/selfplay")
    assert_has_copies(arrays)
    assert (arrays["parent"] != -1).any()
    np.testing.assert_array_equal(arrays["stones"], list(map(kifumill.stones_of, arrays["x"])))


@pytest.mark.parametrize(
    ("targets", "fault", "message"),
    [
        (lambda game, _: 1 / 0, ZeroDivisionError, "division"),
        (lambda game, _: game["pi"], kifumill.Error, "must return a dict"),
        (lambda game, _: {"pi": game["pi"]}, kifumill.Error, '"pi" cannot name'),
    ],
)
def test_a_faulty_function_ends_play(tmp_path, targets, fault, message):
    with pytest.raises(fault, match=message):
        kifumill.selfplay(
            uniform, targets=targets, base_dir=tmp_path, board_size=5, num_readouts=2, threads=1
        )
    assert not list(tmp_path.rglob("*.zz"))
