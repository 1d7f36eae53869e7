"""How a game's matches are played. Unless it names a format of its own, that is in turns."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import Body, resolved
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import OptionValues, ResetOptions, View
from kyuuri_env.match import turns
from kyuuri_env.match.base import Match, Player
from kyuuri_env.match.types import Unchecked


class MatchFormat:
    """Play in turns. A game that is played otherwise gives an instance of a subclass as `match=`.

    Attributes:
        REAL_TIME: A policy plays against the clock, so it is warmed up before it takes a seat.
        WARM_UP_OPTIONS: Options for a short match that still runs all compiled code.
    """

    REAL_TIME: ClassVar[bool] = False
    WARM_UP_OPTIONS: ClassVar[OptionValues] = {}

    def new_match(
        self,
        game: Game,
        options: Options,
        seed: int | None = None,
        fixed: ResetOptions | None = None,
        *,
        trusting: bool = False,
    ) -> Match:
        """Deals a match.

        Args:
            game: The game whose format this is.
            options: Its options.
            seed: Of the deals. None draws a fresh one.
            fixed: Reset options for the first deal.
            trusting: The players are at this computer, so the times that they give are believed.
        """
        return turns.TurnMatch(game, options, seed, fixed)

    def continued(self, game: Game, options: Options, log: Sequence[Unchecked]) -> Match:
        """Takes up a local match that was left, if its class sets `CAN_BE_CONTINUED`.

        Args:
            game: The game whose format this is.
            options: Those of the match.
            log: The match's log so far, as read from a file.
        """
        return turns.TurnMatch.resumed(game, options, log)

    def new_player(
        self, game: Game, policy: Policy, rng: np.random.Generator, body: Body | None = None
    ) -> Player:
        """Seats a policy, which then plays from that seat's views alone.

        Args:
            game: The game whose format this is.
            policy: Chooses the actions.
            rng: The policy's source of randomness.
            body: The body that it plays in, if not that of the match's options.
        """
        return turns.TurnPlayer(game, policy, rng)

    def play_back(
        self, game: Game, options: Options, log: Sequence[Unchecked], seat: int
    ) -> Iterator[tuple[View, int | None]]:
        """Gives each of a seat's views, with the action that it chose there if it was asked.

        Args:
            game: The game whose format this is.
            options: Those of the match.
            log: The match's log, as read from a file. A fault in it raises InputError.
            seat: Whose views to give.
        """
        return turns.play_back(game, options, log, seat)

    def on_server(self, cadence: str, has_people: bool) -> Self:
        """The format of one match on a server.

        Args:
            cadence: The server's `--cadence`, which paces a match in real time.
            has_people: False if programs have all the seats, and need no pauses.
        """
        return self

    def ranked_options(self, game: Game, given: OptionValues) -> OptionValues:
        """The options of a ranked match. Raises InputError if they would make it unfair.

        Args:
            game: The game whose format this is.
            given: The server's `--ranked-option`s.
        """
        if game.options.parse(given).num_players != 2:
            raise InputError("a ranked match has two players")
        return given


def format_of(game: Game) -> MatchFormat:
    found = resolved(game.match) or MatchFormat()
    if not isinstance(found, MatchFormat):
        raise InputError(f"the match of {game.id} must be a MatchFormat, not {short_repr(found)}")
    return found
