"""What every match offers to those who run it. All times are milliseconds on the caller's clock."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from typing_extensions import TypeVar

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.errors import IllegalAction, InputError, one_of, short_repr
from kyuuri_env.core.types import View
from kyuuri_env.match.types import LogLine, Move, ResignLine, Unchecked

NEVER = math.inf

_SeenView = TypeVar("_SeenView", bound=View, contravariant=True, default=Any)


class Match(ABC):
    """The authority on one match. It tells each seat only its view."""

    MOVES: tuple[str, ...]
    # Whether its format's `continued` can take it up again from its log.
    CAN_BE_CONTINUED = False

    def __init__(self, game: Game, options: Options, log: list[LogLine]) -> None:
        self.game, self.options, self.log = game, options, log
        self.seats = range(options.num_players)
        # The seats whose view has changed. Whoever passes the views on empties it.
        self.changed = set(self.seats)
        # Counts the decisions that players were asked for, so that an idle one can be timed.
        self.asked = 0
        # Set by whoever runs the match: each seat's round trip, and who has lost the connection.
        self.lags = [0.0 for _ in self.seats]
        self.absent: set[int] = set()

    def play(self, seat: int, move: object, now: float) -> None:
        """Raises InputError, and changes nothing, if `seat` may not make this move now."""
        if not isinstance(move, dict):
            raise InputError(f"a move is an object with a type, not {short_repr(move)}")
        kind = one_of("a move's type", move.get("type"), ("resign", *self.MOVES))
        if self.over:
            raise IllegalAction("the match is over")
        if kind == "resign":
            self._resign(seat)
            self.log.append(ResignLine(type="resign", seat=seat))
            self.changed.update(self.seats)
        else:
            self._play(seat, move, now)

    def advance(self, now: float) -> None:  # noqa: B027
        """Lets time pass."""

    @property
    def wake_at(self) -> float:
        """When `advance` has something to do next."""
        return NEVER

    @property
    @abstractmethod
    def over(self) -> bool: ...

    @property
    @abstractmethod
    def waiting_for(self) -> list[int]:
        """The seats without whose move the match cannot go on."""

    @abstractmethod
    def view(self, seat: int) -> View: ...

    def program_view(self, seat: int) -> View:
        """For a player in this process. It tells no more than `view`."""
        return self.view(seat)

    @abstractmethod
    def _play(self, seat: int, move: Unchecked, now: float) -> None: ...

    @abstractmethod
    def _resign(self, seat: int) -> None: ...


class Player(Protocol[_SeenView]):
    """A program in a seat. Like a person, it is shown views and answers with moves.

    Its type argument is the view of the matches that it can play.
    """

    @property
    def wake_at(self) -> float: ...

    def see(self, view: _SeenView, now: float) -> None: ...

    def moves(self, now: float) -> Sequence[Move]: ...

    def rejoin(self) -> None:
        """The connection was lost, and the views start again with a whole one."""


def is_shown_every_move(player: Player) -> bool:
    """One that sets `needs_every_view = False` is shown only its turns and the end."""
    return bool(getattr(player, "needs_every_view", True))
