"""ONNX Runtime computes what we do, from our files and as a backend.

The program gets the library of the package that has no CUDA.
"""

import json
import os
import re
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

ROOT = Path(__file__).resolve().parents[2]
KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
FIXTURES = ROOT.parent / "shared/fixtures/models"
BACKEND = "--backend=onnxruntime"
SMALL = ["--board_size=5", "--trunk_layers=2", "--conv_width=16", "--fc_width=8", "--seed=1"]
GAME = "(;SZ[5]RE[B+R];B[cc];W[bb];B[cb];W[bc];B[bd];W[dd];B[ab];W[dc];B[ba];W[cd];B[ac];W[db])"
NETWORKS = [
    "",
    "--use_se --value_head=mover --input_features=mlperf07",
    "--use_se_bias --use_swish --input_layout=nchw",
    "--network=pooling --value_head=mover --input_features=tactics",
    "--network=pooling --pattern_embedding --input_features=tactics",
    "--pattern_embedding --input_layout=nchw",
    "--recipe=strong --input_features=tactics_komi",
]


def conda_environment(name):
    return Path(subprocess.check_output([ROOT / "scripts/conda-env", name], text=True).strip())


WITH_RUNTIME = os.environ | {"LD_LIBRARY_PATH": str(conda_environment("onnxruntime") / "lib")}


def attempt(*words, env=WITH_RUNTIME, **options):
    command = [KIFUMILL, *words]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False, env=env, **options
    )


def run(*words, **options):
    result = attempt(*words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def make_records(folder, *flags):
    (folder / "game.sgf").write_text(GAME)
    run("import", f"--output_dir={folder}", *flags, folder / "game.sgf")
    return folder / "game.tfrecord.zz"


def read_planes(records, shape):
    """The value of the key "x" follows three lengths, of two bytes each at these sizes."""
    data, planes = zlib.decompress(records.read_bytes()), []
    while data:
        start = re.search(rb"\n\x01x\x12..\n..\n..", data, re.DOTALL).end()
        planes.append(np.frombuffer(data, np.uint8, np.prod(shape), start).reshape(shape))
        data = data[struct.unpack_from("<Q", data)[0] + 16 :]
    return np.array(planes, np.float32)


def as_table(lines):
    keys = "policy", "value", "score", "ownership"
    rows = map(json.loads, lines.splitlines())
    return np.array([np.hstack([row[key] for key in keys if key in row]) for row in rows])


def predict(model, records, *flags):
    return as_table(run("predict", f"--model={model}", *flags, records))


def run_file(path, records):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    planes = read_planes(records, session.get_inputs()[0].shape[1:])
    return np.column_stack(session.run(None, {"pos_tensor": planes}))


def assert_all_agree(model, exported, records):
    ours = predict(model, records)
    assert np.ptp(ours, axis=0).max() > 1e-3, "these outputs hardly depend on the position"
    read_back = predict(exported, records)
    for theirs in run_file(exported, records), predict(model, records, BACKEND), read_back:
        print(f"largest difference: {np.abs(theirs - ours).max():.1e}")
        np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-4)


@pytest.mark.parametrize("flags", NETWORKS)
def test_our_networks(tmp_path, flags):
    flags = flags.split()
    records = make_records(tmp_path, *[flag for flag in flags if flag.startswith("--input_")])
    # Some training moves the biases and batch norm off their first values.
    training = ["--steps=40", "--batch_size=8", "--threads=1", f"--save={tmp_path}/net"]
    run("train", *SMALL, *flags, *training, records)
    for name in "net.minigo", "net.onnx":
        run("freeze", f"--checkpoint={tmp_path}/net", f"--output={tmp_path / name}")
    assert_all_agree(tmp_path / "net.minigo", tmp_path / "net.onnx", records)


@pytest.mark.parametrize("name", ["000001-cgos", "se-swish-13x13", "nchw-19x19"])
def test_minigos_models(tmp_path, name):
    model, records = FIXTURES / f"{name}.minigo", FIXTURES / f"{name}.positions.tfrecord.zz"
    run("freeze", f"--convert={model}", f"--output={tmp_path}/net.onnx")
    assert_all_agree(model, tmp_path / "net.onnx", records)
    tensorflows = as_table((FIXTURES / f"{name}.expected.jsonl").read_text())
    np.testing.assert_allclose(predict(model, records, BACKEND), tensorflows, rtol=0, atol=1e-4)


