"""Which scene a game is played in."""

from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.app.window.karuta.scene import KarutaScene
from kyuuri_env.app.window.local_service import Setup
from kyuuri_env.app.window.match_scene import MatchScene
from kyuuri_env.app.window.turn_scene import TurnScene


def match_scene_for(
    app: App, game: str, source: Setup | Channel, *, essential: bool = False
) -> MatchScene:
    scene = KarutaScene if game == "karuta" else TurnScene
    return scene(app, game, source, essential=essential)
