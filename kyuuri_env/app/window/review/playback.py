"""A replay as the window steps through it, from any of its seats."""

from collections.abc import Callable
from pathlib import Path

from kyuuri_env.app.local.messages import Known, PlayBack, Resumed, Setup
from kyuuri_env.app.problems import Problem
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.table.animator import Animator
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.types import View
from kyuuri_env.match import stream
from kyuuri_env.match.grading import Steps, choices_in
from kyuuri_env.match.replay import Replay
from kyuuri_env.render.kit.characters import avatars_of
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.screen import drawing_of

_LINGER_MS = 350


class Playback:
    """Nothing but `update` may be used until it `is_ready`."""

    def __init__(
        self, app: App, path: Path, replay: Replay, fail: Callable[[Problem], object]
    ) -> None:
        self._app, self.path, self.replay, self._fail = app, path, replay, fail
        self.game = get_game(replay.game_id)
        self.drawing = drawing_of(self.game)
        self._animator = Animator(self.drawing, app.settings, app.speaker)
        self._asked: dict[int, Channel] = {}
        self._steps: dict[int, Steps] = {}
        self.known: Known = ()
        self.has_coach = self.follows_all = False
        self.seat = self._wanted = replay.seat or 0
        self.step, self.playing, self.shows_all, self._rested_at = 0, False, False, 0.0

    @property
    def is_ready(self) -> bool:
        return self.seat in self._steps

    @property
    def steps(self) -> Steps:
        return self._steps[self.seat]

    @property
    def at_rest(self) -> bool:
        return self._animator.at_rest

    def update(self, now: float) -> None:
        seats = range(len(self.replay.players)) if self.shows_all or self.follows_all else ()
        # One seat at a time, so that no frame has to take in more.
        if missing := [each for each in (self._wanted, *seats) if each not in self._steps]:
            self._fetch(missing[0])
        if self._wanted in self._steps and (self.seat != self._wanted or not self._animator.view):
            self.seat = self._wanted
            self.go_to(self.step)
        if not self.is_ready:
            return
        self._animator.advance(now)
        move = self.move_at(self.step)
        is_choice = move and choices_in([move[0][self.step]])
        if not self.at_rest or not self.playing:
            self._rested_at = now
        elif not is_choice or now > self._rested_at + _LINGER_MS:
            self.forward(playing=self.step < len(self.steps) - 2)

    def _fetch(self, seat: int) -> None:
        if seat not in self._asked:
            seated = self._app.settings["seated"]
            request = PlayBack(type="play_back", path=self.path, seat=seat, seated=seated)
            self._asked[seat] = self._app.local_process.ask(request)
        if inbox := self._asked[seat].inbox:
            answer = inbox.popleft()[0]
            if answer["type"] == "failure":
                self._fail(answer["problem"])
            elif answer["type"] == "steps":
                view: View | None = None
                self._steps[seat] = [
                    (view := stream.merged(view, changes), action)
                    for changes, action in answer["steps"]
                ]
                self.known, self.has_coach = answer["known"], answer["has_coach"]

    def move_at(self, step: int) -> tuple[Steps, int] | None:
        """The steps of the seat that moved there, and its action. It must follow all seats."""
        steps = self._steps.get(self.steps[step][0]["to_act"] or 0)
        action = steps[step][1] if steps else None
        return (steps, action) if steps and action is not None else None

    def next_seat(self) -> None:
        self._wanted = (self._wanted + 1) % len(self.replay.players)

    def go_to(self, step: int) -> None:
        self.step, self.playing = min(max(step, 0), len(self.steps) - 1), False
        self._animator.jump(self.steps[self.step][0])
        self._animator.pages.clear()

    def forward(self, playing: bool = False) -> None:
        self.go_to(self.step)
        if self.step < len(self.steps) - 1:
            self.step, self.playing = self.step + 1, playing
            self._animator.add(self.steps[self.step][0])

    def play_or_stop(self) -> None:
        if self.playing:
            self.go_to(self.step)
        else:
            self.forward(playing=True)

    def frame(self) -> Frame:
        replay, settings = self.replay, self._app.settings
        frame = self._animator.frame(
            avatars_of(replay.players, replay.programs, self._app.canvas.say)
        )
        frame.past, frame.beginner, frame.romaji = True, settings["beginner"], settings["romaji"]
        if self.shows_all:
            others = (each for each in self._steps if each != self.seat)
            frame.revealed = {each: self._steps[each][self.step][0] for each in others}
        return frame

    def playing_on(self) -> Setup:
        """A match that goes on from this step, with the person in this seat."""
        replay = self.replay
        others = [name or CHAMPION for seat, name in enumerate(self.known) if seat != self.seat]
        resumed = Resumed(replay.log, self.step, self.seat)
        return Setup(replay.game_id, others, replay.options, resumed=resumed)
