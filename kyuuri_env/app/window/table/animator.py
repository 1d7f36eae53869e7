"""Shows a queue of views one after another, with the animations and sounds between them."""

from collections import deque
from collections.abc import Sequence

from kyuuri_env.app.window.settings import SPEEDS, Settings
from kyuuri_env.app.window.sound import Speaker
from kyuuri_env.core.types import View
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.drawing import Animation, Drawing, Frame


class Animator:
    def __init__(self, drawing: Drawing, settings: Settings, speaker: Speaker) -> None:
        self._drawing, self._settings, self._speaker = drawing, settings, speaker
        self.view: View | None = None  # the last one whose turn has come
        self.pages: dict[str, int] = {}
        self._notes: dict[str, object] = {}
        self._queue: deque[View] = deque()
        self._animations: deque[Animation] = deque()
        self._progress, self._now = -1e-9, 0.0

    @property
    def at_rest(self) -> bool:
        return not self._queue and not self._animations

    def add(self, view: View) -> None:
        self._queue.append(view)

    def jump(self, view: View | None = None) -> None:
        """To that view, or to the last that is waiting, without animation."""
        self.view = view or (self._queue[-1] if self._queue else self.view)
        self._queue.clear()
        self._animations.clear()
        self._progress = -1e-9

    def advance(self, now: float, *, held: bool = False) -> None:
        """While it is `held`, it takes up no further view."""
        passed, self._now = now - self._now, now
        if self._animations:
            animation, was = self._animations[0], self._progress
            self._progress += passed / (animation.ms * SPEEDS[self._settings["speed"]])
            for at, effect in animation.sounds:
                if was < at <= self._progress:
                    self._speaker.effect(effect)
            if self._progress >= 1:
                self._animations.popleft()
                self._progress = -1e-9
        while self._queue and not self._animations and not held:
            before, self.view = self.view, self._queue.popleft()
            self._animations.extend(self._drawing.animations(before, self.view))
            held = before is None  # So that the caller can hold the first.

    def frame(self, avatars: Sequence[Avatar]) -> Frame:
        assert self.view, "there is nothing to draw before the first view"
        frame = Frame(self.view, avatars, ms=self._now, pages=self.pages, notes=self._notes)
        if self._animations:
            playing = self._animations[0]
            frame.view, frame.event = playing.view, playing.event
            frame.progress = max(self._progress, 0)
        return frame
