"""A match of Karuta in real time: laying out, memorizing, each poem, and the pauses between."""

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import IllegalAction, whole
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import POEM_COUNT
from kyuuri_env.match.base import NEVER, Match
from kyuuri_env.match.karuta.board import KarutaBoard
from kyuuri_env.match.karuta.reading import Reading
from kyuuri_env.match.karuta.types import LiveView
from kyuuri_env.match.karuta.verse import Verse
from kyuuri_env.match.types import Unchecked

LAYOUT, MEMORIZE, READING, BETWEEN, OVER = "layout", "memorize", "reading", "between", "over"

# The verdict, and a card that has just moved, stay in sight this long before the next round.
VERDICT_MS, LOOK_MS = 1800, 1200
MOST_PLACINGS = 2000

_HAND_MOVES = {"hand": Verse.move_hand, "touch": Verse.touch, "sweep": Verse.sweep}


class KarutaMatch(Match):
    MOVES = ("place", "lay_out", "send", "ready", "wait", *_HAND_MOVES)
    CAN_BE_CONTINUED = True

    def __init__(
        self,
        board: KarutaBoard,
        game: Game,
        options: KarutaOptions,
        reading: Reading,
        *,
        trusting: bool = False,
    ) -> None:
        self._board = board
        super().__init__(game, options, self._board.log)
        self._reading, self._trusting = reading.paced(options.as_dict()), trusting
        self._auto_layout, self._memorize_ms = options.auto_layout, 1000 * options.memorize_seconds
        self._stage = LAYOUT
        self._verse: Verse | None = None
        self._unready = set() if options.auto_layout else set(self.seats)
        self._waited: set[int] = set()
        self._placings = [0 for _ in self.seats]
        self._now = 0.0
        # When the upper verse starts; or when memorizing, or the pause after a poem, is over.
        self._mark = -NEVER

    @property
    def over(self) -> bool:
        return self._board.over

    @property
    def waiting_for(self) -> list[int]:
        if self._verse or self.over:
            return []
        unready = set() if self._stage == MEMORIZE else self._unready
        return sorted({*self._board.waiting_for, *unready, *self.absent})

    @property
    def wake_at(self) -> float:
        if self._verse:
            return self._mark + self._verse.wake_at
        return NEVER if self.waiting_for or self.over else self._mark

    def view(self, seat: int) -> LiveView:
        view = self._board.view(seat) | {
            "stage": OVER if self.over else self._stage,
            "unready": sorted(self._unready),
            "reader": self._reading.reader,
            "cadence": self._reading.cadence,
            "lengths": [],
            "cue": None,
        }
        if self._stage == MEMORIZE:
            view["ms"] = round(min(self._now - self._mark, 0))
        return self._verse.shown_in(view, self._now - self._mark) if self._verse else view

    def advance(self, now: float) -> None:
        self._now = now
        if self._verse and now >= self._mark + self._verse.ends_at:
            self._end_poem(self._verse)
        elif self._verse:
            # A hair more, so that rounding never leaves something just short of due.
            self.changed |= self._verse.advance(now - self._mark + 1e-6) & set(self.seats)
            return
        for seat in self.seats if self._auto_layout and not self.over else ():
            self._board.lay_out(seat)
        if self.waiting_for or self.over:
            return
        if self._stage == LAYOUT:
            self._unready = set(self.seats)
            self._enter(MEMORIZE, now + self._memorize_ms)
        if now >= self._mark:
            self._begin_poem()

    def _play(self, seat: int, move: Unchecked, now: float) -> None:
        kind, self._now = str(move["type"]), now
        if kind in _HAND_MOVES:
            index = whole("index", move.get("index"), 0, POEM_COUNT)
            # One that was on its way when the poem ended is nobody's fault.
            if self._verse and index == len(self._board.view(seat)["read"]):
                _HAND_MOVES[kind](self._verse, seat, move, now - self._mark)
                self.changed |= set() if kind == "hand" else {seat}
            return
        if kind == "wait":
            self._wait(seat)
        elif kind == "ready":
            self._get_ready(seat)
        elif self._verse:
            raise IllegalAction("cards cannot be moved while the reader is reading")
        else:
            self._move_cards(seat, move)
        self.changed.update(self.seats)
        self.advance(now)

    def _wait(self, seat: int) -> None:
        """Online only once after each poem, or a player could hold the match up for ever."""
        if self._stage in (READING, BETWEEN) and seat not in self._unready:
            if seat in self._waited and not self._trusting:
                raise IllegalAction("the reader has already waited for you after this poem")
            self._waited.add(seat)
        self._unready.add(seat)

    def _get_ready(self, seat: int) -> None:
        if self._stage == BETWEEN and seat in self._unready:
            self._mark = max(self._mark, self._now + LOOK_MS)
        self._unready.discard(seat)
        if not self._verse:
            self._board.lay_out(seat)
        if self._stage == MEMORIZE and not self._unready:
            self._mark = self._now

    def _move_cards(self, seat: int, move: Unchecked) -> None:
        was_due = seat in self._board.waiting_for
        if move["type"] == "send":
            self._board.send(seat, move.get("poem"))
            self.asked += 1
        elif move["type"] == "lay_out":
            self._board.lay_out(seat)
        elif self._board.view(seat)["sender"] is not None:
            raise IllegalAction("cards are sent before any is placed or moved")
        elif self._placings[seat] == MOST_PLACINGS:
            raise IllegalAction(f"you have moved cards {MOST_PLACINGS:,} times, which is the limit")
        else:
            self._board.place(seat, move.get("cards"))
            self._placings[seat] += 1
        if was_due and self._stage == BETWEEN:
            self._mark = max(self._mark, self._now + LOOK_MS)

    def _begin_poem(self) -> None:
        read = self._board.view(0)["read"]
        self._board.begin_poem()
        self._verse = Verse(self._board, self._reading, self.lags, self._trusting)
        self._unready, self._waited = set(), set()
        self._enter(READING, self._now + self._reading.lead_ms(read[-1] if read else 0))

    def _end_poem(self, verse: Verse) -> None:
        verse.judge()
        self._verse, last = None, verse.sounds[-1]
        # In the full cadence the reader finishes the verse, however soon the card was taken.
        spoken = self._mark + last.ms + last.length if self._reading.cadence == "full" else 0
        self._enter(BETWEEN, max(self._now + VERDICT_MS, spoken))

    def _enter(self, stage: str, mark: float) -> None:
        self._stage, self._mark = stage, mark
        self.asked += 1
        self.changed.update(self.seats)

    def _resign(self, seat: int) -> None:
        self._verse = None
        self._board.resign(seat)
