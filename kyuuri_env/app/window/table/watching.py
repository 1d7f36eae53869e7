"""A game in turns between policies is played out at once, and watched on the review's screen."""

from typing import Any

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.presentation import presentation_of
from kyuuri_env.app.window.review.scene import ReviewScene
from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.table.turn_scene import TurnScene
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import View


class Watching(MatchScene[View]):
    def see(self, view: View, arrived: float, after_gap: bool) -> None:
        pass

    @property
    def has_caught_up(self) -> bool:
        """The result is shown only if the replay could not be kept, with the way to try again."""
        return self.replay_path is None

    def update(self, now: float) -> None:
        super().update(now)
        if (path := self.replay_path) and self.setup:
            self.app.replace(ReviewScene(self.app, path, self._scene_for, watched=self.setup))

    def _scene_for(self, setup: Setup) -> Scene:
        return scene_of(self.game, setup)(self.app, self.game, setup)

    def draw_table(self) -> None:
        self.draw_waiting()


def scene_of(game: Game, source: Setup | Channel) -> type[MatchScene[Any]]:
    kind = presentation_of(game).scene
    is_watched = isinstance(source, Setup) and source.watching and issubclass(kind, TurnScene)
    return Watching if is_watched else kind
