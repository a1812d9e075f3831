"""Prints the examples a second of one shuffled pass of tf.data over a folder of 9x9 chunks.

It parses only Minigo's three keys, a batch at a time, and applies no symmetries.
"""

import sys
import time
from pathlib import Path

import tensorflow as tf

KEYS = {
    "x": tf.io.FixedLenFeature([], tf.string),
    "pi": tf.io.FixedLenFeature([], tf.string),
    "outcome": tf.io.FixedLenFeature([], tf.float32),
}


def parse(records: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    keys = tf.io.parse_example(records, KEYS)
    x = tf.reshape(tf.io.decode_raw(keys["x"], tf.uint8), [tf.shape(records)[0], 9, 9, -1])
    return x, tf.io.decode_raw(keys["pi"], tf.float32), keys["outcome"]


def main() -> None:
    files = sorted(map(str, Path(sys.argv[1]).glob("*.tfrecord.zz")))
    dataset = tf.data.TFRecordDataset(files, "ZLIB").shuffle(37_000).batch(1024).map(parse)
    next(iter(dataset))
    start = time.perf_counter()
    examples = sum(len(x) for x, _, _ in dataset.as_numpy_iterator())
    print(examples / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
