"""A seat at a game that is played in turns, with the lessons that teach each rule once."""

import math
from collections.abc import Mapping

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.asking import Consultation
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.table.animator import Animator
from kyuuri_env.app.window.table.board import TableView
from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.controls import Action
from kyuuri_env.app.window.ui.widgets import row_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.types import ActionMove
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.drawing import changed
from kyuuri_env.render.kit.labels import tag
from kyuuri_env.render.kit.theme import GOLD, INDIGO, INK, MIDDLE, WHITE
from kyuuri_env.render.screen import drawing_of

_CARD = FRect(1052, 600, 220, 192)


class Lessons:
    """A lesson blocks nothing. It counts as learned once the person moves, or says so."""

    def __init__(self, scene: Scene, game: Game) -> None:
        self._scene, self._game, self._shown = scene, game, ""

    @property
    def are_all_new(self) -> bool:
        learned = self._scene.settings["learned"]
        return not any(each.partition("/")[0] == self._game.name for each in learned)

    def draw(self, lessons: Mapping[str, str]) -> bool:
        """The first of them that is new. False if there is none."""
        scene, learned = self._scene, self._scene.settings["learned"]
        texts = {f"{self._game.name}/{name}": text for name, text in lessons.items()}
        new = [] if self._game.name in learned else [each for each in texts if each not in learned]
        self._shown = new[0] if new else ""
        if new:
            scene.canvas.box(_CARD, WHITE, 14, INDIGO, 3)
            scene.canvas.paragraph(texts[new[0]], FRect(_CARD.move(12, 8).topleft, (196, 140)), 18)
            go_on, skip = row_of(2, FRect(_CARD.left + 8, _CARD.bottom - 42, 204, 34), 6)
            for text, rect, act, key in (
                ("lesson.got_it", go_on, self.learn, pygame.K_g),
                ("lesson.skip", skip, self._skip, pygame.K_x),
            ):
                scene.ui.button(text, rect, scene.say(text), act, keys=[key])
        return bool(new)

    def learn(self) -> None:
        if self._shown:
            self._note(self._shown)

    def _skip(self) -> None:
        self._note(self._game.name)

    def _note(self, name: str) -> None:
        settings, self._shown = self._scene.settings, ""
        settings["learned"] = [*settings["learned"], name]


HINT_AFTER_MS, _INTRODUCTION_MS = 12_000, 10_000
_CORNER = FRect(1056, 640, 208, 144)


class TurnScene(MatchScene[View]):
    def __init__(
        self, app: App, game: Game, source: Setup | Channel, *, essential: bool = False
    ) -> None:
        super().__init__(app, game, source, essential=essential)
        self._drawing = drawing_of(game)
        self._animator = Animator(self._drawing, self.settings, app.speaker)
        self._board, self._lessons = TableView(self, self._drawing), Lessons(self, game)
        self._answered: View | None = None
        self._asked_at, self._begun_at = 0.0, math.inf
        self._skipping = self._coaching = self._hinting = False
        self._consultation: Consultation | None = None

    @property
    def has_caught_up(self) -> bool:
        return self._animator.at_rest

    @property
    def is_graded(self) -> bool:
        return True

    def way_out(self) -> tuple[str, Action | None]:
        if not self._drawing.out_notice(self.latest, self.say):
            return super().way_out()
        # The others play on, and the match is kept only once they have finished.
        return "common.skip", self._skip if self.channel.is_local else None

    @property
    def on_turn(self) -> bool:
        view = self._animator.view
        asked = self.has_caught_up and view and view["legal_actions"] and view is not self._answered
        return bool(asked)

    @property
    def _is_introducing(self) -> bool:
        """A newcomer is told the aim of the game before the others begin."""
        self._begun_at = min(self._begun_at, self.now)
        is_early = self.channel.is_local and self.now < self._begun_at + _INTRODUCTION_MS
        if not is_early or not self._lessons.are_all_new or not self._animator.view:
            return False
        return bool(self._drawing.lessons(self._animator.frame(self.avatars), self.say))

    def see(self, view: View, arrived: float, after_gap: bool) -> None:
        (self._animator.jump if after_gap else self._animator.add)(view)

    def refused(self) -> None:
        self._answered = None

    def advance(self, now: float) -> None:
        if self._skipping:
            self._animator.jump()
        self._animator.advance(now, held=self._is_introducing)
        if not self.on_turn:
            self._asked_at, self._consultation, self._hinting = self.app.now, None, False
            return
        self._hinting |= self.app.now - max(self._asked_at, self.app.last_input) > HINT_AFTER_MS
        if self._coaching and (view := self._animator.view):
            if self._consultation is None or self._consultation.view is not view:
                known = [each or None for each in self.about["players"]]
                self._consultation = Consultation(self.app, view, known)
            self._coaching = not self._consultation.has_failed

    @property
    def _analysis(self) -> Analysis | None:
        asked = self._consultation
        is_current = self._coaching and self.on_turn and asked and asked.view is self._animator.view
        return asked.analysis if asked and is_current else None

    @property
    def _offers_coach(self) -> bool:
        """Whatever a server says, there are no hints online."""
        return self.channel.is_local and bool(self.about.get("coach"))

    def _toggle_coach(self) -> None:
        self._coaching = not self._coaching

    def _skip(self) -> None:
        self._skipping = True
        self.show(None)

    def draw_table(self) -> None:
        if not self._animator.view:
            self._animator.advance(self.now)
        frame = self._animator.frame(self.avatars)
        if not self.on_turn:
            frame.view = changed(frame.view, legal_actions=[])
        self._board.draw(frame, self._choose, self._analysis)
        if self._coaching and self._consultation and self._analysis is None:
            tag(self.canvas, self.say("review.thinking"), (MIDDLE, 606), 280, WHITE)
        notice = self._drawing.out_notice(frame.view, self.say)
        is_teaching = (self.on_turn and self._analysis is None) or self._is_introducing
        lessons = dict(self._drawing.lessons(frame, self.say)) if is_teaching else {}
        if lessons and self._offers_coach:
            lessons["coach"] = self.say("lesson.coach")
        if notice and not self.is_over:
            self._offer_skip(notice)
        elif not self._lessons.draw(lessons) and self._hinting and self._analysis is None:
            self._hint()
        coach = self._toggle_coach if self._offers_coach else None
        text = "common.coach_on" if self._coaching else "common.coach"
        page.bar_buttons(
            self, (text, coach, pygame.K_c), page.rules_button(self, self.game), self.menu_button()
        )

    def _choose(self, action: int) -> None:
        self._answered = self._animator.view
        self._lessons.learn()
        self.move(ActionMove(type="action", action=action))

    def _offer_skip(self, notice: str) -> None:
        self.canvas.text(notice, (MIDDLE, 706), 26, INK, width=740)
        if self.channel.is_local:
            rect, label = rect_at(_CORNER.center, (208, 56)), self.say("common.skip")
            self.ui.button("skip", rect, label, self._skip, style="primary", keys=[pygame.K_s])

    def _hint(self) -> None:
        self.ui.spot("hint", _CORNER, lambda: page.show_rules(self, self.game))
        self.canvas.box(_CORNER, GOLD, 16, INK)
        self.canvas.paragraph(
            self.say("common.hint"), _CORNER.inflate(-24, -28), 20, align="center"
        )
