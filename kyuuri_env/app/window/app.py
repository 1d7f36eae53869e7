"""The window's loop, and what all scenes share."""

import functools
import gc
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import pygame

from kyuuri_env.app.online.protocol import now_ms
from kyuuri_env.app.problems import Problem, problem_of
from kyuuri_env.app.profile.puzzles import keep_review
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.channels import LocalProcess
from kyuuri_env.app.window.review.gradings import Gradings
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.app.window.sound import Speaker
from kyuuri_env.app.window.ui.controls import Action, Controls
from kyuuri_env.app.window.ui.widgets import Widgets, foot_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.match.grading import Review
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.theme import GOLD, INK, Point
from kyuuri_env.render.screen import on_the_desktop
from kyuuri_env.render.words import Words, locale_language

Result = TypeVar("Result")

FRAME_MS = 1000 / 60
_MOUSE = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


class Scene:
    def __init__(self, app: "App") -> None:
        self.app, self.canvas, self.ui, self.say = app, app.canvas, app.widgets, app.canvas.say
        self.settings = app.settings
        # What is drawn over the scene, and takes all input.
        self.dialog: Callable[[], None] | None = None

    def read_reviews(self) -> None:
        """The profile has gained one."""

    def enter(self) -> None:
        """It has come to the top, for the first time or again."""

    def update(self, now: float) -> None:
        """Called about once a millisecond, apart from drawing."""

    def draw(self) -> None:
        raise NotImplementedError

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        """An event that no control took."""

    def close(self) -> None:
        """It is being left for good."""

    def setter(self, name: str) -> Callable[[object], None]:
        """For a widget or a slow task that is to change one of the scene's attributes."""
        return functools.partial(setattr, self, name)

    def show(self, dialog: Callable[[], None] | None) -> None:
        self.dialog = dialog
        self.app.controls.reset()


