"""A game in words, for a person or a language model."""

from collections.abc import Mapping

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import GameOrName, game_of, get_game
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import Event, View


def action_names(game: GameOrName) -> list[str]:
    """The name of every action, by its number. An environment's `step` takes these too.

    Args:
        game: A registered name, such as `"kyuuri"`.
    """
    return list(get_game(game).actions)


def text(view: View) -> str:
    """All that a seat knows: the options, the latest events, the position and its legal moves.

    Args:
        view: From `env.view(agent)`, from a batch's `views()`, or as a policy is given it.
    """
    if not isinstance(view, Mapping):
        raise InputError(f"text takes one view, such as env.view(agent), not {short_repr(view)}")
    if missing := [key for key in View.__annotations__ if key not in view]:
        raise InputError(f"not a view: {missing[0]!r} is missing")
    game = game_of(view)
    # Rewards are the trainer's business, and no part of the game.
    options = [f"{name}={value}" for name, value in view["options"].items() if name != "reward"]
    parts = [f"You are player_{view['seat']} in {game.id} ({', '.join(options)})."]
    if view["events"]:
        parts.append("\n".join(["Latest events:", *(told(game, each) for each in view["events"])]))
    parts.append(position(game, view))
    if view["legal_actions"]:
        parts.append(f"Legal moves: {', '.join(game.actions[n] for n in view['legal_actions'])}")
    elif view["to_act"] is not None:
        parts.append("It is not your turn.")
    return "\n\n".join(parts)


def position(game: Game, view: View) -> str:
    return "\n".join([game.text_of(view), *(game.notes(view) if game.notes else ())])


def told(game: Game, event: Event) -> str:
    values: dict[str, object] = dict(event)
    if event["type"] == "forfeit":
        return f"player_{values['seat']} forfeits"
    if game.narrate:
        return game.narrate(event)
    details = [f"{key}={value}" for key, value in values.items() if key not in ("number", "type")]
    return f"{event['type']}: {', '.join(details)}" if details else event["type"]
