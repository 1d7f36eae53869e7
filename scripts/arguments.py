"""Arguments that several commands share."""

import contextlib
import json
import os
import pkgutil
import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from kyuuri_env import Policy
    from kyuuri_env.core.game import Game

_OBJECT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")

game_options = click.option(
    "--option",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="An option of the game, such as follow=previous. May be repeated.",
)
table_size = click.option("--players", type=int, help="Seats at the table.")
luck_adjusted = click.option(
    "--luck-adjusted", is_flag=True, help="Let a critic take luck out, for narrower intervals."
)
report_folder = click.option("--report", type=Path, metavar="DIR", help="Write DIR/report.html.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")


def split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def parse_options(pairs: tuple[str, ...], players: int | list[int] | None = None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE", param_hint="--option")
        parts = [value] if "{" in value else split(value.strip().strip("[]()"))
        items = [_parse_item(part) for part in parts]
        name = key.strip().lower().replace("-", "_")
        if name in options:
            warnings.warn(f"the option {name} is repeated, and only the last counts", stacklevel=1)
        options[name] = items if items[1:] else items[0]
    if players is not None and options.setdefault("num_players", players) != players:
        raise click.UsageError("--players and --option num_players disagree")
    return options


def lineup_of(game: "Game", names: str, options: dict[str, Any], people: int = 0) -> list[str]:
    """A name for each seat that no person takes. A single one fills them all."""
    lineup = split(names)
    named = {"num_players": len(lineup) + people} if lineup[1:] else {}
    seats = game.options.parse({**named, **options}).num_players
    if len(lineup) == 1:
        lineup *= seats - people
    if "num_players" in options and seats != len(lineup) + people:
        raise click.UsageError(f"{seats} players need {seats - people} policies")
    game.options.parse({**options, "num_players": len(lineup) + people})
    return lineup


def _parse_item(text: str) -> object:
    text = text.strip("'\"").lower()
    with contextlib.suppress(ValueError, RecursionError):
        return None if text == "none" else json.loads(text)
    return text


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Whole numbers with commas between them, where 3-5 stands for 3,4,5."""

    name = "N[,N...]"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[int]:
        numbers: list[int] = []
        for item in split(value):
            if span := re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", item):
                numbers += range(int(span[1]), int(span[2]) + 1)
            else:
                numbers.append(click.INT(item, param, ctx))
        return numbers


class Names(click.ParamType):  # type: ignore[type-arg]
    name = "P[,P...]"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[str]:
        return split(value)


def load_policy(name: str, game: str) -> "Policy":
    """As `kyuuri_agents.load`, and also `package.module:object`, which runs the user's own code."""
    import kyuuri_agents
    from kyuuri_agents.loading import with_suffix
    from kyuuri_agents.policy_files import find_path
    from kyuuri_env.core.errors import InputError
    from kyuuri_env.core.registry import get_game

    if wrapped := with_suffix(name, get_game(game), lambda plain, _: load_policy(plain, game)):
        return wrapped
    if name.lower().endswith(".py") and not os.path.isdir(name):  # noqa: PTH112
        module = Path(name).stem
        raise InputError(f"name a policy in {name} as {module}:OBJECT, from that file's folder")
    reserved = name.startswith(("scripted:", "search:"))
    if reserved or not _OBJECT_NAME.fullmatch(name) or find_path(name):
        return kyuuri_agents.load(name, game)
    if "" not in sys.path:
        sys.path.append("")
    try:
        found = pkgutil.resolve_name(name)
        if isinstance(found, type) or (callable(found) and not hasattr(found, "act")):
            found = found()
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"cannot load the policy {name}: {error}") from error
    if not hasattr(found, "act"):
        raise InputError(f"{name} is no policy: it needs act(observation, action_mask, rng)")
    if not hasattr(found, "name"):
        with contextlib.suppress(AttributeError):
            found.name = name
    return kyuuri_agents.load(found, game)
