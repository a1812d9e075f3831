"""Writes a 5x5 model with the ops that our own networks lack, as the GraphDef file named."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

chance = np.random.default_rng(1)


def weights(*shape):
    return tf.constant(chance.normal(0, 0.3, shape), tf.float32)


def windows(x):
    even = tf.nn.conv2d(x, weights(2, 4, 8, 3), 1, "SAME")
    strided = tf.nn.conv2d(x, weights(2, 3, 8, 3), 2, "SAME")
    valid = tf.nn.conv2d(x, weights(3, 2, 8, 3), [1, 2, 1, 1], "VALID")
    depthwise = tf.nn.depthwise_conv2d(x, weights(3, 3, 8, 2), [1] * 4, "SAME")
    pools = [tf.nn.avg_pool2d(x, 3, stride, "SAME") for stride in (1, 2)]
    return [even, strided, valid, depthwise, *pools]


def arithmetic(x):
    size = tf.square(x) + 1
    picked = tf.where(x > weights(8), tf.sin(x), tf.cos(x)) + tf.cast(x >= 0.1, tf.float32)
    bounded = tf.maximum(tf.minimum(-x, 0.5), weights(5, 1)) + tf.sign(x) * tf.abs(x)
    powers = tf.math.rsqrt(size) + tf.sqrt(size) / tf.pow(size, 1.5) - tf.math.log(size)
    return [picked, bounded, powers, tf.math.expm1(x / size) + tf.exp(-size)]


def rearrangements(x):
    left, right = tf.split(x, 2, 3)
    top, bottom = tf.split(x, [2, 3], 1)
    pooled = tf.reduce_mean(x, [1, 2], keepdims=True)
    return [
        tf.concat([right, left * 2], -1) + pooled,
        tf.concat([bottom, top], 1),
        tf.stack([left, right], 2),
        tf.squeeze(pooled, [1, 2]),
        tf.transpose(x, [0, 2, 1, 3]),
        tf.reduce_sum(x, 2),
        tf.reduce_sum(x, -1, keepdims=True),
        tf.reduce_prod(tf.sigmoid(x), 3),
        tf.nn.log_softmax(tf.reduce_mean(x, [1, 2])),
    ]


def embedding(planes):
    patterns = tf.nn.conv2d(planes, tf.ones([3, 3, 17, 2]), 1, "SAME")
    indices = tf.cast(patterns + 0.5, tf.int32)
    return [tf.gather(weights(154, 4), indices), tf.cast(tf.equal(indices, 9), tf.float32)]


with tf.Graph().as_default() as graph:
    planes = tf.compat.v1.placeholder(tf.float32, [None, 5, 5, 17], "pos_tensor")
    x = tf.nn.conv2d(planes, weights(3, 3, 17, 8) / 3, 1, "SAME")
    parts = [*windows(x), *arithmetic(x), *rearrangements(x), *embedding(planes)]
    flat = tf.concat([tf.reshape(part, [-1, np.prod(part.shape[1:])]) for part in parts], 1) / 15
    logits = tf.matmul(flat, weights(26, flat.shape[1]), transpose_b=True)
    ones = tf.broadcast_to(1.0, tf.stack([tf.gather(tf.shape(planes), 0), 26]))
    tf.nn.softmax(tf.reshape(logits * ones, [-1, 26]), name="policy_output")
    tf.tanh(tf.reshape(tf.matmul(flat, weights(flat.shape[1], 1)), [-1]), name="value_output")
Path(sys.argv[1]).write_bytes(graph.as_graph_def().SerializeToString())
