"""Who plays a game, and the one loop that plays it out."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy, may_skip_forced
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import SeatedPolicies
from kyuuri_env.core.types import Bools, Floats, Ints, OptionValues, Seeds

Player = TypeVar("Player")


def one_for_each_seat(
    game: Game, options: OptionValues, given: Player | list[Player], taken: int = 0
) -> list[Player]:
    """Fills the seats that are not `taken`, with policies or with their names.

    A single one fills them all. A list also sets the number of players, unless the options do.
    """
    if not isinstance(given, list):
        return [given] * (game.options.parse(options).num_players - taken)
    players = game.options.parse({"num_players": taken + len(given), **options}).num_players
    if len(given) != players - taken:
        wanted = f"{players - taken} {'opponents' if taken else 'policies'}"
        raise InputError(f"a table of {players} needs a lineup of {wanted}, not {len(given)}")
    return given


@dataclass(frozen=True)
class Lineup:
    """Policies in the order of play, and the options that they play under."""

    game: Game
    options: Options
    policies: Sequence[Policy]

    @classmethod
    def of(
        cls, game: Game, options: OptionValues, policies: Sequence[Policy], people: int = 0
    ) -> Self:
        """The first seats go to `people`, or to a learner. A policy may bring its own body."""
        seats = [*[None] * people, *policies]
        options = {"num_players": len(seats), **options}
        return cls(game, game.options.for_lineup(options, seats), policies)

    def playout(
        self,
        seeds: Seeds,
        rng: np.random.Generator,
        *,
        rotations: int = 1,
        on_illegal: str = "raise",
    ) -> "Playout":
        """A game for each seed and rotation. In rotation r, policy p sits in seat p + r."""
        policies, count = self.policies, len(seeds) * rotations
        batch = Batch(
            self.game,
            count,
            [self.options.rotated(steps) for steps in range(rotations)],
            np.repeat(seeds, rotations),
            on_illegal=on_illegal,
            skip_forced=may_skip_forced(policies),
        )
        # A policy that fills several seats is asked once for them all.
        first = np.array([[each is policy for each in policies].index(True) for policy in policies])
        places = np.arange(len(policies)) - (np.arange(count) % rotations)[:, None]
        return Playout(batch, policies, first[places % len(policies)], rng)


class Turn(NamedTuple):
    """The games that are still going on, and the moves that are about to be played in them."""

    rows: Ints
    step: Step
    actions: Ints


class Playout:
    """Policies that play every game of a batch. `who[row, seat]` is an index into them.

    No game is cut short, since taking the first ones to finish would favour short games.
    """

    def __init__(
        self, batch: Batch, policies: Sequence[Policy], who: Ints, rng: np.random.Generator
    ) -> None:
        self.batch, self.policies, self.who, self._rng = batch, policies, who, rng
        # Of the episode that ended last in each row.
        self.shares: Floats = np.zeros(who.shape, np.float32)
        self.truncated: Bools = np.zeros(len(who), bool)
        self.ended = self.forfeits = 0

    def turns(
        self, *, endless: bool = False, unasked: Bools | None = None
    ) -> Generator[Turn, None, None]:
        """Plays each game to its end, or with `endless` one episode after another.

        The caller fills in the actions of the policies that are `unasked`. A turn's arrays are
        overwritten by the next.
        """
        batch, seated = self.batch, SeatedPolicies(self.batch, self.policies)
        rows, step = np.arange(batch.num_envs), batch.reset()
        try:
            while len(rows):
                to_act = self.who[rows, step.seat]
                asked = to_act if unasked is None else np.where(unasked[to_act], NOBODY, to_act)
                actions = seated.choose(asked, rows, step, self._rng, forfeits=batch.forfeits)
                yield Turn(rows, step, actions)
                self.forfeits += int((step.action_mask[np.arange(len(rows)), actions] == 0).sum())
                step = batch.step(actions, step, rows)
                if step.done.any():
                    ended = rows[step.done]
                    seated.end_episodes(ended)
                    self.ended += len(ended)
                    self.shares[ended] = step.shares[step.done]
                    self.truncated[ended] = step.truncated[step.done]
                    if not endless:
                        rows, step = rows[~step.done], step.rows(~step.done)
        finally:
            seated.end_episodes(rows)