def test_every_op(tmp_path):
    python, graph = conda_environment("tensorflow") / "bin/python", tmp_path / "net.pb"
    subprocess.run([python, Path(__file__).with_name("every_op.py"), graph], check=True)
    run("freeze", f"--convert={graph}", f"--output={tmp_path}/net.onnx")
    assert_all_agree(graph, tmp_path / "net.onnx", make_records(tmp_path))


def test_the_pattern_table_is_exact_when_products_are_rounded_to_tf32(tmp_path):
    records = make_records(tmp_path)
    run(
        "train",
        *SMALL,
        "--pattern_embedding",
        "--steps=40",
        "--batch_size=8",
        f"--save={tmp_path}/net",
        records,
    )
    run("freeze", f"--checkpoint={tmp_path}/net", f"--output={tmp_path}/net.onnx")
    model = onnx.load(tmp_path / "net.onnx")
    operands = {node.input[1] for node in model.graph.node if node.op_type in ("Conv", "Gemm")}
    for tensor in model.graph.initializer:
        if tensor.name in operands:
            rounded = (onnx.numpy_helper.to_array(tensor).view(np.uint32) + 0x1000) & 0xFFFFE000
            tensor.CopyFrom(onnx.numpy_helper.from_array(rounded.view(np.float32), tensor.name))
    (table,) = [node for node in model.graph.node if node.op_type == "Gather"]

    def rows(model):
        model.graph.output.append(onnx.helper.make_empty_tensor_value_info(table.input[1]))
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return session.run([table.input[1]], {"pos_tensor": read_planes(records, [5, 5, 17])})

    np.testing.assert_array_equal(rows(model), rows(onnx.load(tmp_path / "net.onnx")))


@pytest.fixture
def base(tmp_path):
    run("bootstrap", f"--base_dir={tmp_path}", *SMALL)
    return tmp_path


def wait_for_games(folder, worker):
    deadline = time.monotonic() + 60
    while not any(folder.glob("*.tfrecord.zz")):
        assert worker.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


def test_a_worker_follows_models(base):
    (first,) = (base / "models").glob("*.minigo")
    flags = ["--run_forever", "--threads=4", "--num_readouts=8", "--parallel_games=4", "--json"]
    command = [KIFUMILL, "selfplay", f"--base_dir={base}", BACKEND, *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=sys.stderr, env=WITH_RUNTIME
    ) as worker:
        try:
            wait_for_games(base / "data/selfplay" / first.stem, worker)
            run("freeze", f"--convert={first}", f"--output={base}/models/000001-next.minigo")
            wait_for_games(base / "data/selfplay/000001-next", worker)
            worker.send_signal(signal.SIGTERM)
            summary = json.loads(worker.communicate(timeout=30)[0])
        finally:
            worker.kill()
    assert (summary["kernel"], summary["model"]) == ("onnxruntime-cpu-fp32", "000001-next")


def test_match_gtp_and_validate(base):
    flags = [f"--base_dir={base}", BACKEND, "--threads=3"]
    match = [f"--opponent={base}/models", "--num_games=4", "--num_readouts=8", "--json"]
    assert json.loads(run("match", *flags, *match))["games"] == 4
    assert re.match(r"= ([A-E][1-5]|pass)", run("gtp", *flags, input="genmove b\n"))
    records = make_records(base)
    ours = json.loads(run("validate", f"--base_dir={base}", "--json", records))
    theirs = json.loads(run("validate", *flags, "--json", records))
    assert theirs["policy_loss"] == pytest.approx(ours["policy_loss"], abs=1e-4)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ([BACKEND, "--provider=cuda"], 1, "without the CUDA provider"),
        ([BACKEND, "--precision=int8"], 1, "does not run in int8"),
        (["--provider=cuda"], 2, "needs --backend=onnxruntime"),
    ],
)
def test_nothing_falls_back(base, flags, status, message):
    result = attempt("selfplay", f"--base_dir={base}", "--num_games=1", *flags)
    assert result.returncode == status
    assert message in result.stderr
    assert not list(base.rglob("*.tfrecord.zz"))


def test_without_the_library_it_says_how_to_get_it(base):
    result = attempt(
        "selfplay",
        f"--base_dir={base}",
        BACKEND,
        env=os.environ | {"KIFUMILL_ONNXRUNTIME": "/none"},
    )
    assert result.returncode == 1 and "conda-forge onnxruntime-cpp" in result.stderr
