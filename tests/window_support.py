"""Drives the window with real pygame events, on a clock that the test controls."""

import itertools
import pickle
import time
from collections import deque

import pygame

from kyuuri_env.app.local.service import LocalService
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import LocalProcess
from kyuuri_env.app.window.screens.home import Home
from kyuuri_env.render import screen
from kyuuri_env.render.karuta import field as karuta
from kyuuri_env.render.kit.theme import HEIGHT, WIDTH
from kyuuri_scripts.arguments import load_policy


class InlineProcess(LocalProcess):
    """The local service in this process. Messages are still pickled, as on its pipe."""

    def __init__(self, clock):
        super().__init__(load_policy)
        self._clock, self._answers = clock, deque()
        self.service = LocalService(
            load_policy, lambda *each: self._answers.append(pickle.dumps(each))
        )

    def start(self):
        self._connection = self

    def send(self, message):
        self.service.handle(*pickle.loads(pickle.dumps(message)), self._clock())

    def poll(self, now=None, **more):
        if now is None:
            return bool(self._answers)
        while self.service.wake_at <= now and not self._answers:
            self.service.advance(now)
        return super().poll(now, **more)

    def recv(self):
        return pickle.loads(self._answers.popleft())


class Window:
    def __init__(self, size=(WIDTH, HEIGHT), clock=None):
        """With a `clock`, waiting takes real time."""
        self._aim = itertools.cycle((-7, 7))
        self.now, self._real = 1000.0, clock
        clock = clock or (lambda: self.now)
        self.app = App(screen.open_window(size), Profile(), InlineProcess(clock), clock)
        self.app.painting_seconds = float("inf")
        self.app.push(Home(self.app))
        pygame.event.clear()

    def close(self):
        self.app.close()

    @property
    def scene(self):
        return self.app.scene

    @property
    def spots(self):
        self.app.draw()
        return self.app.controls.spots

    @property
    def text(self):
        self.app.draw()
        return "\n".join(text for text, _ in self.app.canvas.texts)

    def pump(self):
        self.app.pump()
        while self.app.is_busy:
            time.sleep(0.001)
            self.app.pump()

    def wait(self, ms, step=25):
        while ms > 0:
            if self._real:
                time.sleep(0.002)
            self.now, ms = self.now + min(step, ms), ms - step
            self.pump()

    def until(self, condition, step=25):
        for _ in range(100_000 if self._real else 6000):
            if found := condition():
                return found
            self.wait(step, step)
        raise AssertionError(f"it never happened; the screen says:\n{self.text}")

    def post(self, kind, **values):
        pygame.event.post(pygame.Event(kind, **values))
        self.pump()

    def mouse(self, kind, point):
        self.post(kind, pos=self.app.canvas.to_pixels(point), button=pygame.BUTTON_LEFT)

    def click(self, target):
        """A spot by its name, or a point on the page."""
        spots = self.spots
        # No two clicks fall on the same pixel, as the halves of a double click would.
        point = (
            spots[target].rect.move(next(self._aim), 0).center
            if isinstance(target, str)
            else target
        )
        for kind in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.mouse(kind, point)

    def press(self, *names):
        """Clicks each spot once it is there."""
        for name in names:
            self.until(lambda name=name: name in self.spots, 100)
            self.click(name)
            self.wait(25)

    def drag(self, start, end, ms=0, release=True):
        spots = self.spots
        (x, y), parts = spots[start].rect.center if isinstance(start, str) else start, 4
        self.mouse(pygame.MOUSEBUTTONDOWN, (x, y))
        for part in range(1, parts + 1):
            self.wait(ms / parts)
            self.mouse(
                pygame.MOUSEMOTION,
                (x + (end[0] - x) * part / parts, y + (end[1] - y) * part / parts),
            )
        if release:
            self.mouse(pygame.MOUSEBUTTONUP, end)

    def key(self, key, mod=0):
        self.app.draw()
        self.post(pygame.KEYDOWN, key=key, mod=mod)

    def type(self, field, text):
        self.click(field)
        self.key(pygame.K_BACKSPACE, pygame.KMOD_CTRL)
        self.post(pygame.TEXTINPUT, text=text)

    def actions(self):
        return [name for name in self.spots if name.startswith("action")]

    def next_turn(self):
        """Waits until the person may act at a table, or the result is up. True for a turn."""
        scene = self.scene
        self.until(lambda: scene.dialog or (scene.has_begun and scene.on_turn), step=400)
        return not scene.dialog

    def play_out(self, choose=lambda actions: actions[-1]):
        while self.next_turn():
            self.click(choose(self.actions()))

    def card_centre(self, poem):
        view = self.scene.latest
        [place] = [c["place"] for side in view["territories"] for c in side if c["poem"] == poem]
        return karuta.place_centre(place, view["seat"])

    def poem(self):
        """The one being read, which the window itself does not know."""
        return self.app.local_process.service._runner.match._board.poem

    def stage(self, stage):
        self.until(lambda: self.scene.has_begun and self.scene.latest["stage"] == stage)

    def hear(self, ms):
        """Waits until exactly `ms` into the next upper verse."""
        self.stage("reading")
        self.until(lambda: self.scene.ms > -200, step=50)
        self.wait(ms - self.scene.ms, step=10)

    def layout_faults(self):
        """Text that leaves the page, is cut short, or runs into other text."""
        self.app.draw()
        texts = [(text, rect) for text, rect in self.app.canvas.texts if text]
        page = pygame.FRect(-1, -1, WIDTH + 2, HEIGHT + 2)
        faults = [text for text, rect in texts if not page.contains(rect)]
        return (
            faults
            + [
                f"{one} / {other}"
                for (one, a), (other, b) in itertools.combinations(texts, 2)
                if a.inflate(-2, -2).colliderect(b)
            ]
            + self.app.canvas.cut
        )
