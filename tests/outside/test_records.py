"""TensorFlow reads our records, and we read TensorFlow's, in all three of its forms."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
FORMS = {"ZLIB": ".tfrecord.zz", "GZIP": ".tfrecord.gz", "": ".tfrecord"}
MINIGO_KEYS = {
    "x": tf.io.FixedLenFeature([], tf.string),
    "pi": tf.io.FixedLenFeature([], tf.string),
    "outcome": tf.io.FixedLenFeature([], tf.float32),
}


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([KIFUMILL, *words], capture_output=True, text=True, check=False)


def summary(*words: str | Path) -> Any:
    result = run(*words, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def read(path: Path, form: str) -> list[bytes]:
    return list(tf.data.TFRecordDataset(str(path), form).as_numpy_iterator())


def write_shuffled_keys(path: Path, form: str, count: int) -> list[bytes]:
    """Writes 9x9 examples that each have their keys, one unknown to us, in another order."""
    random = np.random.default_rng(1)
    records = []
    with tf.io.TFRecordWriter(str(path), form) as writer:
        for number in range(count):
            parts = [tf.train.Example() for _ in range(4)]
            x, pi, outcome, extra = (part.features.feature for part in parts)
            x["x"].bytes_list.value.append(random.integers(0, 2, 81 * 17, np.uint8).tobytes())
            pi["pi"].bytes_list.value.append(random.dirichlet([1] * 82).astype("f4").tobytes())
            outcome["outcome"].float_list.value.append(-1 if number % 4 == 0 else 1)
            extra["ownership"].float_list.value.extend(random.random(81))
            # Messages laid end to end are one message.
            records.append(b"".join(parts[i].SerializeToString() for i in random.permutation(4)))
            writer.write(records[-1])
    return records


@pytest.mark.parametrize("layout", ["nhwc", "nchw"])
def test_tensorflow_reads_imported_games(tmp_path: Path, layout: str) -> None:
    (tmp_path / "game.sgf").write_text("(;SZ[9]RE[W+0.5];B[ba];W[ac];B[])")
    summary("import", "--output_dir", tmp_path, "--input_layout", layout, tmp_path / "game.sgf")

    parsed = tf.io.parse_example(read(tmp_path / "game.tfrecord.zz", "ZLIB"), MINIGO_KEYS)
    assert parsed["outcome"].numpy().tolist() == [-1, -1, -1]
    pi = tf.io.decode_raw(parsed["pi"], tf.float32).numpy()
    np.testing.assert_array_equal(pi, np.eye(82)[[1, 18, 81]])
    x = tf.io.decode_raw(parsed["x"], tf.uint8).numpy()[2]
    planes = x.reshape(9, 9, 17).transpose(2, 0, 1) if layout == "nhwc" else x.reshape(17, 9, 9)
    assert np.argwhere(planes[:16]).tolist() == [[0, 0, 1], [1, 2, 0], [2, 0, 1]]
    assert planes[16].all()


@pytest.mark.parametrize("form", FORMS)
def test_each_form_goes_there_and_back(tmp_path: Path, form: str) -> None:
    theirs, ours = tmp_path / f"theirs{FORMS[form]}", tmp_path / f"ours{FORMS[form]}"
    records = write_shuffled_keys(theirs, form, 200)

    report = summary("inspect", theirs, "--output", ours)
    assert (report["examples"], report["white_wins"], report["damaged"]) == (200, 50, [])
    assert report["keys"] == {"outcome": 200, "ownership": 200, "pi": 200, "x": 200}
    assert read(ours, form) == records


@pytest.mark.parametrize("form", FORMS)
def test_a_wrong_extension_is_named_with_its_cure(tmp_path: Path, form: str) -> None:
    cure = f"--compression={form.lower() or 'none'}"
    for extension in set(FORMS.values()) - {FORMS[form]}:
        path = tmp_path / f"misnamed{extension}"
        write_shuffled_keys(path, form, 3)
        refusal = run("inspect", path)
        assert refusal.returncode == 1
        assert cure in refusal.stderr
        assert summary("inspect", cure, path)["examples"] == 3
