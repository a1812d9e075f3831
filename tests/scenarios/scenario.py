"""A seeded sequence of real command lines on a tiny run. docs/simulation.md describes it."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import examples as ex
from books import Books

PROGRAM = os.environ.get("KIFUMILL", Path(__file__).resolve().parents[2] / "build/kifumill")
SIZE, BATCH, RATIO = 5, 8, 0.25
TINY = f"""--board_size={SIZE} --conv_width=4 --fc_width=4 --trunk_layers=1 --num_readouts=2
    --batch_size={BATCH} --train_ratio={RATIO} --steps_per_model=3 --min_window=20 --rating_share=0
    --parallel_games=2 --max_chunk_age=0s""".split()
TRAINING = ["--max_loss_ratio=0", "--precision=fp32"]


class Scenario:
    def __init__(self, seed, folder, trace=False):
        self.random, self.folder, self.trace = random.Random(seed), folder, trace
        self.run = folder / "run"
        choice = self.random.choice
        self.recipe, self.komi = choice(["strong", "strong", "fast", "minigo"]), choice([2, 7.5])
        self.settings = [
            *TINY,
            f"--recipe={self.recipe}",
            f"--komi={self.komi}",
            f"--fork_pct={choice([0, 0.5])}",
            f"--holdout_pct={choice([0, 0.3, 0.3])}",
            f"--resign_threshold={choice([0.1, 0.9])}",
            f"--games_per_file={choice([1, 4])}",
            f"--examples_per_record={choice([25, 10000])}",
        ]
        if self.recipe == "strong":
            extras = ["--boards=5,6", "--komi_spread=3"]
            self.settings += self.random.sample(extras, self.random.randint(0, 2))
        self.books = Books(self.run, None if self.recipe == "strong" else self.komi)
        self.collections = {}
        self.has_begun = False
        self.rollbacks = 0  # Each may round a sample off.
        self.taken_back = 0  # Examples that rollbacks have made the trainer learn again.

    def start(self, *words, in_run=True):
        threads = [] if words[0] in ("bootstrap", "rollback") else ["--threads=1"]
        words = [*map(str, words), *threads, "--json", *[f"--base_dir={self.run}"] * in_run]
        if self.trace:
            print("kifumill", *words, flush=True)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROGRAM, *words], **pipes)

    def do(self, *words, may_fail=False, in_run=True):
        process = self.start(*words, in_run=in_run)
        try:
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
        assert process.returncode in ((0, 1, 2) if may_fail else (0,)), f"{words}: {out}{err}"
        return json.loads(out.splitlines()[-1]) if process.returncode == 0 else None

    def seed_flag(self):
        return f"--seed={self.random.randint(1, 2)}"

    def new_game(self):
        stones, moves = [0] * SIZE**2, []
        while len(moves) < 8:
            move = self.random.randrange(SIZE**2)
            if after := ex.play(stones, move, (-1) ** len(moves), SIZE):
                stones, moves = after, [*moves, move]
        known = list(self.books.imports)
        if known and self.random.random() < 0.3:
            moves = ex.image(self.random.choice(known), self.random.randrange(1, 8), SIZE)
        # Before it begins, a run that knows one komi is refused for imports of several.
        others = [0, 0.5] if self.has_begun or self.recipe == "strong" else []
        komi = self.random.choice([self.komi] * 4 + [None, *others])
        return tuple(moves), (komi, self.random.choice([1, -1]))

    def import_games(self):
        """A collection is new, the same again, grown, or replaced by other games."""
        name = self.random.choice(["games.sgf", "games.sgf", "more.sgf"])
        games = self.collections.setdefault(name, {})
        if self.random.random() < 0.3:
            games.clear()
        for moves, labels in (self.new_game() for _ in range(self.random.choice([0, 3, 6]))):
            if not any(
                moves in known for known in (self.books.imports, *self.collections.values())
            ):
                games[moves] = labels
        text = ""
        for moves, (komi, outcome) in games.items():
            nodes = "".join(
                f";{'BW'[n % 2]}[{'abcde'[move % SIZE]}{'abcde'[move // SIZE]}]"
                for n, move in enumerate(moves)
            )
            stated = "" if komi is None else f"KM[{komi}]"
            text += f"(;SZ[{SIZE}]{stated}RE[{'B' if outcome > 0 else 'W'}+R]{nodes})\n"
            if self.books.only_komi is None or komi in (None, self.komi):
                self.books.imports[moves] = (komi, outcome)
        (self.folder / name).write_text(text)
        share = self.random.choice([0, 0.3])
        self.do(
            "import", f"--holdout_pct={share}", self.seed_flag(), self.folder / name, may_fail=True
        )

    def stop_amid_new_planes(self):
        """A signal rarely hits that moment on a tiny run, so its files come from a copy's start."""
        if self.books.on_disk("training_chunks") or not self.books.on_disk("selfplay"):
            return
        copy = self.folder / "copy"
        shutil.copytree(self.run, copy)
        self.do("bootstrap", *self.settings, f"--base_dir={copy}", in_run=False)
        for file in self.books.on_disk("selfplay")[:1]:
            (copy / file.relative_to(self.run)).replace(file)
        shutil.rmtree(copy)
        self.books.look()
        for name in self.collections:
            planes = self.random.choice([[], ["--input_features=agz"]])
            self.do("import", *planes, self.folder / name, may_fail=True)

    def selfplay(self):
        self.do("selfplay", f"--num_games={self.random.randint(1, 6)}", self.seed_flag())

    def selfplay_at_another_komi(self):
        self.do("selfplay", "--num_games=2", "--komi=0.5", may_fail=True)

    @contextmanager
    def home(self):
        (self.folder / "token").write_text("0123456789abcdef\n")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        token = f"--token_file={self.folder / 'token'}"
        home = self.start("gather", "--interval=20ms", f"--listen={port}", token)
        try:
            while str(port) not in (line := home.stderr.readline()):
                assert line, "the home has not started"
            yield [f"--server=http://127.0.0.1:{port}", token]
        finally:
            home.terminate()
            home.communicate()

    def selfplay_elsewhere(self):
        with self.home() as joining:
            spool = f"--base_dir={self.folder / 'spool'}"
            self.do("selfplay", *joining, spool, "--num_games=3", self.seed_flag(), in_run=False)

    def gather(self):
        if self.has_begun or self.books.on_disk("selfplay"):
            self.do("gather", "--strict")

    def prune(self):
        # No tiny run reaches the least budget by itself.
        (self.run / "sgf/matches").mkdir(parents=True, exist_ok=True)
        with (self.run / "sgf/matches/ballast").open("w") as ballast:
            ballast.truncate(2 << 20)
        self.do("gather", "--max_disk_mb=1", f"--window={self.random.choice([1, 40])}")

    def trainer_has(self, name):
        for index in sorted(self.run.glob("checkpoints/*-kifumill.index"))[-1:]:
            report = self.do(
                "inspect", index.with_suffix(""), f"--tensor=kifumill/{name}", in_run=False
            )
            return report["values"][0]
        return 0

    def train(self):
        """Takes all the steps that the books say have been earned, and no fewer can it take."""
        earned = int(RATIO * (len(self.books.gathered) + self.taken_back)) - self.rollbacks
        steps = (earned - self.trainer_has("samples_trained")) // BATCH
        if steps > 0:
            self.do("train", f"--steps={steps}", *TRAINING)
            self.books.learnable = set(self.books.chunks)
            seen, credit = self.trainer_has("examples_seen"), self.trainer_has("sample_credit")
            samples = self.trainer_has("samples_trained") + credit
            assert abs(samples - int(RATIO * (seen + self.taken_back))) <= self.rollbacks
            waiting = len(self.books.gathered) - seen
            assert 0 <= waiting < (BATCH + 2 * self.rollbacks) / RATIO, "examples miss the window"

    def learn(self):
        self.do("run", *self.settings, "--num_games=8", self.seed_flag(), *TRAINING)
        self.books.look()
        self.books.learnable = set(self.books.chunks)

    def interrupt(self):
        words = self.random.choice(
            [["run", "--num_games=20", *TRAINING], ["selfplay", "--num_games=15"], ["gather"]]
        )
        process = self.start(*words)
        time.sleep(self.random.uniform(0.01, 0.08))
        process.send_signal(self.random.choice([signal.SIGTERM, signal.SIGKILL]))
        process.communicate()
        self.books.look()
        if words[0] == "run":
            self.books.learnable = set(self.books.chunks)

    def rollback(self):
        if checkpoints := sorted(self.run.glob("checkpoints/*-kifumill.index")):
            chosen, seen = self.random.choice(checkpoints), self.trainer_has("examples_seen")
            # A kill may have left half of it.
            self.do("rollback", f"--to={int(chosen.name[:6])}", may_fail=True)
            self.taken_back += seen - self.trainer_has("examples_seen")
            self.rollbacks += 1

    def use_the_folder(self):
        """`train RUN`, `validate RUN` and `analyze RUN` each take one part of it."""
        count = self.books.examples_on_disk
        if games := count("selfplay"):
            fitted = self.do("train", f"--save={self.folder / 'net'}", "--precision=fp32", self.run)
            assert fitted["examples"] == (count("training_chunks") or games), "train RUN"
            shutil.rmtree(self.folder / "analyzed", ignore_errors=True)
            output = f"--output_dir={self.folder / 'analyzed'}"
            analyzed = self.do("analyze", "--num_readouts=1", "--precision=fp32", output, self.run)
            assert analyzed["positions"] == games, "analyze RUN"
        if count("holdout"):
            assert self.do("validate", self.run)["examples"] == count("holdout"), "validate RUN"

    def play_out(self):
        before = [self.import_games, self.import_games, self.gather, self.stop_amid_new_planes]
        for _ in range(self.random.choice([0, 2, 4])):
            self.take(self.random.choice(before))
        self.take(self.learn if self.random.random() < 0.5 else self.bootstrap)
        self.has_begun = True
        actions = [self.import_games, self.selfplay, self.learn, self.prune] * 3
        actions += [self.gather, self.train, self.interrupt] * 2
        actions += [self.selfplay_at_another_komi, self.selfplay_elsewhere]
        actions += [self.rollback, self.use_the_folder]
        for _ in range(12):
            self.take(self.random.choice(actions))
        self.take(self.gather)
        assert self.books.gathered == self.books.for_training(), "examples reach no chunk"
        self.take(self.train)
        report = self.do("inspect", self.run, in_run=False)
        assert report["holdout_games_of_training_families"] == 0

    def bootstrap(self):
        self.do("bootstrap", *self.settings, self.seed_flag())

    def take(self, action):
        action()
        self.books.look()


def play(seed, trace=False):
    with tempfile.TemporaryDirectory() as folder:
        Scenario(seed, Path(folder), trace).play_out()


if __name__ == "__main__":
    first, count = int(sys.argv[1]), int(sys.argv[2])
    for seed in range(first, first + count):
        try:
            play(seed, trace=count == 1)
        except BaseException:
            print(
                f"Seed {seed} failed. Replay it with: scripts/scenarios 1 {seed}", file=sys.stderr
            )
            raise
