"""Who plays a game, and the one loop that plays it out."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy, may_skip_forced, name_of
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.seated import SeatedPolicies
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, OptionValues, Seeds

Player = TypeVar("Player")

_ORDER_STREAM = 2**35  # Above all others that follow from a seed.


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
        shuffled: bool = False,
        series: int = 1,
        on_illegal: str = "raise",
    ) -> "Playout":
        """A series for each seed and rotation. In rotation r, the first policy sits in seat r.

        The others follow it in their order, or if they are `shuffled` in one that the seed draws.
        """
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
        orders = self._orders(seeds, shuffled)
        places = (np.arange(len(first)) - (np.arange(count) % rotations)[:, None]) % len(first)
        who = first[np.take_along_axis(orders.repeat(rotations, axis=0), places, axis=1)]
        return Playout(batch, policies, who, rng, series)

    def _orders(self, seeds: Seeds, shuffled: bool) -> Ints:
        """For each seed, the policies' indices in the order of play."""
        orders = np.tile(np.arange(len(self.policies)), (len(seeds), 1))
        if shuffled and len({id(each) for each in self.policies[1:]}) > 1:
            # By their names, so that it makes no difference in which order they were given.
            others = sorted(orders[0, 1:], key=lambda index: name_of(self.policies[index]))
            streams = _ORDER_STREAM + np.arange(len(others), dtype=np.uint64)
            keys = draw(seeds[:, None], streams)  # type: ignore[arg-type]
            orders[:, 1:] = np.array(others)[np.argsort(keys, axis=1)]
        return orders


class Turn(NamedTuple):
    """The games that are still going on, and the moves that are about to be played in them."""

    rows: Ints
    step: Step
    actions: Ints


class Playout:
    """Policies that play a series in every row of a batch. `who[row, seat]` is an index into them.

    No game is cut short, since taking the first ones to finish would favour short games.
    """

    def __init__(
        self,
        batch: Batch,
        policies: Sequence[Policy],
        who: Ints,
        rng: np.random.Generator,
        series: int = 1,
    ) -> None:
        self.batch, self.policies, self.who, self._rng = batch, policies, who, rng
        batch.keep_tallies(policies, who)
        self.seated = SeatedPolicies(batch, policies, series)
        rows, seats = who.shape
        self.shares: Floats = np.zeros((rows, series, seats), np.float32)
        self.truncated: Bools = np.zeros((rows, series), bool)
        # The total and the count behind each of the game's figures, over a row's episodes.
        self.figures: Doubles = np.zeros((rows, seats, len(batch.game.figures), 2))
        self.ended = self.forfeits = 0

    def turns(
        self, *, endless: bool = False, unasked: Bools | None = None
    ) -> Generator[Turn, None, None]:
        """Plays each row's series to its end, or with `endless` one series after another.

        The caller fills in the actions of the policies that are `unasked`. A turn's arrays are
        overwritten by the next.
        """
        batch, seated = self.batch, self.seated
        rows, step = np.arange(batch.num_envs), batch.reset()
        try:
            while len(rows):
                to_act = self.who[rows, step.seat]
                asked = to_act if unasked is None else np.where(unasked[to_act], NOBODY, to_act)
                actions = seated.choose(asked, rows, step, self._rng, forfeits=batch.forfeits)
                yield Turn(rows, step, actions)
                if batch.forfeits:
                    is_legal = step.action_mask[np.arange(len(rows)), actions]
                    self.forfeits += int((is_legal == 0).sum())
                step = batch.step(actions, step, rows)
                if step.done.any():
                    self._note_ends(rows[step.done], step)
                if len(over := seated.after_step(rows, step.done, self.who)) and not endless:
                    going_on = ~np.isin(rows, over, assume_unique=True, kind="table")
                    rows, step = rows[going_on], step.rows(going_on)
        finally:
            seated.end_series(rows)

    def _note_ends(self, ended: Ints, step: Step) -> None:
        episodes = ended, self.seated.played[ended]
        self.shares[episodes] = step.shares[step.done]
        self.truncated[episodes] = step.truncated[step.done]
        self.figures[ended] += self.batch.final_figures(ended)
        self.ended += len(ended)
