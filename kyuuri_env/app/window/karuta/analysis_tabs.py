"""Karuta's own tabs on the analysis screen: by kimariji and place, and poem by poem."""

import functools
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from pygame import FRect

from kyuuri_env.app.profile.analysis import as_csv
from kyuuri_env.app.profile.store import Row
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.screens.analysis import PAGER, figure
from kyuuri_env.app.window.ui.widgets import Paging
from kyuuri_env.core.files import claimed_file, write_atomically
from kyuuri_env.render.karuta.lines import kimariji_text
from kyuuri_env.render.kit import charts
from kyuuri_env.render.kit.theme import INDIGO, INK, PAPER, SHADED_PAPER, SOFT_INK, WHITE, mix
from kyuuri_env.render.words import Words

_SLOWEST = (240, 150, 110)
_POEMS_A_PAGE, _WEAKEST_MARKED = 10, 5
# Each with its edge, its alignment and its width.
_COLUMNS = {
    "poem": (60, "left", 280),
    "tries": (420, "right", 70),
    "take_ms": (550, "right", 120),
    "trend_ms": (770, "right", 190),
    "fouls": (870, "right", 90),
    "misses": (970, "right", 90),
    "confused_with": (1000, "left", 228),
}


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


def draw_poems(scene: Scene, tables: Mapping[str, list[Row]], paging: Paging) -> None:
    say, canvas, report = scene.say, scene.canvas, tables["poems"]
    for name, (x, align, width) in _COLUMNS.items():
        canvas.text(say(f"report.{name}"), (x, 166), 18, SOFT_INK, align=align, width=width)
    for index, row in enumerate(paging.shown(report, _POEMS_A_PAGE, PAGER)):
        y, is_weak = 210 + 53 * index, row["tries"] and row in report[:_WEAKEST_MARKED]
        fill = mix(WHITE, _SLOWEST, 0.45) if is_weak else WHITE
        canvas.box(FRect(44, y - 24, 1192, 48), fill, 8, SHADED_PAPER)
        for name, text in _cells(say, row, scene.settings["romaji"]).items():
            x, align, width = _COLUMNS[name]
            canvas.text(text, (x, y), 22, INK, align=align, width=width)
        charts.sparkline(canvas, FRect(580, y - 16, 100, 32), row["recent_ms"])
    canvas.text(say("report.note"), (48, PAGER.centery), 18, SOFT_INK, align="left", width=450)
    export = functools.partial(_export, scene, report)
    scene.ui.button("export", FRect(1000, PAGER.top, 232, 40), say("report.export"), export)


def _cells(say: Words, row: Row, in_letters: bool) -> dict[str, str]:
    form = 1 if in_letters else 0
    others = [kimariji_text(each, in_letters).split()[form] for each in row["confused_with"][:2]]
    return {
        "poem": kimariji_text(row["poem"], in_letters),
        "tries": f"{row['tries']}",
        "take_ms": figure(row["take_ms"], "{}"),
        "trend_ms": figure(row["trend_ms"], "{:+}"),
        "fouls": f"{row['fouls']}",
        "misses": f"{row['misses']}",
        "confused_with": say("common.comma").join(others),
    }


def _export(scene: Scene, report: list[Row]) -> None:
    app = scene.app

    def write() -> Path:
        name = f"karuta-poems-{datetime.now():%Y%m%d-%H%M%S}.csv"
        with claimed_file(app.profile.folder / name, cure="wait a second") as path:
            write_atomically(path, as_csv(report))
        return path

    app.later(write, lambda path: app.notices.append(scene.say("report.exported", path=path)))
