"""The results of bench/race.py, and their picture."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

WIDTH, HEIGHT = 760, 380
LEFT, RIGHT, TOP, BOTTOM = 56, 570, 50, 330
MARGIN = 24  # Between the plot's sides and the outer marks.
COLOURS = ["#1f6fb4", "#c8553d", "#2a9d6f"]


@dataclass
class Mark:
    core_minutes: int
    games: int  # Of self-play, up to that model.
    elo: int
    elo_low: int
    elo_high: int


def text(x: float, y: float, words: str, anchor: str = "middle", fill: str = "#444") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(words)}</text>'


def draw(curves: dict[str, list[Mark]], levels: dict[str, int]) -> str:
    """An SVG of Elo over time on a logarithmic axis, with a line for each other player."""
    marks = [mark for curve in curves.values() for mark in curve]
    ticks = sorted({mark.core_minutes for mark in marks})
    span = math.log(ticks[-1] / ticks[0]) or 1
    lowest = min(*levels.values(), *(mark.elo_low for mark in marks))
    highest = max(*levels.values(), *(mark.elo_high for mark in marks))

    def x_of(minutes: int) -> float:
        return LEFT + MARGIN + (RIGHT - LEFT - 2 * MARGIN) * math.log(minutes / ticks[0]) / span

    def y_of(elo: int) -> float:
        return BOTTOM - (BOTTOM - TOP) * (elo - lowest) / (highest - lowest)

    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(LEFT, 26, "Elo on 9×9, at 400 readouts", "start", "black"),
        text((LEFT + RIGHT) / 2, BOTTOM + 40, "Core-minutes from random weights"),
        *(text(x_of(minutes), BOTTOM + 20, str(minutes)) for minutes in ticks),
    ]
    for name, elo in levels.items():
        y = y_of(elo)
        parts.append(f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#ccc" stroke-dasharray="5 4"/>')
        parts += [text(LEFT - 8, y + 4, f"{elo:,}", "end"), text(RIGHT + 8, y + 4, name, "start")]

    for i, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[i % len(COLOURS)]
        line = " ".join(f"{x_of(mark.core_minutes):.0f},{y_of(mark.elo):.0f}" for mark in curve)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for mark in curve:
            x, low, high = x_of(mark.core_minutes), y_of(mark.elo_low), y_of(mark.elo_high)
            parts.append(f'<path d="M{x:.0f} {low:.0f}V{high:.0f}" stroke="{colour}"/>')
            parts.append(f'<circle cx="{x:.0f}" cy="{y_of(mark.elo):.0f}" r="4" fill="{colour}"/>')
        parts.append(text(RIGHT - 100 * (len(curves) - 1 - i), 26, f"● {name}", "end", colour))

    size = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
