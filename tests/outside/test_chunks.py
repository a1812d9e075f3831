"""TensorFlow finds in our chunks and samples exactly the records that it wrote as games."""

import os
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tensorflow as tf

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")


def write_games(folder: Path, games: int, moves: int) -> Counter[bytes]:
    folder.mkdir(parents=True)
    chance = np.random.default_rng(1)
    records: Counter[bytes] = Counter()
    for game in range(games):
        with tf.io.TFRecordWriter(str(folder / f"{game}.tfrecord.zz"), "ZLIB") as writer:
            for _ in range(moves):
                example = tf.train.Example()
                keys = example.features.feature
                keys["x"].bytes_list.value.append((chance.random(81 * 17) < 0.2).tobytes())
                keys["pi"].bytes_list.value.append(
                    chance.dirichlet([1] * 82).astype("f4").tobytes()
                )
                keys["outcome"].float_list.value.append(1)
                keys["ownership"].float_list.value.extend([0.5, -0.5])
                record = example.SerializeToString()
                writer.write(record)
                records[record] += 1
    return records


def read(files: Iterable[Path]) -> list[list[bytes]]:
    datasets = (tf.data.TFRecordDataset(str(file), "ZLIB") for file in sorted(files))
    return [list(dataset.batch(10_000).get_single_element().numpy()) for dataset in datasets]


def test_tensorflow_reads_chunks_and_samples(tmp_path: Path) -> None:
    played = write_games(tmp_path / "data/selfplay/000000-model", games=30, moves=50)
    flags = [f"--base_dir={tmp_path}", "--memory_mb=1"]

    subprocess.run([KIFUMILL, "gather", *flags, "--examples_per_record=600"], check=True)
    chunks = read((tmp_path / "data/training_chunks").glob("*.tfrecord.zz"))
    assert [len(chunk) for chunk in chunks] == [600, 600, 300]
    assert Counter(record for chunk in chunks for record in chunk) == played

    output = f"--output={tmp_path}/golden.tfrecord.zz"
    subprocess.run([KIFUMILL, "sample", *flags, "--window=900", "--shards=2", output], check=True)
    shards = read(tmp_path.glob("golden-*"))
    assert Counter(shards[0] + shards[1]) == Counter(chunks[1] + chunks[2])
