"""What is said of a game: the translation in words.toml, or else what its registration gives."""

import inspect
import re

from kyuuri_env.core.game import Game
from kyuuri_env.core.ids import short_id, split_id, stored_id
from kyuuri_env.core.registry import get_game, known_games
from kyuuri_env.render.words import Words

_LONGEST_BLURB = 110


def title_of(game: Game, say: Words) -> str:
    return say.get(f"game.{game.name}") or game.title or _spelled_out(game.name)


def versioned_title(game_id: str, say: Words) -> str:
    """Tells a game's versions apart. The game need not be registered."""
    name, version = split_id(game_id)
    full_id = stored_id(game_id)
    title = title_of(get_game(full_id), say) if full_id in known_games() else _spelled_out(name)
    return title if short_id(full_id) == name else f"{title} v{version}"


def rules_of(game: Game, say: Words) -> str:
    return say.get(f"rules.{game.name}") or _reflowed(game.about) or say("plain.no_rules")


def blurb_of(game: Game, say: Words) -> str:
    """A line or two for the home screen."""
    counts = game.options.offered_players()
    players = f"{counts[0]}–{counts[-1]}" if len(counts) > 1 else counts[0]
    opening = _reflowed(game.about).partition("\n")[0]
    end = opening.find(". ") + 1 or len(opening)
    sentence = opening[:end] if end <= _LONGEST_BLURB else f"{opening[:_LONGEST_BLURB]}…"
    return say.get(f"blurb.{game.name}") or sentence or say("plain.players", count=players)


def _spelled_out(name: str) -> str:
    return name.replace("_", " ").title()


def _reflowed(about: str) -> str:
    """Joins the lines of each paragraph, as Markdown does. The items of a list stay apart."""
    return re.sub(r"(?<=\S) *\n(?! *(?:[-*] |[0-9]+\. |\n)) *", " ", inspect.cleandoc(about))
