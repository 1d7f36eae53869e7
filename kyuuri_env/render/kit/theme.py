"""The colours, the page, and places on it. All is laid out in its units, then scaled."""

Colour = tuple[int, int, int] | tuple[int, int, int, int]
Point = tuple[float, float]

WIDTH, HEIGHT = 1280, 800
MIDDLE = WIDTH / 2
BAR = 56  # the height of the bar at the top

INK = (43, 36, 34)
SOFT_INK = (104, 92, 82)
PAPER = (251, 246, 233)
SHADED_PAPER = (235, 226, 204)
WHITE = (255, 255, 255)
INDIGO = (33, 48, 76)
PALE_INDIGO = (70, 92, 130)
MIST = (196, 205, 220)
RED = (196, 58, 42)
GOLD = (244, 192, 72)
GREEN = (52, 120, 66)
PALE_GREEN = (150, 200, 110)
GREY = (158, 154, 146)
STRAW = (201, 196, 146)
WOOD = (128, 78, 48)
DARK_WOOD = (84, 48, 30)
VEIL = (18, 22, 34, 170)


def mix(one: Colour, other: Colour, part: float) -> Colour:
    red, green, blue = (round(a + (b - a) * part) for a, b in zip(one[:3], other[:3], strict=True))
    return red, green, blue


def eased(progress: float, start: float = 0, end: float = 1) -> float:
    """From 0 to 1 between these two points of an animation, slowing down."""
    return 1 - (1 - min(max((progress - start) / (end - start), 0), 1)) ** 3


def between(one: Point, other: Point, part: float) -> Point:
    return one[0] + (other[0] - one[0]) * part, one[1] + (other[1] - one[1]) * part


def spread(count: int, middle: float, pitch: float, room: float) -> list[float]:
    """The centres of `count` things in a row, closer together if they would not fit in `room`."""
    pitch = min(pitch, room / max(count, 1))
    return [middle + (index - (count - 1) / 2) * pitch for index in range(count)]
