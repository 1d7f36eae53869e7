"""All that the window and the page say, in English and Japanese. The texts are in words.toml."""

import functools
import inspect
import locale
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import Principle
from kyuuri_env.core.contract.registry import get_game, known_games
from kyuuri_env.core.contract.versions import asked_id, split_id, stored_id
from kyuuri_env.match.types import Remark

LANGUAGES = ("en", "ja")


@functools.cache
def catalogue() -> dict[str, list[str]]:
    """Each text in every language, by `section.name`."""
    sections = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return {
        f"{section}.{name}": texts
        for section, entries in sections.items()
        for name, texts in entries.items()
    }


def locale_language() -> str:
    names = (os.environ.get(each) for each in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "ja" if name.lower().startswith("ja") else "en"


class Words:
    def __init__(self, language: str | None = None) -> None:
        self.language = language or locale_language()

    def __call__(self, key: str, /, **values: object) -> str:
        return catalogue()[key][LANGUAGES.index(self.language)].format(**values)

    def get(self, key: str) -> str:
        """Empty if there is no such text."""
        return self(key) if key in catalogue() else ""


_LONGEST_BLURB = 110


def title_of(game: Game, say: Words) -> str:
    return say.get(f"game.{game.name}") or game.title or _spelled_out(game.name)


def versioned_title(game_id: str, say: Words) -> str:
    """Tells earlier versions from the one that is played. The game need not be registered."""
    name, version = split_id(game_id)
    full_id = stored_id(game_id)
    title = title_of(get_game(full_id), say) if full_id in known_games() else _spelled_out(name)
    return title if asked_id(name) == full_id else f"{title} v{version}"


def rules_of(game: Game, say: Words) -> str:
    return say.get(f"rules.{game.name}") or _reflowed(game.about) or say("plain.no_rules")


def remark_line(game_id: str, remark: Remark, say: Words) -> str:
    """A game without words of its own gets the habit's name."""
    own = f"{split_id(game_id)[0]}_noticed.{remark['habit']}"
    return say(own if own in catalogue() else "plain.noticed", **remark)


def principle_line(game: Game, principle: Principle, say: Words) -> str:
    return say.get(f"{game.name}_principle.{principle.name}") or principle.meaning


def character_of(name: str, game: Game, say: Words) -> str:
    """How one of our opponents plays that game. Empty for any other."""
    return say.get(f"{game.name}_character.{name}") or say.get(f"character.{name}")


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


SCRIPTED = "scripted:"
_ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")


def kind_of(name: str) -> str | None:
    """None for a name that no other policy shares."""
    if name.removeprefix(SCRIPTED) not in _ANIMALS:
        return None
    return "heuristic" if name.startswith(SCRIPTED) else "network"


def kinds_note(names: Iterable[str], say: Words) -> str:
    """A line for a terminal, where names are printed as they are typed. Empty if none needs it."""
    kinds = {name: kind for name in names if (kind := kind_of(name))}
    return " ".join(say(f"kind.is_{kinds[name]}", name=name) for name in sorted(kinds))
