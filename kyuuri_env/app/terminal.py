"""A match in turns, for a person at a terminal. It needs no display."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from kyuuri_env.core import typed
from kyuuri_env.core.contract import view_text
from kyuuri_env.core.contract.chance import as_seed, next_seed
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Event, View
from kyuuri_env.match import factory, stream
from kyuuri_env.match.base import Match, Player
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.turns import remark_on
from kyuuri_env.match.types import ActionMove
from kyuuri_env.render.words import Words, remark_line, rules_of

_SEAT = 0
_QUIT, _RULES = "quit", "rules"


def check_playable(game: Game) -> None:
    if format_of(game).REAL_TIME:
        raise InputError(f"{game.id} is played in real time, and needs the window")


def meant_by(answer: str, game: Game, legal: Sequence[int]) -> list[int]:
    """The legal actions that fit: by a whole name, by a letter of the menu, or by some words."""
    if (named := game.action_number(answer)) is not None:
        return [named] if named in legal else []
    words = game.words_of(answer)
    if len(words) == 1 and words[0] in (menu := _menu(game, legal)):
        return [menu[words[0]]]
    return [each for each in legal if words and {*words} <= {*game.words_of(game.actions[each])}]


def _menu(game: Game, legal: Sequence[int]) -> dict[str, int]:
    """A letter for each move, unless a letter could be part of a name, as the A of an ace is."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = {word for name in game.actions for word in game.words_of(name)}
    return {} if words & {*letters} else dict(zip(letters, legal, strict=False))


class TerminalMatch:
    def __init__(self, ask: Callable[[str], str], show: Callable[[str], object]) -> None:
        self._ask, self._show = ask, show
        self._events: Sequence[Event] = ()

    def play(
        self,
        game: Game,
        options: Options,
        opponents: Sequence[Policy],
        seed: int | None,
        length: int = 1,
    ) -> Iterator[Replay]:
        """Each game as it ends, until the person leaves."""
        seed, seated = as_seed(seed), dict(enumerate(opponents, _SEAT + 1))
        rng, names = np.random.default_rng(seed), ["", *map(name_of, opponents)]
        players = {seat: factory.new_player(game, each, rng) for seat, each in seated.items()}
        others = "".join(f", player_{seat} is {names[seat]}" for seat in seated)
        self._show(f"You are player_{_SEAT}{others}.")
        self._show(f"Type a move, or enough of its words. {_RULES} and {_QUIT} work too.\n")
        for number in range(1, length + 1):
            if length > 1:
                self._show(f"\nGame {number} of {length}")
            match, seed = factory.new_match(game, options, seed), int(next_seed(seed))
            if not self._play(match, players):
                return
            if remark := remark_on(_SEAT, players):
                line = remark_line(game.id, remark, Words("en"))
                self._show(f"player_{remark['seat']} ({names[remark['seat']]}) says: {line}")
            yield Replay.of(match, names, players, "local", _SEAT)

    def _play(self, match: Match, players: Mapping[int, Player]) -> bool:
        """Whether the person stayed to the end."""
        game, self._events = match.game, ()
        runner = MatchRunner(match, players, lambda seat, _: self._narrate(game, match.view(seat)))
        runner.follow(_SEAT)
        while True:
            runner.advance(0)
            if match.over:
                break
            if _SEAT in match.waiting_for:
                if (action := self._choose(game, match.view(_SEAT))) is None:
                    return False
                runner.play(_SEAT, ActionMove(type="action", action=action), 0)
        last = match.view(_SEAT)
        self._show(f"\n{game.text_of(last)}" + ("\nYou win!" if _SEAT in last["winners"] else ""))
        return True

    def _narrate(self, game: Game, view: View) -> None:
        for event in stream.new_events(self._events, view["events"]):
            self._show(view_text.told(game, event))
        self._events = view["events"]

    def _choose(self, game: Game, view: View) -> int | None:
        legal = view["legal_actions"]
        if len(legal) == 1:
            self._show(f"Your only move: {game.actions[legal[0]]}")
            return legal[0]
        letters = {action: f"({letter}) " for letter, action in _menu(game, legal).items()}
        moves = ", ".join(f"{letters.get(each, '')}{game.actions[each]}" for each in legal)
        self._show(f"\n{view_text.position(game, view)}\nYour moves: {moves}")
        while True:
            answer = typed.folded(self._ask("> "))
            found = meant_by(answer, game, legal)
            if len(found) == 1:
                return found[0]
            if typed.word(answer) == _QUIT:
                return None
            if typed.word(answer) in (_RULES, "help"):
                self._show(rules_of(game, Words("en")))
            elif found:
                self._show(f"That fits {' and '.join(game.actions[each] for each in found)}.")
            else:
                self._show(f"That is no legal move. Your moves: {moves}")
