"""What every game's menu does: it starts matches, and takes the person's own checkpoints."""

import pygame

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.app import App, Scene
from kyuuri_env.app.window.ui.picker import Picker
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.types import OptionValues
from kyuuri_env.render.kit.theme import Point


class GameMenu(Scene):
    def __init__(self, app: App, game: Game, given: OptionValues) -> None:
        """`given` are the options that a command has set."""
        super().__init__(app)
        self.game, self.given = game, given
        self.picker = Picker(self, game, self.take_checkpoint)

    def start(self, setup: Setup, *, essential: bool = False) -> None:
        """If an `essential` match cannot start, the program ends with the reason."""
        raise NotImplementedError

    def take_checkpoint(self, name: str) -> None:
        """The person has picked a policy, which is known to load."""
        raise NotImplementedError

    def update(self, now: float) -> None:
        self.picker.update()

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> None:
        if event.type == pygame.DROPFILE:
            self.picker.open(event.file)
