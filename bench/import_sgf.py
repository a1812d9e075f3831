"""Examples a second of `kifumill import` on one core, beside TensorFlow's Python writer.

The peer is handed finished planes, and only builds and writes the examples, without syncing. It is
thus an upper bound for any importer that writes through TensorFlow's Python API, as Minigo's does.

Usage: $(scripts/conda-env tensorflow)/bin/python bench/import_sgf.py SGF_FOLDER
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import tensorflow as tf
from program import KIFUMILL

PEER_GAMES = 500
Game = list[tuple[bytes, bytes, float]]


def time_import(program: str, games: Path, output: Path) -> tuple[int, float]:
    """The examples that the whole command makes, and how many a second."""
    command = [program, "import", "--json", "--threads=1", f"--output_dir={output}", str(games)]
    start = time.perf_counter()
    examples = json.loads(subprocess.check_output(command))["examples"]
    return examples, examples / (time.perf_counter() - start)


def load_game(path: Path) -> Game:
    game = []
    for record in tf.data.TFRecordDataset(str(path), "ZLIB").as_numpy_iterator():
        keys = tf.train.Example.FromString(record).features.feature
        x, pi = (keys[key].bytes_list.value[0] for key in ("x", "pi"))
        game.append((x, pi, keys["outcome"].float_list.value[0]))
    return game


def time_peer(games: list[Game], output: Path) -> float:
    options = tf.io.TFRecordOptions("ZLIB", compression_level=1)
    start = time.perf_counter()
    for number, game in enumerate(games):
        with tf.io.TFRecordWriter(str(output / f"peer-{number}.zz"), options) as writer:
            for x, pi, outcome in game:
                example = tf.train.Example()
                example.features.feature["x"].bytes_list.value.append(x)
                example.features.feature["pi"].bytes_list.value.append(pi)
                example.features.feature["outcome"].float_list.value.append(outcome)
                writer.write(example.SerializeToString())
    return sum(map(len, games)) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="a folder of SGF files")
    parser.add_argument("--kifumill", default=KIFUMILL)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    ours, theirs = [], []
    sample: list[Game] = []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.rounds):
            output = Path(scratch, str(number))
            examples, rate = time_import(arguments.kifumill, arguments.games, output)
            ours.append(rate)
            sample = sample or [load_game(path) for path in sorted(output.iterdir())[:PEER_GAMES]]
            theirs.append(time_peer(sample, output))

    rate, peer_rate = statistics.median(ours), statistics.median(theirs)
    print(f"kifumill import, {examples:,} examples: {rate:,.0f} a second")
    print(f"TensorFlow's writer alone: {peer_rate:,.0f} a second")
    print(f"ratio: {rate / peer_rate:.2f}")


if __name__ == "__main__":
    main()
