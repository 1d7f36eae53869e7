"""Opens the scene that a game is played in, or reviewed in."""

from pathlib import Path

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.review.scene import ReviewScene
from kyuuri_env.app.window.table.match_scene import MatchScene
from kyuuri_env.app.window.table.watching import scene_of
from kyuuri_env.core.contract.registry import get_game


def match_scene_for(
    app: App, game_id: str, source: Setup | Channel, *, essential: bool = False
) -> MatchScene:
    game = get_game(game_id)
    return scene_of(game, source)(app, game, source, essential=essential)


def review_of(app: App, path: Path, *, essential: bool = False) -> ReviewScene:
    return ReviewScene(
        app, path, lambda setup: match_scene_for(app, setup.game_id, setup), essential=essential
    )
