"""One poem for a learner: its card, and a panel with its kimariji and its verses."""

from pygame import FRect

from kyuuri_env.app.window.app import Scene
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.render.karuta_lines import kimariji_text
from kyuuri_env.render.theme import INDIGO, PAPER, RED, SOFT_INK


def draw_poem(scene: Scene, rect: FRect, number: int) -> None:
    """`rect` is 300 high."""
    poem, in_letters = POEMS[number], scene.settings["romaji"]
    lines = [
        (58, kimariji_text(number, False), 58, RED),
        (266, f"{number}　{poem.poet}", 20, SOFT_INK),
    ]
    if in_letters:
        lines[0] = (58, kimariji_text(number, True), 46, RED)
        lines += [(158, romaji(poem.upper_reading), 20, SOFT_INK)]
        lines += [(224, romaji(poem.lower_reading), 20, SOFT_INK)]
    lines += [(130, poem.upper, 22, INDIGO), (196, poem.lower, 22, INDIGO)]
    scene.canvas.box(rect, PAPER, 18, SOFT_INK, 1.5)
    for y, text, size, colour in lines:
        at, serif = (rect.centerx, rect.top + y), not text.isascii()
        scene.canvas.text(text, at, size, colour, serif=serif, width=rect.width - 24)


def draw_card_reading(scene: Scene, rect: FRect, number: int) -> None:
    """For one who cannot read the card yet."""
    if scene.settings["romaji"]:
        scene.canvas.box(rect, PAPER, 14, SOFT_INK, 1.5)
        text = "\n".join(
            [scene.say("drill.card_says"), *romaji(POEMS[number].lower_reading).split()]
        )
        scene.canvas.paragraph(text, rect.inflate(-24, -20), 26, INDIGO, align="center")
