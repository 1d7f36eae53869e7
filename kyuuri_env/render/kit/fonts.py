"""The two fonts that come with the package, and how text is broken into lines."""

import functools
import re
import unicodedata
from pathlib import Path

import pygame

_FOLDER = Path(__file__).with_name("fonts")
# A word, or one Japanese character, with the marks that may not begin or end a line.
_UNBREAKABLE = re.compile(
    r"[「（]*(?:[!-~\u00a1-\u2027]{1,40}|.)[、。」）ー・！？ゃゅょっャュョッ]* *"
)


@functools.lru_cache(maxsize=128)
def font(pixels: int, serif: bool = False) -> pygame.font.Font:
    pygame.font.init()
    if not font.cache_info().currsize:
        # A program that draws with pygame itself may quit it, which ends every font.
        pygame.register_quit(font.cache_clear)
    return pygame.font.Font(_FOLDER / ("serif.otf" if serif else "sans.otf"), max(pixels, 1))


def printable(text: str, keeping: str = "") -> str:
    kept = f"\u3000{keeping}"
    return "".join(each if each.isprintable() or each in kept else " " for each in text)


def pitch(character: str) -> float:
    """The width of its cell in a terminal, as a part of the font's size."""
    return 1.2 if unicodedata.east_asian_width(character) in "WF" else 0.6


def shortened(text: str, face: pygame.font.Font, width: float) -> str:
    if face.size(text)[0] <= width:
        return text
    text = text[: int(width)]
    while text and face.size(f"{text}…")[0] > width:
        text = text[: len(text) * 19 // 20]
    return f"{text}…"


def wrapped(text: str, face: pygame.font.Font, width: float) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _UNBREAKABLE.findall(printable(paragraph)):
            if line and face.size(line + piece.rstrip())[0] > width:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line)
    return lines
