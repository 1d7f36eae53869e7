"""Karuta's own tabs on the analysis screen: by kimariji and place, and card by card."""

from collections.abc import Mapping

from pygame import FRect

from kyuuri_env.app.profile.analysis import Row
from kyuuri_env.app.window.analysis import PAGER, figure
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.paging import Paging
from kyuuri_env.render import charts
from kyuuri_env.render.theme import INDIGO, INK, PAPER, SHADED_PAPER, SOFT_INK, WHITE, mix

_SLOWEST = (240, 150, 110)
_CARDS_A_PAGE = 36


def draw_where(scene: Scene, tables: Mapping[str, list[Row]], paging: Paging) -> None:
    say, lengths = scene.say, tables["by_kimariji"]
    labels = [say("analysis.length", count=each["length"]) for each in lengths]
    for top, name, form in ((150, "take_ms", "{:.0f}"), (462, "foul_rate", "{:.0%}")):
        values = [each[name] for each in lengths]
        charts.bar_chart(
            scene.canvas, FRect(48, top, 560, 306), say(f"analysis.{name}"), values, labels, form
        )
    scene.canvas.text(say("analysis.by_place"), (656, 170), 20, INDIGO, align="left", width=576)
    zones = tables["by_place"]
    times = [zone["take_ms"] for zone in zones if zone["take_ms"] is not None] or [0]
    for index, zone in enumerate(zones):
        top = 228 + 82 * (index // 3) + 44 * (zone["territory"] == "own")
        rect, ms = FRect(656 + 194 * (index % 3), top, 188, 76), zone["take_ms"]
        slowness = 0 if ms is None else (ms - min(times)) / max(max(times) - min(times), 1)
        fill = PAPER if ms is None else mix(WHITE, _SLOWEST, slowness)
        scene.canvas.box(rect, fill, 8, SHADED_PAPER)
        scene.canvas.text(figure(ms, "{} ms"), (rect.centerx, top + 26), 22)
        taken = say("analysis.taken", takes=zone["takes"], read=zone["read"])
        scene.canvas.text(taken, (rect.centerx, top + 55), 16, SOFT_INK, width=176)
    for y, territory in ((208, "far"), (498, "own")):
        scene.canvas.text(say(f"analysis.{territory}"), (944, y), 18, SOFT_INK)


def draw_cards(scene: Scene, tables: Mapping[str, list[Row]], paging: Paging) -> None:
    say, canvas = scene.say, scene.canvas
    cards = paging.shown(tables["cards"], _CARDS_A_PAGE, PAGER)
    for index, card in enumerate(cards):
        left, y = 48 + 400 * (index // 12), 212 + 43 * (index % 12)
        cells = [
            card["kimariji"],
            figure(card["take_ms"], "{}"),
            f"{card['takes']}/{card['read']}",
            f"{card['fouls']}",
        ]
        rows = [(y, cells, 20, INK)]
        if index % 12 == 0:
            rows.append((170, [say(f"analysis.column_{n}") for n in range(4)], 16, SOFT_INK))
        if index % 2 == 0:
            canvas.box(FRect(left, y - 20, 384, 40), SHADED_PAPER, 8)
        canvas.text(f"{card['poem']}", (left + 38, y), 16, SOFT_INK, align="right")
        for row_y, texts, size, colour in rows:
            canvas.text(texts[0], (left + 50, row_y), size, colour, align="left", width=126)
            for text, right in zip(texts[1:], (240, 316, 376), strict=True):
                canvas.text(text, (left + right, row_y), size, colour, align="right", width=56)
