#!/usr/bin/env python3
"""Plays seeded random games under each rule set, and compares legal moves and scores with KataGo's.

At first the players fill eyes and pass at random, which makes positions repeat. Later they do
neither, so the games end without dead stones. Half of them have a handicap.
"""

import argparse
import random
import sys

import katago
from gtp import Engine, vertex
from program import KIFUMILL

RULES = [
    *("koPOSITIONALscoreAREAtaxNONEsui0", "chinese", "chinese-ogs", "japanese", "aga"),
    *("aga-button", "new-zealand", "tromp-taylor", "stone-scoring", "ancient-territory"),
]
SIZE = 5
PASS = SIZE * SIZE
WILD_MOVES = 60


def legal_for_katago(engine: Engine) -> set[str]:
    reply = engine.ask("kata-raw-nn 0")
    policy = reply[reply.index("policy") + 1 :][:PASS]
    return {vertex(point, SIZE) for point, share in enumerate(policy) if share != "NAN"}


def legal_for_us(engine: Engine, color: str) -> set[str]:
    reply = engine.ask(f"lz-genmove_analyze {color} minmoves {PASS + 1}")
    engine.ask("undo")
    return {reply[i + 1] for i, word in enumerate(reply) if word == "move"} - {"pass"}


def eyes_of(engine: Engine, color: str) -> set[str]:
    """The points that `color` surrounds, unless they are false eyes."""
    cells = [word for word in engine.ask("showboard") if word in (".", "X", "O")][-PASS:]
    own, other = ("X", "O") if color == "b" else ("O", "X")

    def around(point: int, steps: list[tuple[int, int]]) -> list[str]:
        places = [(point // SIZE + down, point % SIZE + right) for down, right in steps]
        return [cells[y * SIZE + x] for y, x in places if 0 <= y < SIZE and 0 <= x < SIZE]

    eyes = set()
    for point in range(PASS):
        corners = around(point, [(-1, -1), (-1, 1), (1, -1), (1, 1)])
        is_true = corners.count(other) < (2 if len(corners) == 4 else 1)
        if is_true and set(around(point, [(-1, 0), (1, 0), (0, -1), (0, 1)])) == {own}:
            eyes.add(vertex(point, SIZE))
    return eyes


def score_by(engine: Engine) -> float:
    return float(engine.ask("final_score")[0].replace("B", "").replace("W+", "-"))


def play(ours: Engine, theirs: Engine, rules: str, seed: int) -> tuple[int, int, bool | None]:
    """The positions, those whose legal moves differ, and whether the scores agree, if it ends."""
    dice = random.Random(seed)
    setup = [f"boardsize {SIZE}", "clear_board", f"kata-set-rules {rules}", "komi 0.5"]
    handicap = ["set_free_handicap B2 D4"] if seed % 2 else []
    ours.tell(*setup, *handicap)
    theirs.tell(*setup, *handicap)
    # So that KataGo counts the finished game, and does not estimate it.
    theirs.ask("kata-set-rule friendlyPassOk false")
    # The clean-up of territory scoring takes further passes, and the button's pass does not count.
    needed = 6 if rules in ("japanese", "ancient-territory") else 2
    button = "button" in rules
    differing = passes = 0
    for turn in range(WILD_MOVES + 6 * PASS):
        color = "bw"[(turn + len(handicap)) % 2]
        moves = []
        if passes < 2:
            legal = legal_for_katago(theirs)
            differing += legal != legal_for_us(ours, color)
            moves = sorted(legal if turn < WILD_MOVES else legal - eyes_of(ours, color))
            if 2 < turn < WILD_MOVES and passes == 0:
                moves.append("pass")
        move = dice.choice(moves) if moves else "pass"
        ours.ask(f"play {color} {move}")
        theirs.ask(f"play {color} {move}")
        passes = passes + 1 if move == "pass" and not button else 0
        button = button and move != "pass"
        if passes == needed:
            if ours.ask("final_status_list dead"):
                break
            return turn + 1, differing, score_by(ours) == score_by(theirs)
    return turn + 1, differing, None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40)
    flags = parser.parse_args()
    ours = Engine(
        *(KIFUMILL, "gtp", "--model=built-in", "--threads=1"),
        *("--num_readouts=1", "--resign_threshold=1"),
    )
    theirs = katago.start(SIZE, "preventCleanupPhase=false")
    faults = 0
    for rules in RULES:
        games = [play(ours, theirs, rules, seed) for seed in range(flags.games)]
        positions, differing = (sum(game[i] or 0 for game in games) for i in (0, 1))
        counted = [agrees for _, _, agrees in games if agrees is not None]
        wrong = [seed for seed, game in enumerate(games) if game[2] is False]
        faults += differing + len(wrong)
        print(
            f"{rules}: legal moves differ in {differing} of {positions} positions, "
            f"and scores in {len(wrong)} of {len(counted)} games {wrong or ''}",
            flush=True,
        )
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
