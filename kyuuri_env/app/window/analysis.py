"""The analysis screen: history and win rate for every game, and Karuta's times and fouls."""

import functools
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean

import pygame
from pygame import FRect

from kyuuri_env.app.profile.analysis import Row, analyse
from kyuuri_env.app.window import page
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.review import Review
from kyuuri_env.app.window.widgets import row_of
from kyuuri_env.games import GAMES
from kyuuri_env.render import charts
from kyuuri_env.render.avatars import avatar_of
from kyuuri_env.render.canvas import rect_at
from kyuuri_env.render.theme import (
    GOLD,
    INDIGO,
    INK,
    MIDDLE,
    PAPER,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    Colour,
    Point,
    mix,
)

_BODY = FRect(24, 136, 1232, 646)
_SLOWEST = (240, 150, 110)
_MATCHES_A_PAGE, _CARDS_A_PAGE, _MOST_PLOTTED, _RECENT = 9, 36, 100, 10


def _figure(value: float | None, form: str) -> str:
    return "–" if value is None else form.format(value)


def _local(match: Row) -> datetime:
    return datetime.fromisoformat(match["played_at"]).astimezone()


class Analysis(Scene):
    def __init__(self, app: App, game: str | None = None) -> None:
        super().__init__(app)
        self._game, self._tab, self._page = game, "history", 0
        self._tables: dict[str, list[Row]] = {}
        app.later(lambda: analyse(app.profile), self._take)

    def _take(self, tables: dict[str, list[Row]]) -> None:
        self._tables = tables
        last = tables["matches"][-1]["game"] if tables["matches"] else GAMES[0]
        self._game = self._game or last

    def _choose(self, name: str, value: str) -> None:
        setattr(self, name, value)
        self._page = 0

    def draw(self) -> None:
        say = self.say
        page.page(self, say("analysis.title"))
        if not self._tables or self._game is None:
            return
        games = {game: say(f"game.{game}") for game in GAMES}
        choose = functools.partial(self._choose, "_game")
        self.ui.tabs("game", FRect(24, 74, 540, 46), games, self._game, choose)
        names = ["history", "trend", *(["where", "cards"] if self._game == "karuta" else [])]
        tab = self._tab if self._tab in names else names[0]
        labels = {each: say(f"analysis.{each}") for each in names}
        rect = FRect(_BODY.right - 164 * len(names), 74, 164 * len(names), 46)
        self.ui.tabs("tab", rect, labels, tab, functools.partial(self._choose, "_tab"))
        self.ui.panel(_BODY)
        matches = [each for each in self._tables["matches"] if each["game"] == self._game]
        if not matches:
            self.canvas.text(say("analysis.nothing"), _BODY.center, 24, SOFT_INK)
        elif tab == "history":
            self._draw_summary()
            self._draw_history(matches[::-1])
        elif tab == "trend":
            self._draw_trends(matches)
        elif tab == "where":
            self._draw_where()
        else:
            self._draw_cards()

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if event.type == pygame.MOUSEWHEEL:
            self._page -= event.y

    def _paged(self, rows: Sequence[Row], size: int) -> Sequence[Row]:
        pages = -(-len(rows) // size)
        self._page = at = min(max(self._page, 0), pages - 1)
        self.canvas.text(f"{at + 1} / {pages}", (MIDDLE, 750), 20)
        for step, label, key in ((-1, "◀", pygame.K_PAGEUP), (1, "▶", pygame.K_PAGEDOWN)):
            turn = functools.partial(self.setter("_page"), at + step)
            rect, exists = rect_at((MIDDLE + 90 * step, 750), (64, 40)), 0 <= at + step < pages
            self.ui.button(f"page {step:+}", rect, label, turn if exists else None, keys=[key])
        return rows[at * size : (at + 1) * size]

    def _draw_summary(self) -> None:
        [summary] = [each for each in self._tables["summary"] if each["game"] == self._game]
        figures = {"matches": "{}", "wins": "{:.4g}", "win_rate": "{:.0%}"}
        figures |= {"take_ms": "{}", "foul_rate": "{:.1%}"} if self._game == "karuta" else {}
        canvas, tiles = self.canvas, row_of(len(figures), FRect(48, 156, 1184, 92))
        for (name, form), rect in zip(figures.items(), tiles, strict=True):
            label, x = self.say(f"analysis.{name}"), rect.centerx
            canvas.box(rect, SHADED_PAPER, 12)
            canvas.text(_figure(summary[name], form), (x, 190), 34, INDIGO, serif=True)
            canvas.text(label, (x, 228), 17, SOFT_INK, width=rect.width - 12)

    def _draw_history(self, matches: Sequence[Row]) -> None:
        for index, match in enumerate(self._paged(matches, _MATCHES_A_PAGE)):
            rect = FRect(48, 264 + 51 * index, 1184, 45)
            review = functools.partial(self._review, self.app.profile.replays / match["replay"])
            hot = self.ui.spot(f"match {index}", rect, review)
            self.canvas.box(rect, mix(WHITE, GOLD, 0.25) if hot else WHITE, 8, SHADED_PAPER, 1.5)
            for text, x, width, colour in self._cells(match):
                self.canvas.text(text, (x, rect.centery), 19, colour, align="left", width=width)

    def _cells(self, match: Row) -> Iterator[tuple[str, float, float, Colour]]:
        """Each with its left edge and its width."""
        say, share, names = self.say, match["share"], match["opponents"]
        yield f"{_local(match):%Y-%m-%d %H:%M}", 64, 176, SOFT_INK
        outcome = "alone" if share is None else "won" if share else "lost"
        yield say(f"analysis.{outcome}"), 250, 84, RED if share else INK
        yield say(f"analysis.{match['mode']}"), 344, 110, SOFT_INK
        if match["mode"] == "local":
            names = [avatar_of(name, say).name for name in names]
        yield say("common.comma").join(names), 466, 400 if match["read"] else 640, INK
        if match["read"]:
            ms = _figure(match["take_ms"], "{}")
            yield say("analysis.taking", ms=ms, fouls=match["fouls"]), 880, 230, INK
        yield f"▶ {say('common.review')}", 1122, 102, INDIGO

    def _review(self, path: Path) -> None:
        self.app.push(Review(self.app, path))

    def _draw_trends(self, matches: Sequence[Row]) -> None:
        matches = matches[-_MOST_PLOTTED - _RECENT :]
        shares = [each["share"] for each in matches]
        recent = [
            [s for s in shares[: n + 1] if s is not None][-_RECENT:] for n in range(len(shares))
        ]
        plots: list[tuple[str, list[float | None], str]]
        plots = [("recent_wins", [fmean(each) if each else None for each in recent], "{:.0%}")]
        if self._game == "karuta":
            plots.append(("take_ms", [each["take_ms"] for each in matches], "{:.0f}"))
            plots.append(("foul_rate", [each["foul_rate"] for each in matches], "{:.0%}"))
        days = [f"{_local(each):%Y-%m-%d}" for each in matches]
        height = 620 / len(plots)
        for index, (name, values, form) in enumerate(plots):
            rect = FRect(48, 150 + height * index, 1184, height)
            title = self.say(f"analysis.{name}")
            charts.line_chart(
                self.canvas, rect, title, values[-_MOST_PLOTTED:], days[-_MOST_PLOTTED:], form
            )

    def _draw_where(self) -> None:
        say, lengths = self.say, self._tables["by_kimariji"]
        labels = [say("analysis.length", count=each["length"]) for each in lengths]
        for top, name, form in ((150, "take_ms", "{:.0f}"), (462, "foul_rate", "{:.0%}")):
            values = [each[name] for each in lengths]
            charts.bar_chart(
                self.canvas, FRect(48, top, 560, 306), say(f"analysis.{name}"), values, labels, form
            )
        self.canvas.text(say("analysis.by_place"), (656, 170), 20, INDIGO, align="left", width=576)
        zones = self._tables["by_place"]
        times = [zone["take_ms"] for zone in zones if zone["take_ms"] is not None] or [0]
        for index, zone in enumerate(zones):
            top = 228 + 82 * (index // 3) + 44 * (zone["territory"] == "own")
            rect, ms = FRect(656 + 194 * (index % 3), top, 188, 76), zone["take_ms"]
            slowness = 0 if ms is None else (ms - min(times)) / max(max(times) - min(times), 1)
            fill = PAPER if ms is None else mix(WHITE, _SLOWEST, slowness)
            self.canvas.box(rect, fill, 8, SHADED_PAPER)
            self.canvas.text(_figure(ms, "{} ms"), (rect.centerx, top + 26), 22)
            taken = say("analysis.taken", takes=zone["takes"], read=zone["read"])
            self.canvas.text(taken, (rect.centerx, top + 55), 16, SOFT_INK, width=176)
        for y, territory in ((208, "far"), (498, "own")):
            self.canvas.text(say(f"analysis.{territory}"), (944, y), 18, SOFT_INK)

    def _draw_cards(self) -> None:
        say, canvas = self.say, self.canvas
        cards = self._paged(self._tables["cards"], _CARDS_A_PAGE)
        for index, card in enumerate(cards):
            left, y = 48 + 400 * (index // 12), 212 + 43 * (index % 12)
            cells = [
                card["kimariji"],
                _figure(card["take_ms"], "{}"),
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
