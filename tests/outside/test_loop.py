"""The loop learns, also when it is killed, and outside programs read what it writes."""

import json
import os
import random
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
GNUGO = "/usr/games/gnugo"
# With komi 3.5 both colours can win on 6x6, so the value has something to learn.
SIZE = 6
PLAY = [
    "--komi=3.5",
    "--search=gumbel",
    "--num_readouts=16",
    "--threads=1",
    "--seed=1",
    "--precision=fp32",
]
LOOP = [
    *PLAY,
    f"--board_size={SIZE}",
    "--conv_width=16",
    "--fc_width=32",
    "--grow_steps=1000",
    "--rating_games=10",
    "--rating_share=0.05",
]


def summary(*words: str | Path) -> Any:
    command = [KIFUMILL, *words, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def history(run: Path) -> list[Any]:
    """The whole lines; a kill may have cut the last."""
    path = run / "history.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def wins_in_100_against_the_first_model(run: Path) -> int:
    first = run / "models/000000-bootstrap.minigo"
    result = summary("match", "--base_dir", run, "--opponent", first, *PLAY)
    print(result)
    assert result["games"] == 100 and result["distinct"] >= 80
    return int(result["wins"])


@pytest.fixture(scope="module")
def trained(tmp_path_factory: pytest.TempPathFactory) -> Path:
    run = tmp_path_factory.mktemp("trained")
    summary("run", "--base_dir", run, "--num_games=1000", "--steps_per_model=50", *LOOP)
    return run


@pytest.fixture(scope="module")
def played(trained: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    run = tmp_path_factory.mktemp("played")
    flags = ["--num_games=8", "--holdout_pct=0", "--worker_id=seven"]
    flags += ["--record_ownership", "--td_lambda=0.9"]
    flags += ["--resign_threshold=0.6", "--disable_resign_pct=0.5"]
    summary("selfplay", "--base_dir", run, "--model", trained / "models", *flags, *PLAY)
    return run


def test_the_last_model_beats_the_first(trained: Path) -> None:
    assert wins_in_100_against_the_first_model(trained) >= 90


def test_a_run_killed_again_and_again_keeps_learning(tmp_path: Path) -> None:
    command = [KIFUMILL, "run", f"--base_dir={tmp_path}", "--steps_per_model=20", *LOOP]
    moments = random.Random(1)
    kills = 0
    # Lives grow longer while they bring no model, so that a slow machine gets there too.
    longest_life = 0.05
    while not (before := history(tmp_path)) or before[-1]["step"] < 1600:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as loop:
            time.sleep(moments.uniform(0, longest_life))
            exited = loop.poll() is not None
            loop.kill()
            log = loop.communicate()[1].decode()
        assert not exited and "Passing over" not in log and "Skipping" not in log, log
        kills += 1
        longest_life *= 1.2 if history(tmp_path) == before else 0.9
        assert longest_life < 120, "the run makes no progress"

    print(f"{kills} kills")
    assert kills >= 10
    steps = [entry["step"] for entry in history(tmp_path)]
    assert steps == sorted(set(steps))
    summary("gather", "--base_dir", tmp_path, "--strict")
    games = summary("inspect", tmp_path / "data/selfplay")
    assert summary("inspect", tmp_path / "data/training_chunks")["examples"] == games["examples"]
    assert wins_in_100_against_the_first_model(tmp_path) >= 90


@pytest.mark.parametrize("flags", sorted(Path("configs").iterdir()), ids=lambda path: path.name)
def test_every_role_takes_each_flag_file(flags: Path) -> None:
    for command in ("run", "bootstrap", "selfplay", "gather", "train"):
        # Only a daemon may gather where there is no run yet.
        daemon = ["--interval=2s"] if command == "gather" else []
        subprocess.run([KIFUMILL, "--check", command, f"--flagfile={flags}", *daemon], check=True)


def test_tensorboard_loads_the_events(trained: Path) -> None:
    events = EventAccumulator(str(trained / "tensorboard")).Reload()
    losses = events.Scalars("loss/policy")
    assert [event.step for event in losses[:3]] == [1, 11, 21]
    assert losses[-1].value < losses[0].value
    for tag, expected in {
        "holdout/top1": {
            e["step"]: e["holdout"]["top1"] for e in history(trained) if "holdout" in e
        },
        "elo": {e["step"]: e["elo"] for e in history(trained) if "elo" in e},
    }.items():
        assert {event.step: event.value for event in events.Scalars(tag)} == pytest.approx(expected)


def test_tensorflow_reads_selfplay_records(played: Path) -> None:
    types = {
        tf.string: ["x", "pi", "worker", "ending", "ownership"],
        tf.float32: ["outcome", "q", "score", "td_value"],
        tf.int64: ["n", "c", "kifumill", "game", "move_number", "game_length"],
    }
    keys = {key: tf.io.FixedLenFeature([], kind) for kind, names in types.items() for key in names}
    keys["score"] = tf.io.FixedLenFeature([], tf.float32, default_value=np.nan)
    endings = set()
    for path in played.glob("data/selfplay/*/*"):
        records = list(tf.data.TFRecordDataset(str(path), "ZLIB").as_numpy_iterator())
        game = {key: value.numpy() for key, value in tf.io.parse_example(records, keys).items()}
        assert tf.io.decode_raw(game["x"], tf.uint8).shape == (len(records), SIZE * SIZE * 27)
        pi = tf.io.decode_raw(game["pi"], tf.float32).numpy()
        np.testing.assert_allclose(pi.sum(axis=1), 1, atol=1e-5)
        assert (pi[range(len(records)), game["c"]] > 0).all()
        owners = tf.io.decode_raw(game["ownership"], tf.int8).numpy()
        assert owners.shape == (len(records), SIZE * SIZE) and abs(owners).max() == 1
        assert (game["n"] >= 16).all() and (abs(game["q"]) <= 1).all()
        assert game["move_number"].tolist() == list(range(game["game_length"][0]))
        assert len(set(game["game"])) == 1 and game["worker"][0].endswith(b"/seven")
        if game["ending"][0] == b"resignation":
            assert np.isnan(game["score"]).all()
        else:
            assert np.sign(game["score"][0]) == game["outcome"][0]
        endings.add(game["ending"][0])
    assert len(endings) > 1


@pytest.mark.parametrize("kind", ["clean", "full"])
def test_gnu_go_loads_selfplay_sgf(played: Path, kind: str) -> None:
    games = list(played.glob(f"sgf/*/{kind}/*.sgf"))
    assert len(games) == 8
    for sgf in games:
        session = f"loadsgf {sgf}\nget_komi\nmove_history\n"
        gnugo = subprocess.run(
            [GNUGO, "--mode", "gtp"], input=session, capture_output=True, text=True, check=True
        )
        _, komi, moves = (reply[1:].split() for reply in gnugo.stdout.split("\n\n")[:3])
        assert komi == ["3.5"] and not gnugo.stderr

        [path] = played.glob(f"data/selfplay/*/{sgf.stem}.*")
        records = list(tf.data.TFRecordDataset(str(path), "ZLIB").as_numpy_iterator())
        recorded = tf.io.parse_example(records, {"c": tf.io.FixedLenFeature([], tf.int64)})["c"]
        names = [f"{column}{row}" for row in range(SIZE, 0, -1) for column in "ABCDEF"] + ["PASS"]
        assert moves[::-2] == [names[move] for move in recorded.numpy()]
