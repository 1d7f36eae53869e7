"""OpenSpiel's policies, bots and RL agents as our policies."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyspiel

from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.errors import IllegalAction, InputError, is_list, listed, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.types import Floats, Ints, Mask, View
from kyuuri_env.openspiel.game import SpielGame, SpielState, checked_game
from kyuuri_env.openspiel.their_agents import AgentPolicy, is_agent

Histories = Sequence[tuple[View, list[int]]]


def from_openspiel(game: object, player: object, name: str | None = None) -> Policy:
    """An OpenSpiel policy, bot or RL agent as one of our policies, for `evaluate` and elsewhere.

    It is shown a state in which all that its seat cannot know has been drawn afresh. A bot must
    decide from that state alone, since it is asked about many episodes in turn. An agent
    plays as in evaluation, and does not learn.

    Args:
        game: The OpenSpiel game that it plays, such as `pyspiel.load_game("python_kyuuri")`.
        player: A policy, a bot, an agent, or a list with one for each seat.
        name: What results call it. By default, the name of its class.
    """
    loaded = checked_game(game)
    seats = loaded.num_players()
    by_seat = listed("player", player, seats, seats) if is_list(player) else [player] * seats
    name = name or type(by_seat[0]).__name__
    by_seat = [
        AgentPolicy(loaded, each, seat) if is_agent(each) else each
        for seat, each in enumerate(by_seat)
    ]
    if all(hasattr(each, "action_probabilities") for each in by_seat):
        return _FromPolicies(loaded, by_seat, name)
    if all(hasattr(each, "step") for each in by_seat):
        _check_bots(by_seat, is_list(player))
        return _FromBots(loaded, by_seat, name)
    raise InputError(
        "give an OpenSpiel policy, bot or RL agent, or a list of only bots or of no bots,"
        f" not {shown(player)}"
    )


def _check_bots(bots: list[Any], has_one_a_seat: bool) -> None:
    """OpenSpiel's C++ bots would crash the interpreter, and not raise."""
    for bot in bots:
        if isinstance(bot, pyspiel.MCTSBot | pyspiel.ISMCTSBot):
            raise InputError(
                "OpenSpiel's C++ search cannot play a Python game: take the bot from"
                " open_spiel.python.algorithms instead"
            )
        is_native = type(bot).__module__ == pyspiel.__name__
        if (is_native or hasattr(bot, "player_id")) and not has_one_a_seat:
            raise InputError("this bot may play only one seat: give a list with one for each seat")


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
        for row in np.flatnonzero(np.sum(mask, axis=1) > 1).tolist():
            yield row, self._state(*histories[row])

    def _state(self, view: View, steps: list[int]) -> SpielState:
        game, own = self.game, self._spiel_game.root.options
        played = game.options.parse({**view["options"], "reward": own.reward})
        # Different options may make the same game, as deals=0 and deals=1 do for two players.
        if played != own and len({game.templates([each]).tobytes() for each in (played, own)}) > 1:
            others = [
                f"{key}={value!r}" for key, value in vars(played).items() if value != vars(own)[key]
            ]
            raise InputError(f"{self.name} plays {self._spiel_game}, not with {', '.join(others)}")
        with contextlib.suppress(IllegalAction):
            state = self._spiel_game.state_after(steps)
            if state.node.information_state(view["seat"]) == game.form.information_state(view):
                return state
        raise InputError(
            f"{self.name} cannot play from a start that no deal gives, as reset options fixed"
        )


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
