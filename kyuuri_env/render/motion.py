"""Where things are, in a row or on their way."""

from kyuuri_env.render.theme import Point


def eased(progress: float, start: float = 0, end: float = 1) -> float:
    """From 0 to 1 between these two points of an animation, slowing down."""
    return 1 - (1 - min(max((progress - start) / (end - start), 0), 1)) ** 3


def between(one: Point, other: Point, part: float) -> Point:
    return one[0] + (other[0] - one[0]) * part, one[1] + (other[1] - one[1]) * part


def spread(count: int, middle: float, pitch: float, room: float) -> list[float]:
    """The centres of `count` things in a row, closer together if they would not fit in `room`."""
    pitch = min(pitch, room / max(count, 1))
    return [middle + (index - (count - 1) / 2) * pitch for index in range(count)]
