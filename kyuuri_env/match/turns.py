"""A match of a game that is played in turns, a policy in one of its seats, and its playback."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Self, cast

import numpy as np

from kyuuri_env.core.contract.chance import MAX_SEED, as_seed
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import Notice
from kyuuri_env.core.contract.policy import Policy, follows_every_move
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import IllegalAction, InputError, one_of, whole
from kyuuri_env.core.seats.seated import SeatedPolicy
from kyuuri_env.core.types import Event, Floats, Mask, ResetOptions, View
from kyuuri_env.match.base import NEVER, Match, Player
from kyuuri_env.match.stream import new_events
from kyuuri_env.match.types import (
    ActionLine,
    ActionMove,
    LogLine,
    Remark,
    SeedLine,
    TurnView,
    Unchecked,
)


class TurnMatch(Match):
    MOVES, CAN_BE_CONTINUED = ("action",), True

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int | None = None,
        fixed: ResetOptions | None = None,
    ) -> None:
        super().__init__(game, options, [])
        self._episode, seed = Episode(game, options), as_seed(seed)
        self._episode.reset(seed, fixed)
        self._events: Sequence[Event] = ()  # of the latest view
        if game.dealt is None:
            line = SeedLine(type="deal", seed=seed)
            if fixed:
                line["reset_options"] = fixed
            self.log.append(line)
        self._log_deal()

    @classmethod
    def resumed(
        cls, game: Game, options: Options, log: Sequence[Unchecked], step: int | None = None
    ) -> Self:
        """An earlier match as it stood after `step` moves, or all. Later deals are new ones."""
        match = cls(game, options)
        earlier = positions(game, options, log, as_seed(None))
        *_, (match._episode, lines, _) = itertools.islice(
            earlier, step if step is None else step + 1
        )
        match.log = cast(list[LogLine], list(log[:lines]))
        return match

    @property
    def over(self) -> bool:
        return self._episode.to_act == NOBODY

    @property
    def waiting_for(self) -> list[int]:
        return [] if self.over else [self._episode.to_act]

    def view(self, seat: int) -> TurnView:
        view = _view(self._episode, seat, self._events)
        self._events = tuple(view["events"])
        return view

    def program_view(self, seat: int) -> TurnView:
        """With the observation, which would otherwise take rebuilding the game from the view."""
        return cast(TurnView, {**self.view(seat), "observation": self._episode.observe(seat)})

    def _play(self, seat: int, move: Unchecked, now: float) -> None:
        if seat != self._episode.to_act:
            raise IllegalAction("it is not your turn")
        action = self._episode.checked(move.get("action"), seat, self._episode.mask(seat))
        self._episode.step(action)
        self.log.append(ActionLine(type="action", seat=seat, action=action))
        self._log_deal()
        self.asked += 1
        self.changed.update(self.seats)

    def _resign(self, seat: int) -> None:
        if not self._episode.record.playing[seat]:
            raise IllegalAction("you are already out, and the others play on")
        self._episode.forfeit(seat)

    def _log_deal(self) -> None:
        if deal := _fresh_deal(self._episode):
            self.log.append(cast(LogLine, {"type": "deal", **deal}))


def _fresh_deal(episode: Episode) -> ResetOptions | None:
    dealt = episode.game.dealt
    return dealt(episode.record) if dealt and episode.to_act != NOBODY else None


def _view(episode: Episode, seat: int, earlier: Sequence[Event] = ()) -> TurnView:
    view = cast(TurnView, episode.view(seat, earlier=earlier))
    if episode.game.restore is None:
        view["observation"] = episode.observe(seat).tolist()
    return view


def perceived(game: Game, view: View) -> tuple[Floats, Mask]:
    """The observation and mask of a seat, as batches of one, from its view alone."""
    if "observation" in view:
        mask = np.zeros((1, len(game.actions)), np.int8)
        mask[0, view["legal_actions"]] = 1
        return np.array([cast(TurnView, view)["observation"]], np.float32), mask
    episode = Episode.from_view(game, view, seed=0)
    return episode.observe(view["seat"])[None], episode.mask(view["seat"])[None]


def _for_policy(view: View) -> View:
    """As an environment would give it."""
    return cast(View, {key: each for key, each in view.items() if key != "observation"})


class TurnPlayer:
    def __init__(self, game: Game, policy: Policy, rng: np.random.Generator) -> None:
        self._game, self._policy = game, SeatedPolicy(policy, game, rng)
        self.needs_every_view = follows_every_move(policy)
        self._asked: View | None = None
        self._previous: View | None = None  # of the episode that is going on

    @property
    def wake_at(self) -> float:
        return -NEVER if self._asked else NEVER

    def see(self, view: View, now: float) -> None:
        self._policy.see(_for_policy(view))
        previous, tallies = self._previous, self._policy.tallies
        if tallies and previous and (events := new_events(previous["events"], view["events"])):
            tallies.follow(perceived(self._game, previous)[0][0], events)
        self._previous = None if view["to_act"] is None else view
        self._asked = view if view["legal_actions"] else None
        if view["to_act"] is None:
            self._policy.end_episode()

    def rejoin(self) -> None:
        self._asked = self._previous = None

    def notice(self, seat: int) -> Notice | None:
        """The habit that its policy has found in that seat's play, if it adapts."""
        return self._policy.tallies.notice(seat) if self._policy.tallies else None

    def chances(self, view: View) -> list[float]:
        """Of each action, in place of a move. It must have seen that view."""
        seen = *perceived(self._game, view), _for_policy(view)
        return list(self._policy.probabilities(*seen).tolist())

    def moves(self, now: float) -> list[ActionMove]:
        view, self._asked = self._asked, None
        if view is None:
            return []
        action = self._policy.action(*perceived(self._game, view), _for_policy(view))
        return [{"type": "action", "action": action}]


