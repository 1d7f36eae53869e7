"""Arguments that several commands share."""

import contextlib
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
    from kyuuri_env.core.contract.game import Game

_OBJECT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


class _TypedNumber(click.ParamType):  # type: ignore[type-arg]
    """Lets click's own types take every number that the package's reader does."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str):
            from kyuuri_env.core.typed import number

            found = number(value)
            if found is not None:
                value = f"{int(found) if found % 1 == 0 else found}"  # So 1e6 is a whole number.
        return super().convert(value, param, ctx)


class _Whole(_TypedNumber, click.types.IntParamType): ...


class _Real(_TypedNumber, click.types.FloatParamType): ...


class WholeRange(_TypedNumber, click.IntRange): ...


class RealRange(_TypedNumber, click.FloatRange): ...


class UserPath(click.Path):
    """A shell leaves `~` as it is in `--db=~/x`, and the Windows shells leave it everywhere."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not str(value).strip():
            self.fail("the name is empty", param, ctx)
        return Path(os.fsdecode(super().convert(os.path.expanduser(value), param, ctx)))  # noqa: PTH111


WHOLE, REAL = _Whole(), _Real()

game_options = click.option(
    "--option",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="An option of the game, such as follow=previous. May be repeated.",
)
table_size = click.option("--players", type=WHOLE, help="Seats at the table.")
deals_seed = click.option(
    "--seed", type=WHOLE, default=0, show_default=True, help="Seeds the deals and the policies."
)
luck_adjusted = click.option(
    "--luck-adjusted", is_flag=True, help="Let a critic take luck out, for narrower intervals."
)
series = click.option(
    "--series",
    type=WHOLE,
    default=1,
    show_default=True,
    help="Games that the same players stay for.",
)
keep_order = click.option(
    "--keep-order", is_flag=True, help="Seat a mixed table as given, and not in all its orders."
)
threads = click.option("--threads", type=WHOLE, help="They change no result. [all cores]")
public_url = click.option(
    "--public-url", metavar="URL", help="Where browsers find the page, behind a tunnel."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")


def split(text: str) -> list[str]:
    from kyuuri_agents.loading import split_names

    return split_names(text)


def parse_options(
    pairs: tuple[str, ...], players: int | list[int] | None = None, game: str | None = None
) -> dict[str, Any]:
    """Words are put in lower case, unless `game` takes them only as they were typed."""
    options, as_typed = _options(pairs, players), _options(pairs, players, keep_case=True)
    if game and as_typed != options and not _takes(game, options) and _takes(game, as_typed):
        return as_typed
    return options


def _options(
    pairs: tuple[str, ...], players: int | list[int] | None, *, keep_case: bool = False
) -> dict[str, Any]:
    from kyuuri_env.core import typed

    options: dict[str, Any] = {}
    for pair in map(typed.folded, pairs):
        key, equals, value = (pair if keep_case else pair.lower()).partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE", param_hint="--option")
        name = key.strip().replace("-", "_")
        if name in options and not keep_case:
            warnings.warn(f"the option {name} is repeated, and only the last counts", stacklevel=1)
        options[name] = typed.option_value(value)
    if players is not None and options.setdefault("num_players", players) != players:
        raise click.UsageError("--players and --option num_players disagree")
    return options


def _takes(game: str, options: dict[str, Any]) -> bool:
    from kyuuri_env.core.contract.registry import get_game

    try:
        return bool(get_game(game).options.parse_variants(options))
    except ValueError:
        return False


def seat_names(game: "Game", names: str, options: dict[str, Any], people: int = 0) -> list[str]:
    """A name for each seat that no person takes. A single one fills them all."""
    from kyuuri_env.core.seats.lineup import one_for_each_seat

    given = split(names)
    return one_for_each_seat(game, options, given if given[1:] else given[0], people)


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Whole numbers with commas between them, where 3-5 stands for 3,4,5."""

    name = "N[,N...]"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[int]:
        from kyuuri_env.core.typed import folded, items

        numbers: list[int] = []
        for item in items(folded(value)):
            if span := re.fullmatch(r"([0-9]{1,2}) ?- ?([0-9]{1,2})", item):
                numbers += range(int(span[1]), int(span[2]) + 1)
            else:
                numbers.append(WHOLE(item, param, ctx))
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
    from kyuuri_agents.loading import find_path, with_suffix
    from kyuuri_env.core.contract.registry import get_game
    from kyuuri_env.core.errors import InputError

    if wrapped := with_suffix(name, get_game(game), lambda plain, _: load_policy(plain, game)):
        return wrapped
    if name.lower().endswith(".py") and not os.path.isdir(name):  # noqa: PTH112
        module = Path(name).stem
        raise InputError(f"name a policy in {name} as {module}:OBJECT, from that file's folder")
    reserved = name.lower().startswith(("scripted:", "search:"))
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


_KEY = "kyuuri.imports"


def _import_all(context: click.Context, _: click.Parameter, modules: tuple[str, ...]) -> None:
    if not modules or context.resilient_parsing:
        return
    from kyuuri_env.core.contract.plugins import import_module
    from kyuuri_env.core.errors import InputError

    for module in modules:
        try:
            import_module(module)
        except InputError as error:
            raise click.BadParameter(str(error)) from error
        context.meta.setdefault(_KEY, []).append(module)


import_option = click.option(
    "--import",
    multiple=True,
    metavar="MODULE",
    callback=_import_all,
    expose_value=False,
    help="First import this module or .py file, for a game, model or loss. May be repeated.",
)


def imports_as_typed() -> list[str]:
    """The flags that a follow-up command needs too."""
    modules = click.get_current_context().meta.get(_KEY, [])
    return [word for each in modules for word in ("--import", each)]
