"""Single and the layout drill: a field that is cleared alone, for a time and a personal best."""

import pygame

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.online.messages import End
from kyuuri_env.app.profile.store import RunScore
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.karuta import commentary
from kyuuri_env.app.window.karuta.choices import ALL
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.table.result import MatchResult
from kyuuri_env.app.window.ui import page
from kyuuri_env.app.window.ui.widgets import foot_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.games.karuta.options import USUAL_MORA_MS
from kyuuri_env.match.karuta import scoring
from kyuuri_env.match.karuta.types import LiveVerdict
from kyuuri_env.match.replay import ReplayData
from kyuuri_env.render.karuta import field
from kyuuri_env.render.kit.theme import INDIGO, MIDDLE, RED


class Single(KarutaScene):
    DRILL = "single"

    def __init__(
        self, app: App, game: Game, source: Setup | Channel, *, essential: bool = False
    ) -> None:
        super().__init__(app, game, source, essential=essential)
        self._total_ms = self._takes = self._fouls = 0
        self._news, self.deck_key = "", ALL

    def take_ms(self, verdict: LiveVerdict) -> int | None:
        """None if the card was not taken in a way that counts."""
        return None if self.was_paused else scoring.earned_ms(verdict, 0)

    def judged(self, verdict: LiveVerdict) -> None:
        super().judged(verdict)
        ms, fouls = self.take_ms(verdict), scoring.fouls_of(verdict, 0)
        self._total_ms += scoring.charged_ms(verdict["place"] is not None, ms, fouls)
        self._takes, self._fouls = self._takes + (ms is not None), self._fouls + fouls
        if not self._cards_left:
            self._keep_run(RunScore(0, self._total_ms))

    def lines(self) -> list[str]:
        if (
            self.latest["verdict"]
            and self.latest["verdict"]["place"] is not None
            and self.was_paused
        ):
            return [self.say("karuta.paused_poem", seconds=scoring.PENALTY_MS // 1000)]
        return super().lines()

    @property
    def _cards_left(self) -> int:
        return sum(map(len, self.latest["territories"]))

    def _keep_run(self, run: RunScore) -> None:
        def tell(best: RunScore | None) -> None:
            self._news = commentary.beside_the_best(self.say, run, best)

        options, cards = self.latest["options"], sum(self.latest["options"]["cards_per_side"])
        # Stored bests are found by this text, so a later condition is left out at its default.
        conditions = [
            f"deck={self.deck_key}",
            f"cards={cards}",
            f"dead={cards if options['dead_cards'] is None else options['dead_cards']}",
            f"memorize={options['memorize_seconds']:g}",
            f"reader={self.latest['reader']}",
            *([f"audio_delay_ms={delay}"] if (delay := self.settings["audio_delay_ms"]) else []),
            *([f"mora_ms={pace}"] if (pace := options["mora_ms"]) != USUAL_MORA_MS else []),
            *(["beginner"] if self.beginner else []),
        ]
        self.app.later(
            lambda: self.app.profile.record_run(self.DRILL, " ".join(conditions), run), tell
        )

    def _result(self) -> tuple[str, str]:
        """A headline, and how the time came about."""
        cards = sum(self.latest["options"]["cards_per_side"])
        seconds = (self._total_ms + self._cards_left * scoring.PENALTY_MS) / 1000
        lapses = {"missed": cards - self._takes, "fouls": self._fouls}
        return (
            self.say("karuta.solo", takes=self._takes, cards=cards, seconds=seconds),
            self.say("karuta.penalties", seconds=scoring.PENALTY_MS // 1000, **lapses),
        )

    def outcome(self, replay: ReplayData) -> MatchResult:
        usual = super().outcome(replay)
        if not self.has_begun:
            return usual
        headline, line = self._result()
        return MatchResult(headline, usual.avatars, [], [], line, self._news)


class LayoutDrill(Single):
    """The cards turn face down when the memorizing ends. A sweep from beside one is a miss."""

    DRILL = "layout"

    @property
    def style(self) -> field.CardStyle:
        is_hidden = self.latest["stage"] not in ("layout", "memorize")
        return super().style._replace(face_down=is_hidden)

    def take_ms(self, verdict: LiveVerdict) -> int | None:
        return None if self.was_paused else scoring.clean_ms(verdict, 0)

    def judged(self, verdict: LiveVerdict) -> None:
        super().judged(verdict)
        poem, ms, profile = verdict["poem"], self.take_ms(verdict), self.app.profile
        self.app.later(lambda: profile.record_drill(self.DRILL, poem, ms is not None, ms))

    def lines(self) -> list[str]:
        lines = super().lines()
        is_memorizing = self.latest["stage"] == "memorize"
        return [lines[0], self.say("drill.layout_note")] if is_memorizing else lines

    def menu_button(self, text: str = "") -> page.BarButton:
        return "common.back", self.app.pop, pygame.K_ESCAPE

    def finish(self, ending: End) -> None:
        """It is no match, and is not kept as one."""

    def advance(self, now: float) -> None:
        super().advance(now)
        if self.latest["stage"] == "over" and self.has_caught_up and not self.is_over:
            self.is_over = True
            self.show(self._draw_result)

    def _draw_result(self) -> None:
        say, (headline, line) = self.say, self._result()
        panel = self.ui.dialog((1000, 300), headline)
        self.canvas.text(line, (MIDDLE, panel.top + 114), 21, INDIGO, width=940)
        self.canvas.text(self._news, (MIDDLE, panel.top + 164), 24, RED, width=940)
        again, leave = foot_of(panel, 2)
        self.ui.button("again", again, say("common.again"), self.start_again, style="primary")
        self.ui.button("leave", leave, say("common.leave"), self.app.pop, keys=[pygame.K_ESCAPE])
