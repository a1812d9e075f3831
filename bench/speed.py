#!/usr/bin/env python3
"""Self-play and training beside ONNX Runtime and PyTorch, as a Markdown table.

Builds kifumill, sets up the peers (which needs micromamba) and takes a few minutes. Run nothing
else meanwhile. The two sides take turns, and each figure is the median of its rounds.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from spells import ratio

ROOT = Path(__file__).resolve().parent.parent
ONE_CORE = ["taskset", "--cpu-list", "0"]


@dataclass(frozen=True)
class Network:
    board: int
    blocks: int
    width: int

    def __str__(self) -> str:
        return f"{self.board}×{self.board}, {self.blocks} blocks of {self.width}"

    def multiplications(self) -> int:
        return 9 * self.board**2 * self.width * (17 + 2 * self.blocks * self.width)


SMALL = Network(9, 9, 32)
NETWORKS = [SMALL, Network(9, 9, 64), Network(19, 6, 96)]


@dataclass(frozen=True)
class Way:
    """Kernels that a lesser CPU would take. One that this CPU lacks is left out."""

    label: str
    kernel: str
    precision: str
    without: str
    needs: str  # A word of `kifumill --version`.


NARROWER = [
    Way("int8 by AVX-512 VNNI", "avx512", "int8", "amx", "amx"),
    Way("int8 by AVX-VNNI", "avx2", "int8", "amx", "amx"),
    Way("fp32 by AVX-512", "avx512", "fp32", "", "avx512"),
    Way("int8 by plain AVX-512", "avx512", "int8", "amx,dots", "avx512"),
    Way("fp32 by AVX2", "avx2", "fp32", "", "avx"),
    Way("int8 by plain AVX2", "avx2", "int8", "amx,dots", "avx"),
]


def output_of(*command: object, without: str = "") -> str:
    environment = os.environ | {"KIFUMILL_WITHOUT": without}
    words = list(map(str, command))
    result = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{command} failed:\n{result.stderr}")
    return result.stdout


def json_of(*command: object, without: str = "") -> Any:
    return json.loads(output_of(*command, without=without))


class Bench:
    def __init__(self, build: Path, scratch: Path, small_model: Path | None) -> None:
        self.program = build / "kifumill"
        self.scratch = scratch
        self.python = Path(output_of(ROOT / "scripts/conda-env", "peers").strip()) / "bin/python"
        self.peak = partial(json_of, *ONE_CORE, build / "bench/ceiling_bench")
        self.ceiling = self.peak()
        self.ways = [way for way in NARROWER if way.needs in output_of(self.program, "--version")]
        self.models = {network: self.bootstrap(network) for network in NETWORKS}
        self.models[SMALL] = small_model or self.models[SMALL]
        self.rates: dict[tuple[object, ...], list[float]] = defaultdict(list)
        self.kernels: dict[Network, str] = {}
        self.shares: list[float] = []

    def bootstrap(self, network: Network) -> Path:
        flags = [f"--board_size={network.board}", f"--trunk_layers={network.blocks}"]
        flags += [f"--conv_width={network.width}", f"--base_dir={self.scratch / str(network)}"]
        return Path(json_of(self.program, "bootstrap", *flags, "--seed=1", "--json")["model"])

    def note(self, rate: float, *key: object) -> None:
        self.rates[key].append(rate)

    def peer(self, job: str, network: Network) -> None:
        size = (network.board, network.blocks, network.width)
        rates = json_of(*ONE_CORE, self.python, ROOT / "bench/nn_peers.py", job, *size)
        for name, rate in rates.items():
            self.note(rate, name, network)
        self.note(max(rates.values()), job, network)

    def selfplay(
        self, network: Network, *flags: str, seconds: int = 0, threads: int = 1, without: str = ""
    ) -> Any:
        """Plays 16 whole games a thread, or for `seconds`."""
        prefix = ONE_CORE if threads == 1 else []
        if seconds:
            prefix = [*prefix, "timeout", "--preserve-status", str(seconds)]
        flags += ("--run_forever" if seconds else f"--num_games={16 * threads}",)
        flags += (f"--model={self.models[network]}", f"--base_dir={self.scratch / str(network)}")
        flags += (f"--threads={threads}", "--seed=1", "--json")
        summary = json_of(*prefix, self.program, "selfplay", *flags, without=without)
        return summary | {"rate": summary["evaluations"] / summary["seconds"]}

    def inference_round(self) -> None:
        for network in NETWORKS:
            self.peer("infer", network)
            # A random network may fail the test of accuracy that `auto` sets int8.
            best = "int8" if network != SMALL and self.ceiling["int8"] else "auto"
            flags = (f"--precision={best}", "--cache_size_mb=0")
            played = self.selfplay(network, *flags, seconds=0 if network == SMALL else 4)
            self.note(played["rate"], "best", network)
            self.kernels[network] = played["kernel"]
            if network != SMALL:
                continue
            rest = played["search_seconds"] + played["output_seconds"]
            self.shares.append(rest / (rest + played["network_seconds"]))
            for way in self.ways:
                kernels = (f"--precision={way.precision}", f"--kernel={way.kernel}", flags[1])
                played = self.selfplay(SMALL, *kernels, seconds=2, without=way.without)
                self.note(played["rate"], way)
        # A busy neighbour of either core spoils a spell, so this row gets more of them.
        for threads in (1, 2) * 2:
            played = self.selfplay(SMALL, "--cache_size_mb=0", seconds=2, threads=threads)
            self.note(played["rate"], "threads", threads)
        played = self.selfplay(SMALL, "--end_settled_games")
        self.note(3600 * played["games"] / played["seconds"], "games")

    def training_round(self) -> None:
        self.peer("train", SMALL)
        records = self.scratch / str(SMALL) / "data/selfplay" / self.models[SMALL].stem
        for precision in ("fp32", "bf16") if self.ceiling["bf16"] else ("fp32",):
            flags = [f"--precision={precision}", f"--save={self.scratch / 'net'}", "--steps=50"]
            trained = json_of(*ONE_CORE, self.program, "train", *flags, "--json", records)
            self.note(trained["examples"] / trained["seconds"], "train", precision)

    def print_row(
        self, label: str, ours: list[float], theirs: list[float], ceiling: float = 0
    ) -> None:
        if ours and theirs:
            rates = f"{median(ours):,.0f} | {median(theirs):,.0f}"
            share = f"{median(ours) / ceiling:.0%}" if ceiling else ""
            print(f"| {label} | {rates} | {ratio(ours, theirs)} | {share} |")

    def peak_of(self, way: Way) -> float:
        """Vectors of half the width are taken to do half as much."""
        halved = way.kernel == "avx2" and "avx512" in output_of(self.program, "--version")
        return float(self.peak(without=way.without)[way.precision]) / (2 if halved else 1)

    def print_table(self) -> None:
        rates = self.rates
        cpu = re.findall(r"(?:model name|cpu family)\s*: (.*)", Path("/proc/cpuinfo").read_text())
        peaks = ", ".join(f"{2e-9 * rate:.0f} in {name}" for name, rate in self.ceiling.items())
        print(f"{cpu[1]} (family {cpu[0]}). One core's peak, in G operations a second: {peaks}.\n")
        print("| a second | kifumill | peer | ratio | of the peak |\n|---|--:|--:|--:|--:|")
        for network in NETWORKS:
            ceiling = (self.ceiling["int8"] or self.ceiling["fp32"]) / network.multiplications()
            label = f"self-play, {network}, {self.kernels[network]}"
            self.print_row(label, rates["best", network], rates["infer", network], ceiling)
        for way in self.ways:
            peer = rates[f"onnxruntime_{way.precision}", SMALL]
            ceiling = self.peak_of(way) / SMALL.multiplications()
            self.print_row(f"self-play, {way.label}", rates[way,], peer, ceiling)
        for precision in ("bf16", "fp32"):
            ceiling = self.ceiling[precision] / SMALL.multiplications() / 3
            ours, peer = rates["train", precision], rates[f"pytorch_{precision}", SMALL]
            self.print_row(f"training, {precision}", ours, peer, ceiling)
        self.print_row(
            "self-play, two threads against one", rates["threads", 2], rates["threads", 1]
        )
        print(f"\nSearch, features and output take {median(self.shares):.1%} of self-play.")
        games = median(rates["games",])
        print(f"With the cache and settled endings, one core plays {games:,.0f} games an hour.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help=f"a trained model of {SMALL}; else a random one")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--build", type=Path, help="a finished build to measure instead of build/")
    arguments = parser.parse_args()
    if not arguments.build:
        subprocess.run([ROOT / "scripts/build", "kifumill", "ceiling_bench"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build or ROOT / "build", Path(scratch), arguments.model)
        for _ in range(arguments.rounds):
            bench.inference_round()
            bench.training_round()
        bench.print_table()


if __name__ == "__main__":
    main()
