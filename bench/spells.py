"""Comparing on a machine whose speed drifts: the sides take turns, and the median counts."""

import statistics
from collections.abc import Callable, Sequence


def alternate(sides: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Each side's readings. Every other round goes backwards, so that no side is always first."""
    readings: list[list[float]] = [[] for _ in sides]
    for number in range(rounds):
        for index in sorted(range(len(sides)), reverse=number % 2 == 1):
            readings[index].append(sides[index]())
    return readings


def spread(readings: Sequence[float], form: str = ".2f") -> str:
    low, middle, high = min(readings), statistics.median(readings), max(readings)
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


def ratio(above: Sequence[float], below: Sequence[float]) -> str:
    """Round by round, since neighbouring spells meet the same machine."""
    return spread([a / b for a, b in zip(above, below, strict=True)])
