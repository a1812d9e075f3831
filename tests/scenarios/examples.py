"""Reads records and replays games, with none of the product's code."""

import struct
import zlib

BLACK, WHITE = 1, -1
BLACK_TO_MOVE_PLANE = {"agz": 16, "tactics": 8, "tactics_komi": 8}


def payloads(path):
    data, at = zlib.decompress(path.read_bytes()), 0
    while at < len(data):
        (size,) = struct.unpack_from("<Q", data, at)
        yield data[at + 12 : at + 12 + size]
        at += size + 16


def varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return number, at


def fields(message):
    """Every field of a tf.Example has a length."""
    at = 0
    while at < len(message):
        size, start = varint(message, at + 1)
        yield message[at] >> 3, message[start : start + size]
        at = start + size


def parse(payload):
    example = {}
    for _, entry in fields(next(fields(payload))[1]):
        (_, key), (_, feature) = fields(entry)
        ((kind, values),) = fields(feature)
        ((_, value),) = fields(values)
        if kind == 2:
            (value,) = struct.unpack("<f", value)
        example[key.decode()] = varint(value, 0)[0] if kind == 3 else value
    return example


def size_of(example):
    return int((len(example["pi"]) // 4) ** 0.5)


def plane(example, number):
    return example["x"][number :: len(example["x"]) // size_of(example) ** 2]


def position_of(example):
    """The stones, and whose turn it is."""
    turn = plane(example, BLACK_TO_MOVE_PLANE[example["input_features"].decode()])
    mover = BLACK if turn[0] else WHITE
    own, other = plane(example, 0), plane(example, 1)
    return [mover * (a - b) for a, b in zip(own, other, strict=True)], mover


def komi_shown(example):
    half_points = sum(plane(example, 16 + bit)[0] << bit for bit in range(11))
    return (half_points - 2048 * (half_points >= 1024)) / 2


def neighbors(point, size):
    row, column = divmod(point, size)
    steps = ((row > 0, -size), (row < size - 1, size), (column > 0, -1), (column < size - 1, 1))
    return [point + step for is_there, step in steps if is_there]


def region(stones, start, size):
    """The points connected to `start` that are like it, and what borders on them."""
    points, border, todo = {start}, set(), [start]
    while todo:
        for point in neighbors(todo.pop(), size):
            if stones[point] != stones[start]:
                border.add(stones[point])
            elif point not in points:
                points.add(point)
                todo.append(point)
    return points, border


def play(stones, move, color, size):
    """The stones after the move, or None if it is on a stone or a suicide."""
    after = list(stones)
    if move == size * size:
        return after
    if after[move]:
        return None
    after[move] = color
    for point in neighbors(move, size):
        if after[point] == -color:
            chain, border = region(after, point, size)
            for stone in chain if 0 not in border else ():
                after[stone] = 0
    return after if 0 in region(after, move, size)[1] else None


def area(stones, size):
    return [stone or sum(region(stones, at, size)[1]) for at, stone in enumerate(stones)]


def image(moves, symmetry, size):
    def turn(move):
        row, column = divmod(move, size)
        column = size - 1 - column if symmetry & 1 else column
        row = size - 1 - row if symmetry & 2 else row
        return column * size + row if symmetry & 4 else row * size + column

    return tuple(move if move == size * size else turn(move) for move in moves)
