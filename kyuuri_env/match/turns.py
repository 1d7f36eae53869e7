"""A match of a game that is played in turns, a policy in one of its seats, and its playback."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kyuuri_env.core.asking import ask
from kyuuri_env.core.errors import IllegalAction, InputError, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import Floats, Mask, View
from kyuuri_env.match.base import NEVER, Match, Message


class TurnMatch(Match):
    MOVES = ("action",)

    def __init__(
        self, game: Game, options: Options, seed: Any = None, fixed: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(game, options, [])
        self._table = Table(game, options)
        self._table.reset(seed, fixed)
        self._log_deal()

    @property
    def over(self) -> bool:
        return self._table.to_act == NOBODY

    @property
    def waiting_for(self) -> list[int]:
        return [] if self.over else [self._table.to_act]

    def view(self, seat: int) -> View:
        return self._table.view(seat)

    def _play(self, seat: int, move: Message, now: float) -> None:
        if seat != self._table.to_act:
            raise IllegalAction("it is not your turn")
        self._table.step(move.get("action"))
        self.log.append({"type": "action", "seat": seat, "action": int(move["action"])})
        self._log_deal()
        self.asked += 1
        self.changed.update(self.seats)

    def _resign(self, seat: int) -> None:
        if not self._table.record.playing[seat]:
            raise IllegalAction("you are already out, and the others play on")
        self._table.forfeit(seat)

    def _log_deal(self) -> None:
        if not self.over and (deal := self.game.dealt and self.game.dealt(self._table.record)):
            self.log.append({"type": "deal", **deal})


def perceived(game: Game, view: View) -> tuple[Floats, Mask]:
    """The observation and mask of the seat to act, as batches of one, from its view alone."""
    table = Table.from_view(game, view, seed=0)
    return table.observe(view["seat"])[None], table.mask(view["seat"])[None]


class TurnPlayer:
    def __init__(self, game: Game, policy: Policy, rng: np.random.Generator) -> None:
        self._game, self._policy, self._rng = game, policy, rng
        self._asked: View | None = None

    @property
    def wake_at(self) -> float:
        return -NEVER if self._asked else NEVER

    def see(self, view: View, now: float) -> None:
        self._asked = view if view["legal_actions"] else None

    def moves(self, now: float) -> list[Message]:
        view, self._asked = self._asked, None
        if view is None:
            return []
        observation, mask = perceived(self._game, view)
        [action] = ask(self._policy, self._game, observation, mask, self._rng, lambda: [view])
        return [{"type": "action", "action": int(action)}]


def play_back(
    game: Game, options: Options, log: Sequence[Message], seat: int
) -> Iterator[tuple[View, int | None]]:
    """Each of `seat`'s views in turn, with the action that it chose there."""
    table, dealt = Table(game, options), False
    table.reset(0)
    for line in log:
        fresh = table.to_act != NOBODY and game.dealt(table.record)
        if line["type"] == "deal" and fresh and not dealt:
            table.fix({key: line[key] for key in fresh})
            dealt = True
            continue
        if (fresh and not dealt) or table.to_act == NOBODY:
            raise InputError("a deal is missing, or a move comes after the end")
        mover, dealt = whole("seat", line["seat"], 0, options.num_players - 1), False
        if line["type"] == "resign":
            yield table.view(seat), None
            table.forfeit(mover)
        elif mover == table.to_act:
            yield table.view(seat), line["action"] if mover == seat else None
            table.step(line["action"])
        else:
            raise InputError(f"seat {mover} moves out of turn")
    yield table.view(seat), None
