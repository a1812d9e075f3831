import os
import signal

import pytest
from using import program

# A shell ignores it in the jobs that it starts in the background.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The networks are tiny, so further threads of NumPy's and PyTorch's would only spin.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A run on 5x5 with chunks, which no test may change."""
    run = tmp_path_factory.mktemp("played") / "run"
    small = ["--recipe=fast", "--board_size=5", "--komi=3.5", "--conv_width=8"]
    seeded = [f"--base_dir={run}", "--seed=1"]
    program("bootstrap", *seeded, *small)
    program("selfplay", *seeded, "--num_games=100", "--num_readouts=4", "--threads=1")
    program("gather", *seeded, "--examples_per_record=250")
    return run
