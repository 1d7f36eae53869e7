"""OpenSpiel's policies and bots as our policies."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.errors import InputError, is_list, listed, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.types import Floats, Ints, Mask, OptionValues
from kyuuri_env.openspiel.game import SpielGame, SpielState, checked_game

Histories = Sequence[tuple[OptionValues, list[int]]]


def from_openspiel(game: object, player: object, name: str | None = None) -> Policy:
    """An OpenSpiel policy or bot as one of our policies, for `evaluate` and wherever else.

    It is shown a state in which all that its seat cannot know has been drawn afresh. A bot must
    decide from that state alone, since it is asked about many episodes in turn.

    Args:
        game: The OpenSpiel game that it plays, such as `pyspiel.load_game("python_kyuuri")`.
        player: A policy, a bot, or a list with one of either kind for each seat.
        name: What results call it. By default, the name of its class.
    """
    loaded = checked_game(game)
    seats = loaded.num_players()
    by_seat = listed("player", player, seats, seats) if is_list(player) else [player] * seats
    name = name or type(by_seat[0]).__name__
    if all(hasattr(each, "action_probabilities") for each in by_seat):
        return _FromPolicies(loaded, by_seat, name)
    if all(hasattr(each, "step") for each in by_seat):
        return _FromBots(loaded, by_seat, name)
    raise InputError(f"give an OpenSpiel policy or bot, not {shown(player)}")


class _FromBots:
    _needs_histories = True

    def __init__(self, game: SpielGame, by_seat: list[Any], name: str) -> None:
        self._spiel_game, self._by_seat, self.name = game, by_seat, name
        self.game: Game = game.ours

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        histories: Histories | None = None,
    ) -> Ints:
        actions = np.asarray(action_mask).argmax(axis=1)
        for row, state in self._choices(action_mask, histories):
            actions[row] = self._by_seat[state.current_player()].step(state)
        return np.asarray(actions)

    def _choices(self, mask: Mask, histories: Histories | None) -> Iterator[tuple[int, SpielState]]:
        if histories is None:
            raise InputError(f"{self.name} needs a whole episode: ask it through evaluate or env")
        own = self._spiel_game.root.options
        for row in np.flatnonzero(np.sum(mask, axis=1) > 1).tolist():
            options, steps = histories[row]
            if self.game.options.parse({**options, "reward": own.reward}) != own:
                raise InputError(f"{self.name} plays {self._spiel_game}, not the options {options}")
            yield row, self._spiel_game.state_after(steps)


class _FromPolicies(_FromBots):
    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        histories: Histories | None = None,
    ) -> Ints:
        return sample(self.probabilities(observation, action_mask, histories), rng)

    def probabilities(
        self, observation: Floats, action_mask: Mask, histories: Histories | None = None
    ) -> Floats:
        chances = np.array(action_mask, np.float32)
        for row, state in self._choices(action_mask, histories):
            found = self._by_seat[state.current_player()].action_probabilities(state)
            chances[row] = 0
            chances[row, list(found)] = list(found.values())
        return chances
