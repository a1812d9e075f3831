"""Trains a network in TensorFlow on a run's newest chunks, and publishes it to the workers.

Each call goes on from the last, and publishes one model. The records must be nhwc.
"""

import argparse
import math
import os
import subprocess
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


class Dense(tf.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        self.kernel = tf.Variable(tf.random.normal([inputs, outputs]) / math.sqrt(inputs))
        self.bias = tf.Variable(tf.zeros(outputs))

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        flat = tf.reshape(x, [-1, self.kernel.shape[0]])
        return tf.nn.bias_add(tf.matmul(flat, self.kernel), self.bias)


class Convolution(tf.Module):
    """With batch norm as the fused op, which kifumill folds into the convolution."""

    def __init__(self, size: int, inputs: int, outputs: int) -> None:
        shape = [size, size, inputs, outputs]
        self.kernel = tf.Variable(tf.random.normal(shape) / math.sqrt(size * size * inputs))
        self.scale = tf.Variable(tf.ones(outputs))
        self.offset = tf.Variable(tf.zeros(outputs))
        self.mean = tf.Variable(tf.zeros(outputs), trainable=False)
        self.variance = tf.Variable(tf.ones(outputs), trainable=False)

    def __call__(self, x: tf.Tensor, training: bool) -> tf.Tensor:
        y, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            tf.nn.conv2d(x, self.kernel, 1, "SAME"),
            self.scale,
            self.offset,
            self.mean,
            self.variance,
            is_training=training,
            exponential_avg_factor=0.05,
        )
        if training:
            self.mean.assign(mean)
            self.variance.assign(variance)
        return y


class Network(tf.Module):
    def __init__(self, size: int, planes: int, blocks: int, width: int) -> None:
        self.stem = Convolution(3, planes, width)
        self.blocks = [[Convolution(3, width, width) for _ in range(2)] for _ in range(blocks)]
        self.policy_planes = Convolution(1, width, 2)
        self.policy = Dense(2 * size * size, size * size + 1)
        self.value_plane = Convolution(1, width, 1)
        self.hidden = Dense(size * size, 64)
        self.value = Dense(64, 1)

    def __call__(self, x: tf.Tensor, training: bool) -> tuple[tf.Tensor, tf.Tensor]:
        """The policy's logits, and the value for Black."""
        relu = tf.nn.relu
        x = relu(self.stem(x, training))
        for first, second in self.blocks:
            x = relu(x + second(relu(first(x, training)), training))
        hidden = relu(self.hidden(relu(self.value_plane(x, training))))
        value = tf.tanh(tf.reshape(self.value(hidden), [-1]))
        return self.policy(relu(self.policy_planes(x, training))), value


def decode(records: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    keys = {"x": tf.string, "pi": tf.string, "outcome": tf.float32}
    batch = tf.io.parse_example(records, {k: tf.io.FixedLenFeature([], t) for k, t in keys.items()})
    x = tf.cast(tf.io.decode_raw(batch["x"], tf.uint8), tf.float32)
    return x, tf.io.decode_raw(batch["pi"], tf.float32), batch["outcome"]


def newest_examples(run: Path, chunks: int, batch_size: int) -> tf.data.Dataset:
    files = sorted((run / "data/training_chunks").glob("*.tfrecord.zz"), key=os.path.getmtime)
    if not files:
        raise SystemExit(f"{run} has no chunks yet")
    names = tf.data.Dataset.from_tensor_slices([str(file) for file in files[-chunks:]])
    records = tf.data.TFRecordDataset(names.shuffle(chunks).repeat(), "ZLIB", num_parallel_reads=8)
    return records.shuffle(20_000).batch(batch_size).map(decode).prefetch(2)


def frozen_graph(network: Network, shape: list[int]) -> bytes:
    """Kifumill finds the input and the outputs by these names."""

    def predict(x: tf.Tensor) -> list[tf.Tensor]:
        logits, value = network(x, training=False)
        return [tf.nn.softmax(logits, name="policy_output"), tf.identity(value, "value_output")]

    traced = tf.function(predict).get_concrete_function(
        tf.TensorSpec([None, *shape], name="pos_tensor")
    )
    return bytes(convert_variables_to_constants_v2(traced).graph.as_graph_def().SerializeToString())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--kifumill", default="kifumill", help="the program")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--batch_size", type=int, default=256)
    parser.add_argument("--chunks", type=int, default=50, help="how many of the newest to use")
    parser.add_argument("--blocks", type=int, default=4)
    parser.add_argument("--width", type=int, default=32)
    flags = parser.parse_args()

    examples = newest_examples(flags.run, flags.chunks, flags.batch_size)
    x, pi, _ = next(iter(examples))
    size = math.isqrt(pi.shape[1])
    shape = [size, size, x.shape[1] // size**2]
    network = Network(size, shape[2], flags.blocks, flags.width)
    optimizer = tf.compat.v1.train.AdamOptimizer(0.003)
    state = tf.train.Checkpoint(network=network, optimizer=optimizer)
    checkpoints = tf.train.CheckpointManager(state, flags.run / "tensorflow", max_to_keep=2)
    checkpoints.restore_or_initialize()

    def step(x: tf.Tensor, pi: tf.Tensor, outcome: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits, value = network(tf.reshape(x, [-1, *shape]), training=True)
            policy_loss = tf.nn.softmax_cross_entropy_with_logits(pi, logits)
            loss = tf.reduce_mean(policy_loss + tf.square(value - outcome))
        weights = network.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return loss

    traced_step = tf.function(step)
    losses = [traced_step(*batch) for batch in examples.take(flags.steps)]
    print(f"mean loss {tf.reduce_mean(losses):.3f}")
    checkpoints.save()

    graph = flags.run / "tensorflow/frozen.pb"
    graph.write_bytes(frozen_graph(network, shape))
    numbers = [int(model.name[:6]) for model in flags.run.glob(f"models/{'[0-9]' * 6}*.minigo")]
    model = flags.run / f"models/{max(numbers, default=0) + 1:06}-tensorflow.minigo"
    subprocess.run(
        [flags.kifumill, "freeze", f"--convert={graph}", f"--output={model}"], check=True
    )


if __name__ == "__main__":
    main()