def remark_on(seat: int, players: Mapping[int, Player]) -> Remark | None:
    """By the first of the programs at its table that has found a habit in that seat's play."""
    for speaker, player in players.items():
        if isinstance(player, TurnPlayer) and (found := player.notice(seat)):
            return Remark(
                seat=speaker, habit=found.habit, times=found.times, occasions=found.occasions
            )
    return None


def play_back(
    game: Game, options: Options, log: Sequence[Unchecked], seat: int
) -> Iterator[tuple[TurnView, int | None]]:
    """Each of `seat`'s views in turn, with the action that it chose there."""
    for episode, _, action in positions(game, options, log, 0):
        yield _view(episode, seat), action if episode.to_act == seat else None


def positions(
    game: Game, options: Options, log: Sequence[Unchecked], seed: int
) -> Iterator[tuple[Episode, int, int | None]]:
    """The game before each move and at the end, the lines that led there, and the next action."""
    episode, dealt, first = Episode(game, options), False, 0
    if game.dealt:
        episode.reset(seed)
    else:
        fixed = cast(ResetOptions | None, log[0].get("reset_options"))  # `reset` checks them.
        episode.reset(whole("seed", log[0]["seed"], 0, MAX_SEED), fixed)
        first = 1
    for number, line in enumerate(log[first:], first):
        fresh = _fresh_deal(episode)
        if line["type"] == "deal" and fresh and not dealt:
            episode.fix({key: line[key] for key in fresh})
            dealt = True
            continue
        if (fresh and not dealt) or episode.to_act == NOBODY:
            raise InputError("a deal is missing, or a move comes after the end")
        mover, dealt = whole("seat", line["seat"], 0, options.num_players - 1), False
        if one_of("a move's type", line["type"], ("action", "resign")) == "resign":
            yield episode, number, None
            episode.forfeit(mover)
        elif mover == episode.to_act:
            action = episode.checked(line["action"], mover, episode.mask(mover))
            yield episode, number, action
            episode.step(action)
        else:
            raise InputError(f"seat {mover} moves out of turn")
    yield episode, len(log), None
