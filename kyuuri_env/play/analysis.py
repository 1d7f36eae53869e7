"""The analysis screen: history and win rate for every game, and Karuta's times and fouls."""

import functools
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean

import pygame
from pygame import FRect

from kyuuri_env.games import GAMES
from kyuuri_env.play import page
from kyuuri_env.play.app import App, Scene
from kyuuri_env.play.review import Review
from kyuuri_env.play.widgets import row_of
from kyuuri_env.profile.analysis import Row, analyse
from kyuuri_env.render import charts
from kyuuri_env.render.canvas import rect_at
from kyuuri_env.render.stage import actor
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
    Point,
    mix,
)

_BODY = FRect(24, 136, 1232, 646)
_MATCHES_A_PAGE, _CARDS_A_PAGE, _MOST_PLOTTED, _RECENT = 9, 36, 100, 10


def _figure(value: float | None, form: str) -> str:
    return "–" if value is None else form.format(value)


class Analysis(Scene):
    def __init__(self, app: App, game: str | None = None) -> None:
        super().__init__(app)
        self._game, self._tab, self._page = game, "history", 0
        self._tables: dict[str, list[Row]] = {}
        app.later(lambda: analyse(app.profile), self._take)

    def _take(self, tables: dict[str, list[Row]]) -> None:
        self._tables = tables
        self._game = self._game or (
            tables["matches"][-1]["game"] if tables["matches"] else GAMES[0]
        )
        self._matches = {
            game: [m for m in tables["matches"] if m["game"] == game] for game in GAMES
        }

    def _choose(self, name: str, value: str) -> None:
        setattr(self, name, value)
        self._page = 0

    def draw(self) -> None:
        say = self.say
        page.page(self, say("analysis.title"))
        if not self._tables or self._game is None:
            return
        games = {game: say(f"game.{game}") for game in GAMES}
        self.ui.tabs(
            "game",
            FRect(24, 74, 540, 46),
            games,
            self._game,
            functools.partial(self._choose, "_game"),
        )
        names = ["history", "trend", *(["where", "cards"] if self._game == "karuta" else [])]
        tab, labels = (
            self._tab if self._tab in names else names[0],
            {each: say(f"analysis.{each}") for each in names},
        )
        rect = FRect(_BODY.right - 164 * len(names), 74, 164 * len(names), 46)
        self.ui.tabs("tab", rect, labels, tab, functools.partial(self._choose, "_tab"))
        self.ui.panel(_BODY)
        matches = self._matches[self._game]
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
            turn = (
                functools.partial(setattr, self, "_page", at + step)
                if 0 <= at + step < pages
                else None
            )
            rect = rect_at((MIDDLE + 90 * step, 750), (64, 40))
            self.ui.button(f"page {step:+}", rect, label, turn, keys=[key])
        return rows[at * size : (at + 1) * size]

    def _draw_summary(self) -> None:
        [summary] = [each for each in self._tables["summary"] if each["game"] == self._game]
        figures = {"matches": "{}", "wins": "{:.4g}", "win_rate": "{:.0%}"}
        figures |= {"take_ms": "{} ms", "foul_rate": "{:.1%}"} if self._game == "karuta" else {}
        for (name, form), rect in zip(
            figures.items(), row_of(len(figures), FRect(48, 156, 1184, 92)), strict=True
        ):
            self.canvas.box(rect, SHADED_PAPER, 12)
            self.canvas.text(
                _figure(summary[name], form), (rect.centerx, 190), 34, INDIGO, serif=True
            )
            self.canvas.text(
                self.say(f"analysis.{name}"),
                (rect.centerx, 228),
                17,
                SOFT_INK,
                width=rect.width - 12,
            )

    def _draw_history(self, matches: Sequence[Row]) -> None:
        say, canvas = self.say, self.canvas
        for index, match in enumerate(self._paged(matches, _MATCHES_A_PAGE)):
            rect, share = FRect(48, 264 + 51 * index, 1184, 45), match["share"]
            path, y = self.app.profile.replays / match["replay"], rect.centery
            hot = self.ui.spot(f"match {index}", rect, functools.partial(self._review, path))
            canvas.box(rect, mix(WHITE, GOLD, 0.25) if hot else WHITE, 8, SHADED_PAPER, 1.5)
            when = datetime.fromisoformat(match["played_at"]).astimezone()
            canvas.text(f"{when:%Y-%m-%d %H:%M}", (64, y), 18, SOFT_INK, align="left")
            outcome = "alone" if share is None else "won" if share else "lost"
            canvas.text(
                say(f"analysis.{outcome}"),
                (250, y),
                20,
                RED if share else INK,
                align="left",
                width=84,
            )
            canvas.text(
                say(f"analysis.{match['mode']}"), (344, y), 18, SOFT_INK, align="left", width=110
            )
            local = match["mode"] == "local"
            names = say("common.comma").join(
                actor(n, say).name if local else n for n in match["opponents"]
            )
            canvas.text(names, (466, y), 19, align="left", width=390 if match["read"] else 640)
            if match["read"]:
                taking = say(
                    "analysis.taking", ms=_figure(match["take_ms"], "{}"), fouls=match["fouls"]
                )
                canvas.text(taking, (1110, y), 18, align="right", width=240)
            canvas.text(f"▶ {say('common.review')}", (1218, y), 17, INDIGO, align="right", width=96)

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
        days = [f"{datetime.fromisoformat(m['played_at']).astimezone():%Y-%m-%d}" for m in matches]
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
            self.canvas.box(
                rect,
                PAPER if ms is None else mix(WHITE, (240, 150, 110), slowness),
                8,
                SHADED_PAPER,
            )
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
