"""The gather job as TensorFlow users write it: interleave, shuffle, batch, write ZLIB chunks.

Usage: tf_gather.py GAMES_FOLDER CHUNKS_FOLDER. Prints the seconds that it took, without importing
TensorFlow. It syncs nothing and keeps no ledger.
"""

import sys
import time
from pathlib import Path

import tensorflow as tf

EXAMPLES_PER_CHUNK = 10_000
SHUFFLE_BUFFER = 200_000
ZLIB_LEVEL = 2


def main(games: Path, chunks: Path) -> None:
    chunks.mkdir(parents=True)
    start = time.perf_counter()
    files = [str(path) for path in games.rglob("*.tfrecord.zz")]
    batches = (
        tf.data.Dataset.from_tensor_slices(files)
        .shuffle(len(files))
        .interleave(lambda f: tf.data.TFRecordDataset(f, "ZLIB"), cycle_length=64, block_length=16)
        .shuffle(SHUFFLE_BUFFER)
        .batch(EXAMPLES_PER_CHUNK)
    )
    options = tf.io.TFRecordOptions("ZLIB", compression_level=ZLIB_LEVEL)
    for index, batch in enumerate(batches.as_numpy_iterator()):
        with tf.io.TFRecordWriter(str(chunks / f"chunk-{index}.tfrecord.zz"), options) as writer:
            for record in batch:
                writer.write(record)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
