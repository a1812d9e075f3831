"""TensorFlow reads our checkpoints and runs our graphs, and we read its checkpoints."""

import json
import os
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
SMALL = ["--board_size=5", "--trunk_layers=2", "--conv_width=8", "--fc_width=8", "--seed=1"]
GAME = "(;SZ[5]RE[B+R];B[cc];W[bb];B[cb];W[bc];B[bd];W[dd];B[ab];W[dc])"
OUTPUTS = ["policy_output", "value_output"]


def run(*words: str | Path) -> str:
    result = subprocess.run([KIFUMILL, *words], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def make_records(folder: Path, *flags: str) -> Path:
    (folder / "game.sgf").write_text(GAME)
    run("import", f"--output_dir={folder}", *flags, folder / "game.sgf")
    return folder / "game.tfrecord.zz"


def read_checkpoint(prefix: Path) -> dict[str, Any]:
    reader = tf.train.load_checkpoint(str(prefix))
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


def run_graph(data: bytes, feeds: dict[str, Any], outputs: list[str]) -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(data), name="")
        return session.run(
            [f"{name}:0" for name in outputs], {f"{name}:0": x for name, x in feeds.items()}
        )


def with_squeeze_and_excitation(tensors: dict[str, Any], gates: int) -> dict[str, Any]:
    """Puts two dense layers for each of the two blocks before those of the heads."""
    result = {name: x for name, x in tensors.items() if not name.startswith("dense")}
    heads = [tensors[f"{layer}/kernel"].shape for layer in ("dense", "dense_1", "dense_2")]
    for i, shape in enumerate([(8, 4), (4, gates)] * 2 + heads):
        layer = f"dense_{i}" if i else "dense"
        result[f"{layer}/kernel"] = np.zeros(shape, np.float32)
        result[f"{layer}/bias"] = np.zeros(shape[1], np.float32)
    return result


@pytest.mark.parametrize("partitions", [1, 3])
def test_tensorflow_reads_our_checkpoints(tmp_path: Path, partitions: int) -> None:
    prefix = tmp_path / "net"
    flags = ["--steps=2", "--batch_size=4", "--optimizer=adam", f"--partitions={partitions}"]
    run("train", *SMALL, *flags, f"--save={prefix}", make_records(tmp_path))
    tensors = read_checkpoint(prefix)
    listed = {v["name"]: v for v in json.loads(run("inspect", "--json", prefix))["variables"]}
    assert {n: list(x.shape) for n, x in tensors.items()} == {
        n: v["shape"] for n, v in listed.items()
    }
    assert max(listed["dense/kernel"]["partitions"]) == partitions
    assert tensors["global_step"] == 2
    for name in ("conv2d/kernel", "dense/kernel/Adam_1", "batch_normalization/moving_mean"):
        ours = json.loads(run("inspect", "--json", f"--tensor={name}", prefix))["values"]
        np.testing.assert_array_equal(tensors[name].ravel(), np.float32(ours))


@pytest.mark.parametrize(
    ("layout", "gates", "flags"),
    [
        ("nhwc", 0, []),
        ("nchw", 0, ["--value_head=mover"]),
        ("nhwc", 8, ["--value_head=mover"]),
        ("nchw", 16, ["--use_swish"]),
        ("nhwc", 0, ["--network=pooling", "--value_head=mover"]),
        ("nchw", 0, ["--network=pooling", "--pattern_embedding"]),
    ],
)
def test_tensorflow_runs_our_models(
    tmp_path: Path, layout: str, gates: int, flags: list[str]
) -> None:
    run("bootstrap", f"--base_dir={tmp_path}", f"--input_layout={layout}", *SMALL, *flags)
    tensors = read_checkpoint(tmp_path / "checkpoints/000000-bootstrap")
    if gates:
        tensors = with_squeeze_and_excitation(tensors, gates)
        tensors |= {"kifumill/se_width": np.int32(4), "kifumill/se_bias": np.int32(gates == 16)}
    # TensorFlow writes the checkpoint, with biases and statistics that are not trivial.
    random = np.random.default_rng(1)
    for name, x in sorted(tensors.items()):
        if x.dtype == np.float32:
            mean = 1 if name.endswith(("gamma", "variance")) else 0
            tensors[name] = np.float32(random.normal(mean, 0.15, x.shape))
    prefix = tmp_path / "random"
    tf.raw_ops.SaveV2(
        prefix=str(prefix),
        tensor_names=list(tensors),
        shape_and_slices=[""] * len(tensors),
        tensors=[tf.constant(x) for x in tensors.values()],
    )
    for name in ("m.minigo", "m.pb", "saved"):
        run("freeze", f"--checkpoint={prefix}", f"--output={tmp_path / name}")

    records = make_records(tmp_path, f"--input_layout={layout}")
    planes = [
        list(tf.train.Example.FromString(record).features.feature["x"].bytes_list.value[0])
        for record in tf.data.TFRecordDataset(str(records), "ZLIB").as_numpy_iterator()
    ]
    x = np.float32(planes).reshape((-1, 5, 5, 17) if layout == "nhwc" else (-1, 17, 5, 5))

    container = (tmp_path / "m.minigo").read_bytes()
    graph = container[32 + struct.unpack_from("<Q", container, 24)[0] :]
    model = tf.saved_model.load(str(tmp_path / "saved"))
    served = model.signatures["serving_default"](pos_tensor=tf.constant(x))
    for name, (policy, value) in [
        ("m.minigo", run_graph(graph, {"pos_tensor": x}, OUTPUTS)),
        ("m.pb", run_graph((tmp_path / "m.pb").read_bytes(), {"pos_tensor": x}, OUTPUTS)),
        ("m.minigo", [served[output].numpy() for output in OUTPUTS]),
    ]:
        lines = run("predict", f"--model={tmp_path / name}", records).splitlines()
        ours = [json.loads(line) for line in lines]
        assert np.ptp(value) > 1e-3
        np.testing.assert_allclose(policy, [line["policy"] for line in ours], atol=1e-4)
        np.testing.assert_allclose(value, [line["value"] for line in ours], atol=1e-4)


def test_tensorflow_runs_our_branches_and_loops() -> None:
    """tests/core/graph_def_test.cc defines the graph, and checks that the file is its export."""
    graph = (Path(__file__).parent / "branching.pb").read_bytes()
    assert run_graph(graph, {"x": 0, "step": 5}, ["y"])[0].tolist() == [10]
    assert run_graph(graph, {"x": 0, "step": 4}, ["y"])[0].tolist() == [-12]
