"""Turns the mouse into a hand: a press is a touch, and a flick draws it out into a sweep."""

import math
from collections.abc import Callable

from kyuuri_env.games.karuta.geometry import CARD_WIDTH, HALF_WIDTH
from kyuuri_env.match.karuta.types import HandMoveType

Millimetres = tuple[int, int]

_SHAKE_MM, _FLICK_MM, _FLICK_MM_PER_MS = 6, 22, 0.2
# A stroke ends when the button is let go, the pointer has rested, or it has lasted too long.
_REST_MS, _LONGEST_MS, _LONGEST_FOLLOW_THROUGH_MS = 70, 300, 400
_KEYED_MM_PER_MS = 2
_CLEAR_OF_THE_FIELD_MM = HALF_WIDTH + CARD_WIDTH + 1
_LINGERED_MS, _HAND_EVERY_MS = 100, 50


class Gesture:
    """Points are in millimetres, and times count from the start of the upper verse."""

    def __init__(self, move: Callable[[HandMoveType, float, Millimetres], None]) -> None:
        self._move = move
        self._pressed: tuple[float, Millimetres] | None = None
        self._last: tuple[float, Millimetres] | None = None  # once the pointer has set off
        self._shown_at = -math.inf

    def press(self, ms: float, at: Millimetres) -> None:
        self._pressed, self._last = (ms, at), None
        self._move("touch", ms, at)

    def point(self, ms: float, at: Millimetres) -> None:
        if ms >= max(self._shown_at + _HAND_EVERY_MS, 0):
            self._shown_at = ms
            self._move("hand", ms, at)
        if self._pressed is None or (
            self._last is None and math.dist(at, self._pressed[1]) < _SHAKE_MM
        ):
            return
        if self._last is None and ms - self._pressed[0] > _LINGERED_MS:
            # The stroke begins now, or a hand that lay in wait would seem to have struck earlier.
            self.press(ms - 1, self._pressed[1])
        self._last = ms, at

    def flick(self, ms: float, start: Millimetres, end: Millimetres) -> None:
        """A whole stroke at once, for the keyboard."""
        self.press(ms, start)
        self.release(ms + math.dist(start, end) / _KEYED_MM_PER_MS, end)

    def advance(self, ms: float) -> None:
        if (
            self._pressed
            and self._last
            and (ms > self._last[0] + _REST_MS or ms > self._pressed[0] + _LONGEST_MS)
        ):
            self.release(*self._last)

    def release(self, ms: float, at: Millimetres) -> None:
        if self._pressed is None:
            return
        if self._last is None or at != self._last[1]:
            self.point(ms, at)
        (began, start), (ms, at), self._pressed = self._pressed, self._last or (ms, at), None
        length, across = math.dist(start, at), at[0] - start[0]
        if length < _FLICK_MM:
            return
        speed = length / max(ms - began, 1)
        if speed >= _FLICK_MM_PER_MS and abs(across) > abs(at[1] - start[1]):
            # An arm does not stop where a mouse does: it carries on over the side of the field.
            edge = round(math.copysign(_CLEAR_OF_THE_FIELD_MM, across))
            further = max((edge - at[0]) * math.copysign(1, across), 0)
            ms += min(further / speed, _LONGEST_FOLLOW_THROUGH_MS)
            at = (edge if further else at[0], at[1])
        self._move("sweep", max(ms, began + 1), at)
