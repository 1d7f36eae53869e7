"""Our games and their histories, as OpenSpiel's games and states."""

import dataclasses
from collections.abc import Callable

import pyspiel

from kyuuri_env.core.errors import InputError, shown, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.history import History
from kyuuri_env.core.options import Options
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import OptionValues
from kyuuri_env.openspiel.observer import Observer

_ROUNDING = 1e-4  # Rewards are summed in float32.


def register_with_openspiel(game: Game) -> None:
    if game.extensive_form and not game.simultaneous and not game.match:
        # A class, since OpenSpiel crashes at exit if it holds the last reference to a function.
        pyspiel.register_game(_type_of(game), type("Game", (SpielGame,), {"ours": game}))


def load_spiel_game(game: Game, options: OptionValues) -> "SpielGame":
    loaded: SpielGame = pyspiel.load_game(
        f"python_{game.id}", _parameters(game.options.parse(options))
    )
    return loaded


def checked_game(game: object) -> "SpielGame":
    if not isinstance(game, SpielGame):
        raise InputError(
            f'give one of our games, as pyspiel.load_game("python_kyuuri") does, not {shown(game)}'
        )
    return game


def _parameters(options: Options) -> OptionValues:
    """OpenSpiel has no place for an option that is a tuple or None."""
    values = dataclasses.asdict(options)
    return {name: each for name, each in values.items() if isinstance(each, int | float | str)}


def _type_of(game: Game) -> pyspiel.GameType:
    kinds, players = pyspiel.GameType, game.options.PLAYERS
    chance = kinds.ChanceMode
    return pyspiel.GameType(
        short_name=f"python_{game.id}",
        long_name=game.title or game.name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if game.has_chance else chance.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if players[0] > 1 else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(game.options.parse({})),
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    ours: Game

    def __init__(self, parameters: OptionValues | None = None) -> None:
        game = self.ours
        options = game.options.parse(parameters or {})
        limits = game.form.limits(options)
        most = limits.dense_reward + _ROUNDING if options.reward == "dense" else 1.0
        about = pyspiel.GameInfo(
            num_distinct_actions=len(game.actions),
            max_chance_outcomes=limits.outcomes,
            num_players=options.num_players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0 if game.options.PLAYERS[0] > 1 else None,
            max_game_length=limits.steps,
        )
        super().__init__(_type_of(game), about, dict(parameters or {}))
        self.root = History.root(game, options)

    def __reduce__(self) -> tuple[object, ...]:
        return load_spiel_game, (self.ours, self.root.options.as_dict())

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def state_after(self, steps: list[int]) -> "SpielState":
        state = SpielState(self)
        for step in steps:
            state.apply_action(step)
        return state

    def make_py_observer(
        self, kind: pyspiel.IIGObservationType | None = None, parameters: object = None
    ) -> Observer:
        return Observer(self.root, kind, parameters)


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
