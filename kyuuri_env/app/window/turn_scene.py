"""A seat at a game that is played in turns."""

import functools

import pygame
from pygame import FRect

from kyuuri_env.app.window import page
from kyuuri_env.app.window.advice import button_label, draw_advice
from kyuuri_env.app.window.animator import Animator
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.controls import Action
from kyuuri_env.app.window.match_scene import MatchScene
from kyuuri_env.app.window.match_setup import Setup
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import Advice
from kyuuri_env.match.types import ActionMove
from kyuuri_env.render.canvas import rect_at
from kyuuri_env.render.drawing import Choice, Frame, changed
from kyuuri_env.render.lookup import drawing_of
from kyuuri_env.render.theme import GOLD, INDIGO, INK, MIDDLE

HINT_AFTER_MS = 12_000
_CORNER = FRect(1056, 640, 208, 144)


def _number_key(index: int) -> tuple[int, ...]:
    return (pygame.K_1 + index,) if index < 9 else ()


class TurnScene(MatchScene[View]):
    def __init__(
        self, app: App, game: Game, source: Setup | Channel, *, essential: bool = False
    ) -> None:
        super().__init__(app, game, source, essential=essential)
        self._drawing = drawing_of(game)
        self._animator = Animator(self._drawing, self.settings, app.speaker)
        self._answered: View | None = None
        self._asked_at = 0.0
        self._skipping = self._coaching = self._hinting = False
        # The view that the coach was asked about, its channel, and its answer.
        self._coached: tuple[View, Channel] | None = None
        self._advice: Advice | None = None

    @property
    def has_caught_up(self) -> bool:
        return self._animator.at_rest

    def way_out(self) -> tuple[str, Action | None]:
        if self.watching or not self._drawing.out_notice(self.latest, self.say):
            return super().way_out()
        # The others play on, and the match is kept only once they have finished.
        return "common.skip", self._skip if self.channel.is_local else None

    @property
    def on_turn(self) -> bool:
        view = self._animator.view
        asked = self.has_caught_up and view and view["legal_actions"] and view is not self._answered
        return bool(asked) and not self.watching

    def see(self, view: View, arrived: float, after_gap: bool) -> None:
        (self._animator.jump if after_gap else self._animator.add)(view)

    def refused(self) -> None:
        self._answered = None

    def advance(self, now: float) -> None:
        if self._skipping:
            self._animator.jump()
        self._animator.advance(now)
        if not self.on_turn:
            self._asked_at, self._advice, self._hinting = self.app.now, None, False
            return
        self._hinting |= self.app.now - max(self._asked_at, self.app.last_input) > HINT_AFTER_MS
        if self._coaching and self._animator.view:
            self._consult(self._animator.view)

    def _consult(self, view: View) -> None:
        if self._coached is None or self._coached[0] is not view:
            self._coached = view, self.app.local_process.ask({"type": "advise", "view": view})
        if inbox := self._coached[1].inbox:
            answer = inbox.popleft()[0]
            self._advice = answer["advice"] if answer["type"] == "advice" else None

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
        advice = self._advice if self._coaching else None
        frame.notable = max(advice, key=advice.__getitem__) if advice else None
        choices = self._drawing.choices(frame, self.say)
        hot = [each for index, each in enumerate(choices) if self._declare(frame, each, index)]
        frame.raised = hot[0].card if hot else None
        self._drawing.draw(self.canvas, frame)
        for index, choice in enumerate(choices):
            if choice.label:
                act, keys = functools.partial(self._choose, frame, choice), _number_key(index)
                name, label = f"action {choice.action}", button_label(choice, advice)
                self.ui.button(name, choice.rect, label, act, keys=keys, default=not index)
            elif choice.card is None:
                self.canvas.box(choice.rect, None, 14, INDIGO if choice in hot else GOLD, 5)
        draw_advice(self.canvas, choices, advice)
        for pager in self._drawing.pagers(frame):
            self.ui.pager(pager, functools.partial(frame.pages.__setitem__, pager.name))
        notice = "" if self.watching else self._drawing.out_notice(frame.view, self.say)
        if (self.watching or notice) and not self.is_over:
            self._offer_skip(notice)
        elif self._hinting:
            self._hint()
        coach = self._toggle_coach if self.about.get("coach") and not self.watching else None
        text = "common.coach_on" if self._coaching else "common.coach"
        page.bar_buttons(
            self, (text, coach, pygame.K_c), page.rules_button(self, self.game), self.menu_button()
        )

    def _declare(self, frame: Frame, choice: Choice, index: int) -> bool:
        if choice.label:
            return False
        name = f"action {choice.action}" + ("" if choice.card is None else f" card {choice.card}")
        keys = _number_key(index if choice.card is None else choice.card)
        act = functools.partial(self._choose, frame, choice)
        return (
            self.ui.spot(name, choice.rect, act, keys=keys, default=not index) and not self.dialog
        )

    def _choose(self, frame: Frame, choice: Choice) -> None:
        if choice.card is not None:
            self._drawing.note_choice(frame, choice.card)
        self._answered = self._animator.view
        self.move(ActionMove(type="action", action=choice.action))

    def _offer_skip(self, notice: str) -> None:
        if notice:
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
