"""The person's settings. A stored value that is not allowed here reads as the default."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeGuard

from kyuuri_env.app.online.protocol import PORT
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import as_whole
from kyuuri_env.games.karuta.field import MOST_CARDS
from kyuuri_env.games.karuta.geometry import SIDE
from kyuuri_env.games.karuta.options import USUAL_MORA_MS
from kyuuri_env.games.karuta.poems import DECKS, POEMS
from kyuuri_env.games.karuta.timed_bodies import FASTEST_MS, SLOWEST_MS
from kyuuri_env.render.words import LANGUAGES

# How long animations take.
SPEEDS = {"slow": 1.3, "mid": 1.0, "fast": 0.5}
_MOST_SEATED = 200


class Setting(NamedTuple):
    default: object
    # The choices that are offered, or else a test of the value.
    allowed: Sequence[object] | Callable[[object], bool]


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _are_texts(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(map(_is_text, value))


def _are_leads(value: object) -> bool:
    return isinstance(value, list) and all(type(each) is float and abs(each) <= 1 for each in value)


def _is_size(value: object) -> bool:
    sides = value if isinstance(value, list) else ()
    return len(sides) == 2 and all(as_whole(each) in range(200, 20_000) for each in sides)


def _is_layout(value: object) -> bool:
    return isinstance(value, dict) and all(
        re.fullmatch("[0-9]{1,3}", poem) and int(poem) in POEMS and as_whole(place) in range(SIDE)
        for poem, place in value.items()
    )


SETTINGS = {
    "language": Setting("auto", ("auto", *LANGUAGES)),
    "speed": Setting("mid", tuple(SPEEDS)),
    "volume": Setting(80, range(0, 101, 20)),
    "audio_delay_ms": Setting(0, range(0, 401, 10)),
    "captions": Setting(True, (True, False)),
    "cards_per_side": Setting(8, range(1, MOST_CARDS + 1)),
    "dead_cards": Setting("usual", ("none", "half", "usual", "all")),
    "memorize_seconds": Setting(30, (0, 15, 30, 60, 120, 180, 300, 600, 900)),
    "beginner": Setting(False, (False, True)),
    "romaji": Setting(False, (False, True)),
    "faces": Setting("auto", ("auto", "whole", "large")),
    "deck": Setting("all", ("all", *DECKS, "weakest")),
    "mora_ms": Setting(USUAL_MORA_MS, (USUAL_MORA_MS, 250, 300, 400, 500)),
    "opponent_ms": Setting(3000, range(FASTEST_MS, SLOWEST_MS + 1)),
    "adaptive": Setting(True, (False, True)),
    # The person's leads in their last matches against that opponent.
    "leads": Setting([], _are_leads),
    "reader": Setting("sakura", _is_text),
    "reader_folders": Setting([], _are_texts),
    "cadence": Setting("full", ("full", "short")),
    # For each poem, its place in the person's own territory.
    "layout": Setting({}, _is_layout),
    # Lessons as GAME/NAME, and the games whose lessons were skipped.
    "learned": Setting([], _are_texts),
    "window_size": Setting([], _is_size),
    # The latest policies that the person has chosen. Only these names in a replay open a file.
    "seated": Setting([], _are_texts),
    "server": Setting(f"ws://127.0.0.1:{PORT}", _is_text),
    "name": Setting("", _is_text),
}


class Settings:
    def __init__(self, stored: Mapping[str, object], save: Callable[[str, object], object]) -> None:
        self._save, self._values, self._set = save, dict(stored), set(stored)
        for name, (default, allowed) in SETTINGS.items():
            value = stored.get(name, default)
            fits = allowed(value) if callable(allowed) else value in allowed
            self._values[name] = value if fits and type(value) is type(default) else default

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: object) -> None:
        self._values[name] = value
        self._set.add(name)
        self._save(name, value)

    def is_set(self, name: str) -> bool:
        return name in self._set

    def checkpoints(self, game: Game) -> list[str]:
        """Those that the person has seated in that game, the latest first."""
        names = self._values.get(f"{game.name}_checkpoints")
        return names if _are_texts(names) else []

    def set_checkpoints(self, game: Game, names: list[str]) -> None:
        self[f"{game.name}_checkpoints"] = names

    def note_seated(self, names: Sequence[str]) -> None:
        if not set(names) <= set(self["seated"]):
            self["seated"] = list(dict.fromkeys([*names, *self["seated"]]))[:_MOST_SEATED]

    def places(self, game: Game) -> list[str | None]:
        """Who sat in each of that game's places when a match was last started."""
        names = self._values.get(f"{game.name}_places")
        return [each or None for each in names] if _are_texts(names) else []

    def set_places(self, game: Game, names: Sequence[str | None]) -> None:
        self[f"{game.name}_places"] = [each or "" for each in names]

    def choices(self, name: str) -> Sequence[object]:
        allowed = SETTINGS[name].allowed
        return [self[name]] if callable(allowed) else allowed
