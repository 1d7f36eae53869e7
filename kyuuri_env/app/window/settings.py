"""The person's settings. A stored value that is not allowed here reads as the default."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kyuuri_env.app.online.protocol import PORT
from kyuuri_env.games.karuta.field import MOST_CARDS
from kyuuri_env.games.karuta.geometry import SIDE
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.render.words import LANGUAGES

# How long animations take.
SPEEDS = {"slow": 1.3, "mid": 1.0, "fast": 0.5}


class Setting(NamedTuple):
    default: Any
    # The choices that are offered, or else a test of the value.
    allowed: Sequence[Any] | Callable[[Any], bool]


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_layout(value: Any) -> bool:
    return isinstance(value, dict) and all(
        re.fullmatch("[0-9]{1,3}", poem) and int(poem) in POEMS and place in range(SIDE)
        for poem, place in value.items()
    )


SETTINGS = {
    "language": Setting("auto", ("auto", *LANGUAGES)),
    "speed": Setting("mid", tuple(SPEEDS)),
    "volume": Setting(80, range(0, 101, 20)),
    "audio_delay_ms": Setting(0, range(0, 401, 10)),
    "captions": Setting(True, (True, False)),
    "kyuuri_checkpoints": Setting([], _is_texts),
    "black_janken_checkpoints": Setting([], _is_texts),
    "karuta_checkpoints": Setting([], _is_texts),
    "cards_per_side": Setting(8, range(1, MOST_CARDS + 1)),
    "dead_cards": Setting("usual", ("none", "half", "usual", "all")),
    "memorize_seconds": Setting(30, (0, 15, 30, 60, 120, 180, 300, 600, 900)),
    "beginner": Setting(False, (False, True)),
    "reader": Setting("sakura", _is_text),
    "cadence": Setting("full", ("full", "short")),
    # For each poem, its place in the person's own territory.
    "layout": Setting({}, _is_layout),
    "server": Setting(f"ws://127.0.0.1:{PORT}", _is_text),
    "name": Setting("", _is_text),
}


class Settings:
    def __init__(self, stored: dict[str, Any], save: Callable[[str, Any], object]) -> None:
        self._save, self._values = save, {}
        for name, (default, allowed) in SETTINGS.items():
            value = stored.get(name, default)
            fits = allowed(value) if callable(allowed) else value in allowed
            self._values[name] = value if fits and type(value) is type(default) else default

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._save(name, value)

    def choices(self, name: str) -> Sequence[Any]:
        allowed = SETTINGS[name].allowed
        return [self[name]] if callable(allowed) else allowed
