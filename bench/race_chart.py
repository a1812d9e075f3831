"""The results of bench/race.py, and their picture."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

WIDTH, HEIGHT = 720, 360
LEFT, RIGHT, TOP, BOTTOM = 56, 690, 56, 310
COLOURS = ["#1f6fb4", "#2a9d6f", "#c8553d"]


@dataclass
class Mark:
    minutes: int
    model: str
    games: int  # Of self-play, up to that model.
    evaluations: int
    wins: int
    played: int
    distinct: int


@dataclass
class Curve:
    cpu: str
    marks: list[Mark]


def text(x: float, y: float, words: str, anchor: str = "middle", fill: str = "#444") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(words)}</text>'


def draw(curves: dict[str, Curve]) -> str:
    """An SVG of the share of wins, over time on a logarithmic axis."""
    ticks = sorted({mark.minutes for curve in curves.values() for mark in curve.marks})
    span = math.log(ticks[-1] / ticks[0]) or 1

    def x_of(minutes: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(minutes / ticks[0]) / span

    def y_of(share: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * share

    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(LEFT, 26, "Wins against GNU Go level 10 on 9×9", "start", "black"),
        text(WIDTH / 2, BOTTOM + 40, "Minutes from random weights, on two cores"),
    ]
    for percent in range(0, 101, 25):
        y = y_of(percent / 100)
        parts.append(f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y + 5, f"{percent}%", "end"))
    parts += [text(x_of(minutes), BOTTOM + 20, str(minutes)) for minutes in ticks]

    for i, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[i % len(COLOURS)]
        points = [(x_of(mark.minutes), y_of(mark.wins / mark.played)) for mark in curve.marks]
        line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{colour}"/>' for x, y in points]
        parts.append(text(RIGHT - 90 * (len(curves) - 1 - i), 26, f"● {name}", "end", colour))

    size = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="14"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
