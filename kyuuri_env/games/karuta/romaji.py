"""Readings in Latin letters, by Hepburn's spelling."""

from kyuuri_env.games.karuta.hearing import SOUNDS_OF
from kyuuri_env.games.karuta.poems import split_morae


def romaji(reading: str) -> str:
    """`reading` is in hiragana, as pronounced. Its spaces stay."""
    return " ".join("".join(map(_mora, split_morae(phrase))) for phrase in reading.split())


def _mora(mora: str) -> str:
    return "n" if mora == "ん" else "".join(SOUNDS_OF[mora]).removeprefix("-")