class App:
    """Scenes form a stack, of which only the top one runs."""

    def __init__(
        self,
        window: pygame.Window,
        profile: Profile,
        local_process: LocalProcess,
        clock: Callable[[], float] = now_ms,
    ) -> None:
        self.profile, self.local_process, self._clock = profile, local_process, clock
        self.now = self.last_input = clock()
        self.scenes: list[Scene] = []
        self.notices: list[str] = []
        # Ends the program with a message, when what it was started for cannot be done.
        self.failure: InputError | None = None
        self._disk = ThreadPoolExecutor(1)
        self._pending: list[tuple[Future[Any], Callable[[Any], object], Action]] = []
        self.settings = Settings(profile.settings(), self._save_setting)
        self.gradings = Gradings(local_process, self.settings, self._keep_review)
        self.window = window
        if size := self.settings["window_size"]:
            window.size = on_the_desktop(size)
        self._first_size = window.size
        self.canvas, self.controls = Canvas(window.get_surface(), Words()), Controls()
        self.widgets, self.speaker = Widgets(self.canvas, self.controls), Speaker()
        self.painting_seconds = 0.004  # of each frame, for pictures that are new
        self._typing: bool | None = None
        self._field: pygame.Rect | None = None
        self._apply_settings()

    @property
    def scene(self) -> Scene:
        return self.scenes[-1]

    def push(self, scene: Scene) -> None:
        self.scenes.append(scene)
        scene.enter()
        self.controls.reset()

    def pop(self) -> None:
        self.scenes.pop().close()
        self.controls.reset()
        if self.scenes:
            self.scene.enter()

    def replace(self, scene: Scene) -> None:
        self.pop()
        self.push(scene)

    def quit(self) -> None:
        while self.scenes:
            self.scenes.pop().close()

    def later(
        self,
        work: Callable[[], Result],
        then: Callable[[Result], object] = lambda result: None,
        otherwise: Action = lambda: None,
    ) -> None:
        """Does slow `work` on a thread, in order, and calls `then` with its result on this one."""
        self._pending.append((self._disk.submit(work), then, otherwise))

    def report(self, problem: Problem) -> None:
        self.notices.append(problem.told(self.canvas.say))

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def run(self) -> None:
        gc.freeze()  # Or a full collection would walk all of Numba, and cost several frames.
        frame_at = 0.0
        try:
            while self.scenes:
                self.pump()
                if self.scenes and self.now >= frame_at:
                    frame_at = max(frame_at + FRAME_MS, self.now)
                    self.draw()
                    self.window.flip()
                else:
                    time.sleep(0.001)
        finally:
            self.close()
        if self.failure:
            raise self.failure

    def close(self) -> None:
        self.quit()
        if self.window.size != self._first_size:
            self.settings["window_size"], self._first_size = [*self.window.size], self.window.size
        self.local_process.close()
        self._disk.shutdown()
        self.speaker.close()

    def pump(self) -> None:
        """Input is timed here, between frames and a thousand times a second, not frame by frame."""
        events, self.now = pygame.event.get(), self._clock()
        for event in events:
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.quit()
            elif self.scenes:
                self._handle(event)
        self.local_process.poll(self.now)
        self.gradings.update()
        while self._pending and self._pending[0][0].done():
            future, then, otherwise = self._pending.pop(0)
            try:
                result = future.result()
            except (InputError, OSError) as error:
                self.report(problem_of(error))
                otherwise()
            else:
                then(result)
        while self.profile.set_aside:
            self.notices.append(
                self.canvas.say("common.damaged", path=self.profile.set_aside.pop())
            )
        if copy := self.profile.before_upgrade:
            self.profile.before_upgrade = None
            self.notices.append(self.canvas.say("common.upgraded", path=copy))
        if self.scenes:
            self.scene.update(self.now)

    @property
    def _pixel_density(self) -> float:
        """The mouse is told in the window's units, of which each may be several pixels."""
        return self.window.get_surface().width / self.window.size[0]

    def _handle(self, event: pygame.Event) -> None:
        is_mouse, density = event.type in _MOUSE, self._pixel_density
        point = self.canvas.to_page([each * density for each in event.pos]) if is_mouse else None
        if event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
            self.last_input = self.now
        if event.type == pygame.KEYDOWN and event.key == pygame.K_F2:
            self.switch_language()
        elif self.controls.handle(event, point, self.now):
            if self.scenes:
                self.draw()  # So that the next event meets the controls as they now are.
        elif not self.notices:
            self.scene.handle(event, point, self.now)

    def draw(self) -> None:
        self.canvas.begin(self.window.get_surface(), self.painting_seconds)
        self.controls.begin_layer()
        self.scene.draw()
        if self.scene.dialog:
            self.scene.dialog()
        if self.notices:
            self._draw_notice()
        self.controls.end_frame()
        focused = self.controls.focused
        if focused and self.controls.by_keyboard:
            self.canvas.box(focused.rect.inflate(14, 14), None, 15, INK, 6)
            self.canvas.box(focused.rect.inflate(11, 11), None, 14, GOLD, 3)
        if focused and focused.edit:
            self._place_candidates(focused.rect)
        # An input method would swallow the shortcuts if it were on outside text fields.
        if (typing := bool(focused and focused.edit)) != self._typing:
            self._typing = typing
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
            pygame.key.set_repeat(400 * typing, 40 * typing)
            self.controls.composing = ""

    def _place_candidates(self, field: pygame.FRect) -> None:
        """An input method lists them beside the field, once it is told where that is."""
        (left, top), (right, bottom) = map(
            self.canvas.to_pixels, (field.topleft, field.bottomright)
        )
        sides = (each / self._pixel_density for each in (left, top, right - left, bottom - top))
        if (place := pygame.Rect(*sides)) != self._field:
            self._field = place
            pygame.key.set_text_input_rect(place)

    def _draw_notice(self) -> None:
        say = self.canvas.say
        panel = self.widgets.dialog((820, 380), say("common.notice"))
        self.canvas.paragraph(self.notices[0], panel.inflate(-80, -180), 22)
        [rect], keys = foot_of(panel, 1), [pygame.K_ESCAPE]
        self.widgets.button(
            "ok", rect, "OK", lambda: self.notices.pop(0), style="primary", keys=keys
        )

    def switch_language(self) -> None:
        self.settings["language"] = "en" if self.canvas.say.language == "ja" else "ja"

    def _save_setting(self, name: str, value: object) -> None:
        self._apply_settings()
        self.later(lambda: self.profile.set(name, value))

    def _keep_review(self, path: Path, seat: int, review: Review) -> None:
        self.later(lambda: keep_review(self.profile, path, seat, review))
        for scene in self.scenes:
            scene.read_reviews()

    def _apply_settings(self) -> None:
        language = self.settings["language"]
        self.canvas.say.language = locale_language() if language == "auto" else language
        self.speaker.volume = self.settings["volume"] / 100
