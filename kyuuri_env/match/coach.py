"""What the coach says of a position: each move's chance to win, from that seat's view alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION, resolved
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import View

# Called with a policy and a game, it gives a `Coach`.
NEW_COACH = "kyuuri_agents.coach:analyst_of"

_Player = TypeVar("_Player")
# The other seats in the order of play, with None for an unknown player. Or None for them all.
Opponents: TypeAlias = Sequence[Policy | None] | None


@dataclass(frozen=True)
class MoveEstimate:
    """One legal move. Its figures assume that the policy then plays on in that seat.

    Attributes:
        action: Its number.
        name: Its name, such as `play Q`.
        probability: What the policy gives it without search.
        win_share: The seat's chance to win after it.
        error: One standard error of that, from the sampling of hidden cards.
        cost: How far `win_share` lies below that of the best move.
        cost_error: One standard error of that. It is smaller, as all moves meet the same cards.
        gain_chance: How likely the seat is to earn a dense reward before the search's horizon. In
            Black Janken, that is to win this turn's duel.
        loss_chance: How likely it is to lose one. In Kyuuri, that is to take this deal's penalty.
    """

    action: int
    name: str
    probability: float
    win_share: float
    error: float
    cost: float
    cost_error: float
    gain_chance: float
    loss_chance: float


@dataclass(frozen=True)
class Analysis(Rows):
    """Its rows are its moves.

    Attributes:
        moves: All the legal ones, best first.
        samples: How often the hidden cards were drawn.
        mixed: Whether the policy samples its move by `probability`, or takes the most likely.
    """

    moves: list[MoveEstimate]
    samples: int
    mixed: bool

    def __iter__(self) -> Iterator[dict[str, object]]:
        return map(asdict, self.moves)

    def __repr__(self) -> str:
        moves = (f"{each.name} {each.win_share:.3f} ±{each.error:.3f}" for each in self.moves)
        return f"<Analysis: {', '.join(moves)}>"

    def of(self, action: int) -> MoveEstimate:
        return next(each for each in self.moves if each.action == action)


class TypicalLines(NamedTuple):
    """How play may go on after each of two moves, with the same hidden cards and the same luck.

    Attributes:
        lines: For each move, its steps from the position to the search's horizon. A step holds
            every seat's view.
        ahead: The part of all draws in which the second move comes out better.
        behind: The part in which it comes out worse.
    """

    lines: list[list[list[View]]]
    ahead: float
    behind: float


class Coach(Protocol):
    """The same question always gets the same answer."""

    def analyze(self, view: View, opponents: Opponents, played: int | None = None) -> Analysis:
        """It draws more if the grade of the `played` move, or else of any, is unsure."""

    def lines(self, view: View, opponents: Opponents, played: int, better: int) -> TypicalLines: ...


def known_players(
    players: Sequence[str], programs: Collection[int], known: Collection[str]
) -> list[str | None]:
    """By seat, with None for a name that is not `known`: it must not open a file or a module."""
    # Search changes few moves, so the policy beneath it stands for it.
    plain = [re.sub(r"\+search(:[0-9]+)?$", "", name) for name in players]
    return [
        name if seat in programs and (name in known or players[seat] in known) else None
        for seat, name in enumerate(plain)
    ]


def others_of(seat: int, by_seat: Sequence[_Player]) -> list[_Player]:
    """In the order of play after that seat."""
    return [*by_seat[seat + 1 :], *by_seat[:seat]]


def can_be_searched(game: Game) -> bool:
    return game.match is None and game.restore is not None


def has_coach(game: Game) -> bool:
    """It may import the game's checkpoints, which is slow."""
    return can_be_searched(game) and CHAMPION in resolved(game.checkpoints)
