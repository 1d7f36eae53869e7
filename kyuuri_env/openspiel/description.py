"""What OpenSpiel is told about one of our games: its parameters, its type and its bounds."""

import dataclasses

import pyspiel

from kyuuri_env.core.contract.game import Game, nothing_to_resample
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.tree.history import History, unseen_step
from kyuuri_env.core.types import OptionValues

ROUNDING = 1e-4  # Rewards are summed in float32.
# OpenSpiel fills in every default before we see the parameters. This one shows that it has.
_NOT_GIVEN = 0


def default_parameters(game: Game) -> OptionValues:
    """OpenSpiel has no place for an option that is a tuple or None."""
    usual, defaults = game.options.parse({}), {}
    for each in dataclasses.fields(usual):
        # As declared, since the checked value may follow from other options.
        values = each.default, getattr(usual, each.name)
        if plain := [value for value in values if isinstance(value, int | float | str)]:
            defaults[each.name] = plain[0]
    return {"players": usual.num_players, **defaults, "num_players": _NOT_GIVEN}


def parse_parameters(game: Game, parameters: OptionValues) -> tuple[Options, OptionValues]:
    """The options, and the parameters that load them again."""
    defaults = default_parameters(game)
    given = {**defaults, **parameters}
    if given["num_players"] == _NOT_GIVEN:
        del given["num_players"]
    if hasattr(game.options, "players"):  # The game has its own use for that name.
        return game.options.parse(given), given
    players = given.pop("players")
    count = given.get("num_players", players)
    if players not in (count, defaults["players"]):
        raise InputError(f"players={players} and num_players={count} disagree; give one of them")
    return game.options.parse({**given, "num_players": count}), {**given, "players": count}


def type_of(game: Game, name: str, root: History | None = None) -> pyspiel.GameType:
    """With a root, it is the type of the game with those options, and otherwise with any."""
    kinds, players = pyspiel.GameType, game.options.PLAYERS
    fewest = root.options.num_players if root else players[0]
    hides_nothing = game.rules.resample is nothing_to_resample and not game.simultaneous
    is_perfect = hides_nothing and not (root and unseen_step(root))
    chance, information = kinds.ChanceMode, kinds.Information
    return pyspiel.GameType(
        short_name=f"python_{name}",
        long_name=game.title or game.name,
        # A simultaneous move is a hidden turn for each seat, as the rules have it.
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if game.has_chance else chance.DETERMINISTIC,
        information=(
            information.PERFECT_INFORMATION if is_perfect else information.IMPERFECT_INFORMATION
        ),
        utility=kinds.Utility.ZERO_SUM if fewest > 1 else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=default_parameters(game),
    )


def info_of(game: Game, options: Options) -> pyspiel.GameInfo:
    limits, is_alone = game.form.limits(options), options.num_players == 1
    if options.reward == "dense":
        least, most = -limits.dense_reward - ROUNDING, limits.dense_reward + ROUNDING
    else:
        least, most = -1.0, 0.0 if is_alone else 1.0
    return pyspiel.GameInfo(
        num_distinct_actions=len(game.actions),
        max_chance_outcomes=limits.outcomes if game.has_chance else 0,
        num_players=options.num_players,
        min_utility=least,
        max_utility=most,
        utility_sum=None if is_alone else 0.0,
        max_game_length=limits.steps,
    )
