"""What the coach says of a position: each move's chance to win, from that seat's view alone."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Protocol, runtime_checkable

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION, resolved
from kyuuri_env.core.rows import Rows
from kyuuri_env.core.types import View

COACH = f"{CHAMPION}+search"


@dataclass(frozen=True)
class MoveEstimate:
    """One legal move. Its figures assume that the policy then plays on in every seat.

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


@runtime_checkable
class Coach(Protocol):
    def analyze(self, view: View) -> Analysis:
        """The same view always gets the same figures."""


def can_be_searched(game: Game) -> bool:
    return game.match is None and game.restore is not None


def has_coach(game: Game) -> bool:
    """It may import the game's checkpoints, which is slow."""
    return can_be_searched(game) and CHAMPION in resolved(game.checkpoints)
