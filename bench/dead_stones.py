#!/usr/bin/env python3
"""Asks kifumill and KataGo for the dead stones of finished games, and compares the winners.

GNU Go plays the games, since it passes as people do, with dead stones on the board.
"""

import argparse
import random
import shutil
from pathlib import Path

import katago
from gtp import COLUMNS, Engine
from program import KIFUMILL

KOMI = 7.5

Stones = dict[tuple[int, int], str]


def place_of(vertex: str) -> tuple[int, int]:
    return COLUMNS.index(vertex[0].upper()), int(vertex[1:]) - 1


def area_lead(stones: Stones, size: int) -> float:
    lead = -KOMI
    unseen = {(x, y) for x in range(size) for y in range(size)} - stones.keys()
    while unseen:
        region, borders = [unseen.pop()], set()
        for x, y in region:
            for near in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if near in stones:
                    borders.add(stones[near])
                elif near in unseen:
                    unseen.remove(near)
                    region.append(near)
        lead += len(region) * (("black" in borders) - ("white" in borders))
    return lead + sum(1 if color == "black" else -1 for color in stones.values())


def start_gnugo() -> Engine:
    return Engine(
        shutil.which("gnugo") or "/usr/games/gnugo",
        *("--mode", "gtp", "--level", 0, "--chinese-rules", "--never-resign", "--seed", 1),
    )


def play_game(gnugo: Engine, size: int, seed: int, file: Path) -> Stones:
    for line in (f"boardsize {size}", "clear_board", f"komi {KOMI}"):
        gnugo.ask(line)
    inner = [f"{COLUMNS[x]}{y + 1}" for x in range(1, size - 1) for y in range(1, size - 1)]
    moves = random.Random(seed).sample(inner, 4)
    for number, move in enumerate(moves):
        gnugo.ask(f"play {'bw'[number % 2]} {move}")
    while moves[-2:] != ["PASS", "PASS"]:
        moves += gnugo.ask(f"genmove {'bw'[len(moves) % 2]}")
    nodes = []
    for number, move in enumerate(moves):
        x, y = (None, 0) if move == "PASS" else place_of(move)
        point = "" if x is None else chr(ord("a") + x) + chr(ord("a") + size - 1 - y)
        nodes.append(f";{'BW'[number % 2]}[{point}]")
    file.write_text(f"(;GM[1]FF[4]SZ[{size}]KM[{KOMI}]RU[Chinese]{''.join(nodes)})")
    colors = ("black", "white")
    return {place_of(v): color for color in colors for v in gnugo.ask(f"list_stones {color}")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--board_size", type=int, default=9)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--output_dir", type=Path, default=Path("build/dead-stones"))
    flags = parser.parse_args()
    size = flags.board_size
    flags.output_dir.mkdir(parents=True, exist_ok=True)
    gnugo = start_gnugo()
    ours = Engine(KIFUMILL, "gtp", f"--model={flags.model}", "--threads=1")
    theirs = katago.start(size)
    same_winner = same_stones = with_dead = decided_by_dead = 0
    for seed in range(flags.games):
        file = flags.output_dir / f"{seed}.sgf"
        stones = play_game(gnugo, size, seed, file)
        verdicts = []
        for judge in (ours, theirs):
            judge.ask(f"loadsgf {file}")
            dead = {place_of(vertex) for vertex in judge.ask("final_status_list dead")}
            living = {place: color for place, color in stones.items() if place not in dead}
            verdicts.append((dead, area_lead(living, size)))
        (our_dead, our_lead), (their_dead, their_lead) = verdicts
        same_winner += (our_lead > 0) == (their_lead > 0)
        same_stones += our_dead == their_dead
        with_dead += bool(their_dead)
        decided_by_dead += (area_lead(stones, size) > 0) != (their_lead > 0)
        if our_dead != their_dead:
            print(f"{file}: Black leads by {our_lead}, and for KataGo by {their_lead}", flush=True)
    print(f"Of {flags.games} games, {with_dead} have dead stones, which decide {decided_by_dead}.")
    print(f"The same winner in {same_winner}, and the same stones in {same_stones}.")


if __name__ == "__main__":
    main()
