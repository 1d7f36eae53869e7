"""One poem as it is read: what has sounded, the touches, and when each seat may know of them."""

import math
from collections import deque
from typing import NamedTuple

from kyuuri_env.core.errors import IllegalAction, whole
from kyuuri_env.games.karuta import referee
from kyuuri_env.games.karuta.geometry import HOME_X, HOME_Y, SEATS, facing
from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.games.karuta.touch_limit import counted, may_touch
from kyuuri_env.games.karuta.view import Stroke, stroke_of
from kyuuri_env.match.base import NEVER
from kyuuri_env.match.karuta.board import KarutaBoard
from kyuuri_env.match.karuta.reading import SILENCE_MS, Reading
from kyuuri_env.match.karuta.types import LiveView
from kyuuri_env.match.types import Unchecked

# A mora is sent this long before it is to sound.
AHEAD_MS = 120
# How far a touch's time may lie outside what the round trip explains.
SLACK_MS = 80
# Touches still count for this long after the card is taken: a hand cannot stop at once.
FOLLOW_THROUGH_MS = 500
MOST_STROKES = 40
LONGEST_STROKE_MS, FASTEST_MM_PER_MS = 800, 12
_FARTHEST_MM = 1000


class _Delayed(NamedTuple):
    """What a seat is shown of its rival at `ms`: the place of its hand, or its numbered touch."""

    ms: float
    item: list[int] | tuple[int, Stroke]


class Verse:
    """Times here count from the start of the upper verse, and are negative before it."""

    def __init__(
        self, board: KarutaBoard, reading: Reading, lags: list[float], trusting: bool
    ) -> None:
        self._board, self._lags, self._trusting = board, lags, trusting
        self._cue, self.sounds = reading.cue(board.poem), reading.upper(board.poem)
        self._heard = 0
        # Clients set their clocks by the first message of a poem, and again by one in the silence.
        self._resync_at: float = -SILENCE_MS / 2
        self._strokes: list[list[Stroke]] = [[] for _ in range(SEATS)]
        # What each seat has been shown, and what waits to be shown to it.
        self._touches: list[dict[tuple[int, int], Stroke]] = [{} for _ in range(SEATS)]
        self._hands = [[round(HOME_X), round(facing(seat) * HOME_Y)] for seat in range(SEATS)]
        self._unshown: list[deque[_Delayed]] = [deque() for _ in range(SEATS)]
        self._last_ms = VERSE_MS

    @property
    def ends_at(self) -> float:
        """By then the last touch that counts has had time to arrive."""
        return self._last_ms + max(self._lags) + SLACK_MS

    @property
    def wake_at(self) -> float:
        unshown = (queue[0].ms for queue in self._unshown if queue)
        return min(self.ends_at, self._resync_at, self._next_mora_at, *unshown)

    @property
    def _next_mora_at(self) -> float:
        return self.sounds[self._heard].ms - AHEAD_MS if self._heard < len(self.sounds) else NEVER

    def shown_in(self, view: LiveView, ms: float) -> LiveView:
        seat, heard = view["seat"], self.sounds[: self._heard]
        return view | {
            "ms": round(ms),
            "heard": [each.mora for each in heard],
            "onsets": [each.ms for each in heard],
            "lengths": [each.length for each in heard],
            "touches": list(self._touches[seat].values()),
            "hands": list(self._hands),
            "cue": self._cue,
        }

    def advance(self, ms: float) -> set[int]:
        """Returns the seats that have something new to see or hear."""
        changed: set[int] = set()
        if ms >= self._resync_at:
            self._resync_at = NEVER
            changed.update(range(SEATS))
        while ms >= self._next_mora_at:
            self._heard += 1
            changed.update(range(SEATS))
        for seat, queue in enumerate(self._unshown):
            while queue and queue[0].ms <= ms:
                item = queue.popleft().item
                if isinstance(item, list):
                    self._hands[1 - seat] = item
                else:
                    self._touches[seat][1 - seat, item[0]] = item[1]
                changed.add(seat)
        return changed

    def move_hand(self, seat: int, move: Unchecked, arrived: float) -> None:
        point, ms = list(_point(move)), self._believed(seat, move, arrived)
        if ms >= 0:  # Hands stay behind the line until the verse starts.
            self._show_rival(seat, ms, point)

    def touch(self, seat: int, move: Unchecked, arrived: float) -> None:
        (x, y), ms = _point(move), self._believed(seat, move, arrived)
        if len(self._strokes[seat]) == MOST_STROKES:
            raise IllegalAction(f"a hand may come down at most {MOST_STROKES} times in a poem")
        if ms >= 0:
            self._keep(len(self._strokes[seat]), stroke_of((seat, ms, x, y, ms, x, y)))

    def sweep(self, seat: int, move: Unchecked, arrived: float) -> None:
        """Draws the seat's last touch out into a stroke that ends at this point and time."""
        (x, y), strokes = _point(move), self._strokes[seat]
        ms = self._believed(seat, move, arrived, ahead=LONGEST_STROKE_MS)
        if not strokes:
            return
        last = strokes[-1]
        ms = max(ms, last["ms"] + math.ceil(math.dist((x, y), _point(last)) / FASTEST_MM_PER_MS))
        if last["end_ms"] == last["ms"] < ms <= last["ms"] + LONGEST_STROKE_MS:
            stroke = last | {"end_ms": ms, "end_x": x, "end_y": y}
            # A stroke from an old touch must not date a take back further than a touch can.
            before, claim = (self._board.examine(each)[1] for each in (last, stroke))
            late = round(max(self._earliest(seat, arrived) - claim, 0)) if claim < before else 0
            self._keep(len(strokes) - 1, stroke | {"ms": last["ms"] + late, "end_ms": ms + late})

    def judge(self) -> None:
        strokes = [stroke for each in self._strokes for stroke in each]
        in_time = [each for each in strokes if each["ms"] <= self._last_ms]
        onsets = [each.ms for each in self.sounds]
        self._board.end_poem(onsets, sorted(in_time, key=lambda each: each["ms"]))

    def _believed(self, seat: int, move: Unchecked, arrived: float, ahead: float = SLACK_MS) -> int:
        """The time that a player gives, moved to the nearest one that its arrival allows."""
        ms = whole("ms", move.get("ms"), -60_000, 60_000)
        if ms >= 0 and not self._trusting:
            ms = round(min(max(ms, self._earliest(seat, arrived)), arrived + ahead))
        return min(ms, 2 * VERSE_MS)

    def _earliest(self, seat: int, arrived: float) -> float:
        return -NEVER if self._trusting else arrived - self._lags[seat] - SLACK_MS

    def _keep(self, number: int, stroke: Stroke) -> None:
        seat = stroke["seat"]
        touch, claim = self._board.examine(stroke)
        if not may_touch(len(counted(self._strokes[seat][:number]))):
            return
        self._strokes[seat][number : number + 1] = [touch]
        if claim != referee.NEVER:
            self._last_ms = min(self._last_ms, claim + FOLLOW_THROUGH_MS)
        self._touches[seat][seat, number] = touch
        self._show_rival(seat, touch["ms"], (number, touch))

    def _show_rival(self, seat: int, ms: float, item: list[int] | tuple[int, Stroke]) -> None:
        # Both see each other equally late, whoever has the slower line.
        self._unshown[1 - seat].append(_Delayed(ms + max(self._lags), item))


def _point(move: Unchecked) -> tuple[int, int]:
    x, y = (whole(key, move.get(key), -_FARTHEST_MM, _FARTHEST_MM) for key in "xy")
    return x, y
