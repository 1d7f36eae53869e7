"""The analysis screen: each game's history and win rate, and the tabs that it adds."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import fmean

import pygame
from pygame import FRect

from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Row
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.presentation import Presentation, presentation_of
from kyuuri_env.app.window.scenes import review_of
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import Paging, row_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import get_game, known_games
from kyuuri_env.core.contract.versions import split_id, stored_id
from kyuuri_env.match.factory import offered_games
from kyuuri_env.render.kit import charts
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.characters import avatar_of
from kyuuri_env.render.kit.theme import (
    GOLD,
    INDIGO,
    INK,
    MIDDLE,
    RED,
    SHADED_PAPER,
    SOFT_INK,
    WHITE,
    Colour,
    Point,
    mix,
)
from kyuuri_env.render.words import versioned_title

_BODY = FRect(24, 136, 1232, 646)
PAGER = rect_at((MIDDLE, 750), (244, 40))
_MATCHES_A_PAGE, _MOST_PLOTTED, _RECENT = 9, 100, 10


def figure(value: float | None, form: str) -> str:
    return "–" if value is None else form.format(value)


def _local(match: Row) -> datetime:
    return datetime.fromisoformat(match["played_at"]).astimezone()


class AnalysisScreen(Scene):
    def __init__(self, app: App, game: Game | None = None, tab: str = "history") -> None:
        super().__init__(app)
        self._game_id, self._tab = game.id if game else "", tab
        self._paging = Paging(self.ui)
        self._tables: dict[str, list[Row]] = {}
        self._game_ids = [each.id for each in offered_games()]
        self._left_out = list(app.profile.left_out)
        self.read_reviews()

    def read_reviews(self) -> None:
        self.app.later(lambda: analyse(self.app.profile), self._take)

    def _take(self, tables: dict[str, list[Row]]) -> None:
        played = [each["game"] for each in tables["matches"]]
        # Its history may be of another version.
        if not self._tables and self._game_id not in played:
            versions = [each for each in played if split_id(each)[0] == split_id(self._game_id)[0]]
            self._game_id = versions[-1] if versions else self._game_id
        self._tables = tables
        self._game_id = self._game_id or (played[-1] if played else self._game_ids[0])
        self._game_ids = list(dict.fromkeys([*self._game_ids, *played, self._game_id]))

    def _choose(self, name: str, value: str) -> None:
        setattr(self, name, value)
        self._paging.page = 0

    @property
    def _presentation(self) -> Presentation:
        """The history may hold a game that is not registered now."""
        full_id = stored_id(self._game_id)
        return presentation_of(get_game(full_id)) if full_id in known_games() else Presentation()

    def draw(self) -> None:
        say, own_tabs = self.say, self._presentation.analysis_tabs
        left_out = say("common.comma").join(path.name for path in self._left_out)
        note = say("analysis.left_out", files=left_out) if left_out else ""
        page.page(self, say("analysis.title"), note=note)
        if not self._tables:
            return
        games = {each: versioned_title(each, say) for each in self._game_ids}
        choose = functools.partial(self._choose, "_game_id")
        self.ui.selector("game", FRect(24, 74, 540, 46), games, self._game_id, choose)
        labels = {each: self._label(each) for each in ("history", "trend", *own_tabs)}
        tab, width = self._tab if self._tab in labels else "history", 164 * min(len(labels), 4)
        rect = FRect(_BODY.right - width, 74, width, 46)
        self.ui.tabs("tab", rect, labels, tab, functools.partial(self._choose, "_tab"))
        self.ui.panel(_BODY)
        matches = [each for each in self._tables["matches"] if each["game"] == self._game_id]
        if tab in own_tabs:
            own_tabs[tab](self, self._tables, self._paging)
        elif not matches:
            self.canvas.text(say("analysis.nothing"), _BODY.center, 24, SOFT_INK)
        elif tab == "history":
            self._draw_summary()
            self._draw_history(matches[::-1])
        else:
            self._draw_trends(matches)

    def _label(self, name: str) -> str:
        return self.say.get(f"analysis.{name}") or name

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        self._paging.handle(event)

    def _draw_summary(self) -> None:
        [summary] = [each for each in self._tables["summary"] if each["game"] == self._game_id]
        figures = {"matches": "{}", "wins": "{:.4g}", "win_rate": "{:.0%}"}
        figures |= self._presentation.analysis_figures
        canvas, tiles = self.canvas, row_of(len(figures), FRect(48, 156, 1184, 92))
        for (name, form), rect in zip(figures.items(), tiles, strict=True):
            label, x = self._label(name), rect.centerx
            canvas.box(rect, SHADED_PAPER, 12)
            canvas.text(figure(summary[name], form), (x, 190), 34, INDIGO, serif=True)
            canvas.text(label, (x, 228), 17, SOFT_INK, width=rect.width - 12)

    def _draw_history(self, matches: Sequence[Row]) -> None:
        for index, match in enumerate(self._paging.shown(matches, _MATCHES_A_PAGE, PAGER)):
            rect = FRect(48, 264 + 51 * index, 1184, 45)
            review = functools.partial(self._review, match["replay"])
            hot = self.ui.spot(f"match {index}", rect, review)
            self.canvas.box(rect, mix(WHITE, GOLD, 0.25) if hot else WHITE, 8, SHADED_PAPER, 1.5)
            for text, x, width, colour in self._cells(match):
                self.canvas.text(text, (x, rect.centery), 19, colour, align="left", width=width)

    def _cells(self, match: Row) -> Iterator[tuple[str, float, float, Colour]]:
        """Each with its left edge and its width."""
        say, share, names = self.say, match["share"], match["opponents"]
        has_figures = match["read"] or match["accuracy"] is not None
        yield f"{_local(match):%Y-%m-%d %H:%M}", 64, 176, SOFT_INK
        outcome = "alone" if share is None else "won" if share else "lost"
        yield say(f"analysis.{outcome}"), 250, 84, RED if share else INK
        yield say(f"analysis.{match['mode']}"), 344, 110, SOFT_INK
        if match["mode"] == "local":
            names = [avatar_of(name, say).name for name in names]
        counts: Counter[str] = Counter(names)
        counted = (f"{name} ×{count}" if count > 1 else name for name, count in counts.items())
        yield say("common.comma").join(counted), 466, 400 if has_figures else 640, INK
        if match["accuracy"] is not None:
            yield say("analysis.graded", **match), 880, 230, INK
        if match["read"]:
            ms = figure(match["take_ms"], "{}")
            yield say("analysis.taking", ms=ms, fouls=match["fouls"]), 880, 230, INK
        yield f"▶ {say('common.review')}", 1122, 102, INDIGO

    def _review(self, name: str) -> None:
        self.app.push(review_of(self.app, self.app.profile.replay_path(name)))

    def _draw_trends(self, matches: Sequence[Row]) -> None:
        matches = matches[-_MOST_PLOTTED - _RECENT :]
        shares = [each["share"] for each in matches]
        recent = [
            [s for s in shares[: n + 1] if s is not None][-_RECENT:] for n in range(len(shares))
        ]
        plots: list[tuple[str, list[float | None], str]]
        plots = [("recent_wins", [fmean(each) if each else None for each in recent], "{:.0%}")]
        for name, form in self._presentation.analysis_figures.items():
            plots.append((name, [each[name] for each in matches], form))
        days = [f"{_local(each):%Y-%m-%d}" for each in matches]
        height = 620 / len(plots)
        for index, (name, values, form) in enumerate(plots):
            rect = FRect(48, 150 + height * index, 1184, height)
            title = self._label(name)
            charts.line_chart(
                self.canvas, rect, title, values[-_MOST_PLOTTED:], days[-_MOST_PLOTTED:], form
            )
