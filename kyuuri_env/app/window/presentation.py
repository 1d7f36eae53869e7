"""How a game appears in the window, apart from its table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pygame import FRect

from kyuuri_env.app.profile.store import Row
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.screens.game_menu import GameMenu
from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.table.turn_scene import TurnScene
from kyuuri_env.app.window.ui.widgets import Paging
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games import black_janken, kyuuri
from kyuuri_env.render import covers
from kyuuri_env.render.kit.canvas import Canvas

AnalysisTab = Callable[[Scene, Mapping[str, list[Row]], Paging], None]


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """A game's registration gives one as `window=`. Every argument is optional.

    Attributes:
        menu: The screen that its tile leads to. By default, opponents are seated at a table.
        scene: The screen of a match. By default it is played in turns, on the game's `Drawing`.
        roster: The opponents that the default menu offers. By default they are the game's ladder,
            `random`, its baselines and its checkpoints.
        cover: `(canvas, rect)` draws the picture on its tile.
        analysis_tabs: More tabs for the analysis screen, by name. Each is called with the scene,
            the profile's tables and the screen's paging.
        analysis_figures: More columns of those tables to show and to plot, each with its format.
        room_options: `(scene, rect)` draws a row of the online screen, and gives the options that
            a private room is asked with. By default the row sets the number of players.
        menu_options: Stand-ins for the options that its menu sets, with which a command's own
            options are checked before the window opens.
    """

    menu: type[GameMenu] | None = None
    scene: type[MatchScene[Any]] = TurnScene
    roster: Sequence[str] = ()
    cover: Callable[[Canvas, FRect], None] = covers.plain
    analysis_tabs: Mapping[str, AnalysisTab] = field(default_factory=dict)
    analysis_figures: Mapping[str, str] = field(default_factory=dict)
    room_options: Callable[[Scene, FRect], OptionValues] | None = None
    menu_options: OptionValues = field(default_factory=dict)


def presentation_of(game: Game) -> Presentation:
    found = resolved(game.window) or Presentation()
    if not isinstance(found, Presentation):
        raise InputError(f"the window of {game.id} must be a Presentation, not {short_repr(found)}")
    return found


_GRADED = {"accuracy": "{:.0%}"}

KYUURI = Presentation(roster=kyuuri.GAME.ladder, cover=covers.kyuuri, analysis_figures=_GRADED)
BLACK_JANKEN = Presentation(
    roster=black_janken.GAME.ladder,
    cover=covers.black_janken,
    analysis_figures=_GRADED,
)
