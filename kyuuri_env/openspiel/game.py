"""Our games and their histories, as OpenSpiel's games and states."""

from collections.abc import Callable

import pyspiel

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.errors import InputError, RuleError, short_repr, whole
from kyuuri_env.core.tree.history import History
from kyuuri_env.core.types import OptionValues
from kyuuri_env.openspiel.description import (
    ROUNDING,
    default_parameters,
    info_of,
    parse_parameters,
    type_of,
)
from kyuuri_env.openspiel.observer import Observer, observer_of


def register_with_openspiel(game: Game) -> None:
    for name in (game.full_id, game.name) if game.is_newest else (game.full_id,):
        # Even without an extensive form, it must take its name from the game that it replaces.
        if game.extensive_form or f"python_{name}" in pyspiel.registered_names():
            # A class, since OpenSpiel crashes at exit if it holds the last reference to a function.
            pyspiel.register_game(type_of(game, name), type("Game", (SpielGame,), {"ours": game}))


def load_spiel_game(game: Game, parameters: OptionValues) -> "SpielGame":
    known = {name: parameters[name] for name in default_parameters(game) if name in parameters}
    loaded: SpielGame = pyspiel.load_game(f"python_{game.full_id}", known)
    return loaded


def checked_game(game: object) -> "SpielGame":
    if not isinstance(game, SpielGame):
        raise InputError(
            f'give one of our games, as pyspiel.load_game("python_kyuuri") does, not'
            f" {short_repr(game)}"
        )
    return game


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    ours: Game

    def __init__(self, parameters: OptionValues | None = None) -> None:
        game = self.ours
        options, parameters = parse_parameters(game, parameters or {})
        root = History.root(game, options)
        super().__init__(type_of(game, game.id, root), info_of(game, options), parameters)
        self.root = root

    def __reduce__(self) -> tuple[object, ...]:
        return load_spiel_game, (self.ours, self.get_parameters())

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def state_after(self, steps: list[int]) -> "SpielState":
        state = SpielState(self)
        for step in steps:
            state.apply_action(step)
        return state

    def make_py_observer(
        self, kind: pyspiel.IIGObservationType | None = None, parameters: object = None
    ) -> Observer | None:
        return observer_of(self.root, kind, parameters)


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.node = game.root

    def current_player(self) -> int:
        if self.node.next_card:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.is_terminal() else self.node.to_act

    def is_terminal(self) -> bool:
        return self.node.to_act == NOBODY

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.node.next_card.outcomes) if self.node.next_card else []

    def returns(self) -> list[float]:
        if not self.is_terminal():
            return [0.0] * self.node.options.num_players
        returns = self.node.returns()
        if len(returns) > 1:  # OpenSpiel wants them to sum to zero in float64.
            if abs(returns.sum()) > ROUNDING * max(abs(returns).max(), 1):
                raise RuleError(
                    f"{self.node.game.id} pays {returns.tolist()}, which is not zero-sum;"
                    " check_game finds the cause"
                )
            returns[returns.argmin()] -= returns.sum()
        return list(returns.tolist())

    def resample_from_infostate(self, seat: int, sampler: Callable[[], float]) -> "SpielState":
        """A state, with a history of its own, that looks the same to that seat."""
        if self.node.next_card:
            raise InputError("a state cannot be resampled while chance is drawing")
        seat = whole("the player", seat, 0, self.node.options.num_players - 1)
        game: SpielGame = self.get_game()
        return game.state_after(self.node.imagined_steps(seat, int(sampler() * 2**53)))

    def _legal_actions(self, _seat: int) -> list[int]:
        return self.node.legal_steps

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(int(action))

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self.node.game.actions[action]
        names = self.node.next_card.names if self.node.next_card else ()
        return names[action] if action < len(names) else f"outcome {action}"

    def __str__(self) -> str:
        if self.node.next_card:
            return f"chance draws, after {self.history()}"
        seats = range(self.node.options.num_players)
        return "\n".join(map(self.node.information_state, seats))
