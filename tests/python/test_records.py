"""Arrays, boards and datasets."""

import re
import threading
from collections import Counter

import numpy as np
import pyarrow.parquet
import pytest
import torch
from torch.utils.data import DataLoader
from using import ROOT, program, summary

import kifumill
from kifumill.torch import Records, Run


def ids(batches):
    return [
        pair
        for batch in batches
        for pair in zip(batch["game"].tolist(), batch["move_number"].tolist())
    ]


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in ours:
        np.testing.assert_array_equal(ours[key], theirs[key], key)


def test_the_manuals_round_trip(tmp_path):
    (code,) = re.findall(
        r"```python\n(def test_.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    )
    scope = {"kifumill": kifumill, "np": np}
    exec(code, scope)  # noqa: S102
    assert len(code.splitlines()) <= 5
    scope["test_round_trip"](tmp_path)


def test_a_run_of_several_boards_comes_in_batches_of_one(tmp_path):
    run = f"--base_dir={tmp_path}"
    program("bootstrap", run, "--recipe=strong", "--board_size=5", "--boards=5,6", "--conv_width=8")
    program("selfplay", run, "--num_games=40", "--num_readouts=2", "--seed=1")
    count = summary("kifumill", "gather", run)["examples"]
    batches = list(kifumill.batches(tmp_path, 100))
    assert len(set(ids(batches))) == count
    assert {batch["x"].shape[1:] for batch in batches} == {(5, 5, 27), (6, 6, 27)}
    assert sum(len(batch["x"]) < 100 for batch in batches) <= 2
    assert sum(len(kifumill.read(tmp_path, board_size=n)["pi"]) for n in (5, 6)) == count
    with pytest.raises(kifumill.UsageError, match="give board_size"):
        kifumill.read(tmp_path)
    window = kifumill.Window(tmp_path)
    window.refresh()
    assert {window.draw(4)["pi"].shape for _ in range(2000)} == {(4, 26), (4, 37)}


def test_a_run_is_read_as_its_chunks_and_written_back(played, tmp_path):
    arrays = kifumill.read(played)
    count = summary("kifumill", "inspect", played)["examples"]
    assert (arrays["x"].shape, arrays["x"].dtype) == ((count, 5, 5, 16), np.uint8)
    assert (arrays["pi"].shape, arrays["pi"].dtype) == ((count, 26), np.float32)
    assert set(arrays["komi"]) == {3.5} and arrays["ownership"].any()
    for name in ("a.tfrecord.zz", "a.tfrecord.gz", "a.tfrecord"):
        kifumill.write(tmp_path / name, **arrays)
        assert_same(kifumill.read(str(tmp_path / name)), arrays)


def test_texts_survive_and_a_resigned_game_has_no_score(played, tmp_path):
    arrays = kifumill.read(played)
    assert set(arrays["input_features"]) == {"tactics"} and all(arrays["worker"])
    arrays["ending"] = np.where(np.arange(len(arrays["x"])) % 2, "resignation", arrays["ending"])
    arrays["score"][arrays["ending"] == "resignation"] = 0  # As older records have it.
    kifumill.write(tmp_path / "a.tfrecord.zz", **arrays)
    again = kifumill.read(tmp_path / "a.tfrecord.zz")
    for key in ("ending", "worker", "input_features"):
        np.testing.assert_array_equal(again[key], arrays[key])
    np.testing.assert_array_equal(np.isnan(again["score"]), again["ending"] == "resignation")


def test_a_runs_data_folder_is_its_chunks_too(played):
    assert_same(kifumill.read(played / "data"), kifumill.read(played))


@pytest.mark.parametrize("key, cause", [("pi", "adds up to 7"), ("outcome", "between -1 and 1")])
def test_write_refuses_values_that_would_wreck_a_network(played, tmp_path, key, cause):
    arrays = kifumill.read(played)
    with pytest.raises(kifumill.Error, match=cause):
        kifumill.write(tmp_path / "a.tfrecord.zz", **arrays | {key: 7 * arrays[key]})
    assert not list(tmp_path.iterdir())


def test_what_only_some_examples_have_is_marked_and_survives(played, tmp_path):
    full = kifumill.read(played)
    kifumill.write(
        tmp_path / "a.tfrecord.zz",
        **{key: np.concatenate([full[key]] * 8) for key in ("x", "pi", "outcome")},
    )
    assert kifumill.read(tmp_path).keys() == {"x", "pi", "outcome"}
    mixed = kifumill.read([tmp_path, played])
    assert (
        np.isnan(mixed["td_value"][0]) and mixed["c"][0] == -1 and not mixed["ownership"][0].any()
    )
    kifumill.write(tmp_path / "b.tfrecord", **mixed)
    assert_same(kifumill.read(tmp_path / "b.tfrecord"), mixed)


def test_planes_come_last_whatever_the_file_has(tmp_path):
    (tmp_path / "a.sgf").write_text(kifumill.Game(["C3", "B2", "D1"], 5, result="W+R").sgf())
    for layout in ("nhwc", "nchw"):
        program(
            "import",
            f"--output_dir={tmp_path / layout}",
            f"--input_layout={layout}",
            tmp_path / "a.sgf",
        )
    (game,) = kifumill.read_sgf(tmp_path / "a.sgf")
    assert (game.moves, game.outcome) == ([12, 16, 23], -1)
    for layout in ("nhwc", "nchw"):
        wanted = [position.planes() for position in game.positions()[:-1]]
        np.testing.assert_array_equal(kifumill.read(tmp_path / layout)["x"], wanted)
    minigos = kifumill.read(
        ROOT.parent / "shared/fixtures/models/nchw-19x19.positions.tfrecord.zz"
    )["x"]
    assert minigos.shape[1:] == (19, 19, 13) and not np.ptp(minigos[..., 8], axis=(1, 2)).any()


def test_a_pass_has_each_example_once_turned_as_a_whole(played):
    plain = kifumill.read(played)
    row_of = {pair: row for row, pair in enumerate(ids([plain]))}
    passed = list(kifumill.batches(played, 100, seed=1))
    assert sorted(ids(passed)) == sorted(row_of) != ids(passed)
    assert (
        ids(kifumill.batches(played, 100, seed=1))
        == ids(passed)
        != ids(kifumill.batches(played, 100))
    )

    def images(arrays, row):
        move = np.arange(25) == arrays["c"][row]
        layers = [arrays["pi"][row, :25], arrays["ownership"][row], move]
        return np.dstack([arrays["x"][row], *(layer.reshape(5, 5) for layer in layers)])

    used = Counter()
    for row, pair in enumerate(ids(passed[:1])):
        first = images(plain, row_of[pair])
        turns = [np.rot90(image, k) for image in (first, first[::-1]) for k in range(4)]
        used[[np.array_equal(turn, images(passed[0], row)) for turn in turns].index(True)] += 1
    assert len(used) == 8


@pytest.mark.parametrize("shards", [2, 7])
def test_shards_split_by_files_or_by_records(played, shards):
    parts = [ids(kifumill.batches(played, 64, shard=(index, shards))) for index in range(shards)]
    assert all(parts) and sorted(pair for part in parts for pair in part) == sorted(
        ids([kifumill.read(played)])
    )


@pytest.mark.filterwarnings("ignore:This process")
def test_loaders(played):
    loader = DataLoader(Records(played, 64), batch_size=None, num_workers=2)
    first, second = ids(loader), ids(loader)
    assert first != second and sorted(first) == sorted(second) == sorted(
        ids([kifumill.read(played)])
    )
    batch = next(iter(DataLoader(Run(played, 32), batch_size=None)))
    assert batch["x"].shape == (32, 5, 5, 16) and batch["x"].dtype == torch.uint8


def test_a_window_keeps_to_the_train_ratio(played):
    window = kifumill.Window(played, train_ratio=0.5)
    allowed = window.refresh()
    assert allowed == len(kifumill.read(played)["x"]) // 2
    others = next(kifumill.batches(played, 1000)).keys()
    assert window.draw(100).keys() == {"value", "has_value", *others}
    assert window.refresh() == allowed - 100


def test_exports(played, tmp_path):
    arrays = kifumill.read(played)
    kifumill.export(played, tmp_path / "a.npz")
    assert_same(dict(np.load(tmp_path / "a.npz")), arrays)
    kifumill.export(played, tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    np.testing.assert_array_equal(table["x"].combine_chunks().to_numpy_ndarray(), arrays["x"])
    np.testing.assert_array_equal(table["game"], arrays["game"])
    assert len(list(tmp_path.iterdir())) == 2


def test_other_threads_run_meanwhile(played):
    reading = kifumill.batches([played] * 40, 10**6)
    thread = threading.Thread(target=next, args=[reading])
    thread.start()
    turns = 0
    while thread.is_alive():
        turns += 1
    assert turns > 1000


def test_errors_name_the_file_and_write_nothing(played, tmp_path):
    chunk = next((played / "data/training_chunks").glob("*.zz"))
    cut = tmp_path / "cut.tfrecord.zz"
    cut.write_bytes(chunk.read_bytes()[:-40])
    with pytest.raises(kifumill.Error, match=r"cut.tfrecord.zz: record \d+") as caught:
        kifumill.read(cut)
    assert caught.value.path == str(cut)
    cut.unlink()
    with pytest.raises(kifumill.Error, match="absent"):
        kifumill.read(tmp_path / "absent")

    good = {key: array[:3] for key, array in kifumill.read(chunk).items()}
    for change, message in [
        ({"pi": good["pi"][:, :25]}, r'"pi" is \[3, 25\], but must be \[3, 26\]'),
        ({"outcome": [1, np.nan, 1]}, "row 1"),
        ({"x": good["x"] * 0.5}, "whole numbers"),
        ({"ownership": np.full((3, 25), 0.5)}, '"ownership" must hold whole numbers'),
        ({"ownership": np.full((3, 25), 257)}, "that fit int8"),
        ({"c": [1, 2.5, 3]}, '"c" must hold whole numbers'),
        ({"mine": np.full(3, 2**63, np.uint64)}, '"mine" must hold whole numbers that fit int64'),
        ({"x": good["x"].transpose(0, 3, 1, 2)}, '"x" is'),
        ({"mine": good["pi"][:2]}, r'"mine" is \[2, 26\], but must have a row'),
        ({"mine": ["a", "b", "c"]}, "must hold numbers"),
        ({"value": [1, 2, 3]}, "cannot name a key of your own"),
        ({"a/shape": [1, 2, 3]}, "cannot name a key of your own"),
    ]:
        with pytest.raises(kifumill.Error, match=message):
            kifumill.write(tmp_path / "a.tfrecord.zz", **good | change)
    with pytest.raises(kifumill.Error, match="must end in"):
        kifumill.write(tmp_path / "a.npz", **good)
    assert not list(tmp_path.iterdir())

    kifumill.write(
        tmp_path / "a.tfrecord", x=np.zeros((1, 9, 9, 17)), pi=np.eye(1, 82), outcome=[1]
    )
    with pytest.raises(kifumill.Error, match="a.tfrecord: record 1: it is 9x9"):
        kifumill.read([played, tmp_path])


def test_positions_and_games_take_other_rules():
    moves = ["B1", "A1", "A2"]
    position = kifumill.Position(5, 0.5, rules="Korean").play(*moves)
    assert position.rules == "japanese" and position.score() == 23 + 1 - 0.5
    game = kifumill.Game(moves, size=5, rules="aga")
    assert "RU[AGA]" in game.sgf() and game.positions()[-1].rules == game.rules == "aga"
    with pytest.raises(kifumill.Error, match="unknown rules"):
        kifumill.Position(5, rules="house")


def test_positions_follow_the_rules():
    position = kifumill.Position(5, 0.5).play("B1", "A1", "A2")
    assert position.stones[4].tolist() == [0, 1, 0, 0, 0] and position.to_play == -1
    assert 20 not in position.legal_moves() and position.score() == 24.5
    for move, message in [
        ("A1", "suicide"),
        ("B1", "occupied"),
        ("F1", "no move"),
        (26, "no move"),
    ]:
        with pytest.raises(kifumill.Error, match=message):
            position.play(move)
    assert position.play("pass", 25).game_over and not position.game_over
