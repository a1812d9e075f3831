"""What a run must hold, kept by watching its files from outside."""

import struct
from collections import Counter

import examples as ex


def sign(number):
    return (number > 0) - (number < 0)


def check_labels(game, only_komi):
    """Replays the game. Returns its moves."""
    first, size = game[0], ex.size_of(game[0])
    komi = first.get("komi")
    assert only_komi is None or komi in (None, only_komi), f"komi {komi} in a run of {only_komi}"
    stones, mover = ex.position_of(first)
    for number, example in enumerate(game):
        assert example["move_number"] == number and example["outcome"] == first["outcome"]
        assert ex.position_of(example) == (stones, mover), "the planes do not follow the moves"
        assert abs(sum(struct.unpack(f"<{size * size + 1}f", example["pi"])) - 1) < 0.01
        stones, mover = ex.play(stones, example["c"], mover, size), -mover
        assert stones, "an illegal move"
    if first["input_features"] == b"tactics_komi":
        assert ex.komi_shown(first) == (komi or 0), "the planes show another komi"
    if first["ending"] in (b"passes", b"move_limit"):
        assert first["score"] == sum(ex.area(stones, size)) - komi, "the score is not the board's"
    if "score" in first:
        assert sign(first["score"]) == first["outcome"]
    if "ownership" in first:
        lead = sum(struct.unpack(f"{size * size}b", first["ownership"])) - komi
        assert sign(lead) == first["outcome"], "the owners contradict the outcome"
        assert first.get("score", lead) == lead, "the owners contradict the score"
    return tuple(example["c"] for example in game)


class Books:
    def __init__(self, run, only_komi):
        self.run, self.only_komi = run, only_komi
        self.versions = {}  # Of each file that has been read.
        self.files = {}  # The ids of each file's games.
        self.games = {}  # By id: the file, whether it is held out, and the examples.
        self.example_of = {}  # By payload.
        self.chunks = {}  # The examples of each chunk that has ever been there.
        self.gathered = set()
        self.learnable = set()  # The chunks that were there when a trainer last ran.
        self.sides = {}  # By family.
        self.played = set()
        self.imports = {}  # By moves: the komi and the outcome of each game that must arrive.
        self.arrived = Counter()

    def on_disk(self, part):
        return sorted((self.run / "data" / part).glob("**/[!.]*.tfrecord.zz"))

    def examples_on_disk(self, part):
        if part == "training_chunks":
            return sum(len(self.chunks[chunk]) for chunk in self.on_disk(part))
        return sum(len(self.games[id][2]) for file in self.on_disk(part) for id in self.files[file])

    def for_training(self):
        games = self.games.items()
        return {(id, n) for id, (_, held, game) in games if not held for n in range(len(game))}

    def is_new(self, file):
        version = (file.stat().st_ino, file.stat().st_mtime_ns)
        return self.versions.get(file) != version and not self.versions.update({file: version})

    def look(self):
        """Enters what is new, and checks it."""
        for part in ("selfplay", "holdout"):
            for file in filter(self.is_new, self.on_disk(part)):
                self.enter_games(file, part == "holdout")
        self.check_forks()
        if list(self.run.glob("data/training_chunks-*")) and "aside" not in self.versions:
            self.versions["aside"], self.chunks, self.gathered = True, {}, set()
        for chunk in filter(self.is_new, self.on_disk("training_chunks")):
            self.enter_chunk(chunk)
        for chunk in self.chunks:
            assert chunk.exists() or chunk in self.learnable, f"no trainer had {chunk.name}"
        for moves in self.imports:
            assert self.arrived[moves] == 1, f"an import is there {self.arrived[moves]} times"

    def enter_games(self, file, held_out):
        games = {}
        for payload in ex.payloads(file):
            example = ex.parse(payload)
            games.setdefault(example["game"], []).append(example)
            self.example_of[payload] = (example["game"], example["move_number"])
        self.files[file] = list(games)
        for id, game in games.items():
            moves = check_labels(game, self.only_komi)
            # New planes replace a file of imports.
            is_known = id in self.games
            assert not is_known or self.games[id][0] == file, f"{file.name} repeats a game"
            self.games[id] = (file, held_out, game)
            if not is_known:
                self.enter_game(game[0], moves, held_out)

    def enter_game(self, first, moves, held_out):
        assert first["holdout"] == held_out
        family = first["family"]
        if first["worker"] == b"import":
            assert self.imports.get(moves) == (first.get("komi"), first["outcome"]), (
                "a wrong import"
            )
            self.arrived[moves] += 1
            family = min(ex.image(moves, symmetry, ex.size_of(first)) for symmetry in range(8))
        elif len(moves) >= 12 and "parent" not in first:
            assert moves not in self.played, "a game was played twice"
            self.played.add(moves)
        assert self.sides.setdefault(family, held_out) == held_out, "a family is on both sides"

    def check_forks(self):
        for _, held_out, (first, *_) in self.games.values():
            # A kill may have cost the parent.
            if first.get("parent") not in self.games:
                continue
            _, parent_held_out, parent = self.games[first["parent"]]
            at = first.get("moves_before", 0) - parent[0].get("moves_before", 0)
            assert ex.position_of(parent[at]) == ex.position_of(first), "a fork starts elsewhere"
            assert held_out == parent_held_out, "a fork is parted from its parent"

    def enter_chunk(self, chunk):
        assert chunk not in self.chunks, f"{chunk.name} has changed"
        self.chunks[chunk] = [self.example_of.get(payload) for payload in ex.payloads(chunk)]
        for example in self.chunks[chunk]:
            assert example and not self.games[example[0]][1], f"{chunk.name} has a stranger"
            assert example not in self.gathered, f"{chunk.name} repeats an example"
            self.gathered.add(example)
