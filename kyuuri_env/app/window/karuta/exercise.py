"""One poem on a small field, as in a lesson or a drill. The match's own referee judges it."""

from collections.abc import Mapping, Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.online.messages import End
from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.karuta.arranging import Button
from kyuuri_env.app.window.karuta.choices import pace_option, reading_of
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.match.karuta.player import Bystander
from kyuuri_env.match.karuta.types import LiveVerdict, LiveView, Place, Signal
from kyuuri_env.render.kit.canvas import rect_at
from kyuuri_env.render.kit.theme import MIDDLE

# Cards lie at the edges, so this hides none.
PANEL = rect_at((MIDDLE, 392), (700, 400))
_UNHURRIED_SECONDS = 86_400


class Exercise(KarutaScene):
    def __init__(
        self,
        app: App,
        game: Game,
        territories: Sequence[Sequence[int]],
        poem: int,
        *,
        solo: bool = False,
        places: Mapping[int, int] | None = None,
        recordings: Recordings | None = None,
    ) -> None:
        """`places` are for the person's cards. Others lie as usual."""
        pace = pace_option(app.settings, recordings)
        options = {"solo": solo, "memorize_seconds": _UNHURRIED_SECONDS, **pace}
        fixed = {"territories": [list(each) for each in territories], "reading": [poem]}
        reading = reading_of(app.settings, recordings, "bare")
        setup = Setup(
            game.id,
            [],
            options,
            fixed=fixed,
            match_format=KarutaFormat(reading),
            other_players={} if solo else {"bystander": Bystander()},
        )
        super().__init__(app, game, setup)
        self.use(recordings)
        self.may_rearrange = False
        self.poem = poem
        if places:
            self.move(Place(type="place", cards=[list(each) for each in places.items()]))
        self.move(Signal(type="ready"))

    def draw_briefing(self) -> None:
        """Before the poem."""

    def draw_outcome(self) -> None:
        raise NotImplementedError

    @property
    def verdict(self) -> LiveVerdict | None:
        return self.verdicts.get(1)

    @property
    def is_done(self) -> bool:
        """Once the poem is judged, and every card that it moved has been sent and placed."""
        view = self.latest
        held = any(card["place"] is None for side in view["territories"] for card in side)
        return bool(self.verdict) and (
            view["stage"] == "over" or (view["sender"] is None and not held)
        )

    def finish(self, ending: End) -> None:
        """It is no match, and is not kept as one."""

    def see(self, view: LiveView, arrived: float, after_gap: bool) -> None:
        super().see(view, arrived, after_gap)
        if view["stage"] == "reading" and view["seat"] not in view["unready"] and not view["heard"]:
            self.move(Signal(type="wait"))  # No second poem follows.

    def buttons(self) -> list[Button]:
        return [] if self.is_done or self.latest["stage"] != "between" else super().buttons()

    def menu_button(self, text: str = "") -> page.BarButton:
        return "common.back", self.app.pop, pygame.K_ESCAPE

    def draw_table(self) -> None:
        super().draw_table()
        if self.latest["stage"] == "memorize":
            self.draw_briefing()
        elif self.is_done:
            self.draw_outcome()

    def listen_button(self, panel: FRect) -> None:
        [rect], label = foot_of(panel, 1), self.say("tutorial.listen")
        self.ui.button(
            "listen", rect, label, lambda: self.move(Signal(type="ready")), style="primary"
        )

    def panel(self, title: str, rect: FRect = PANEL) -> None:
        """The places under it can no longer be clicked."""
        spots = self.app.controls.spots
        for name in [each for each in spots if each.startswith(("card ", "place "))]:
            del spots[name]
        self.ui.panel(rect, title)
