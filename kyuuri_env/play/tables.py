"""Which scene a game is played in."""

from kyuuri_env.play.app import App
from kyuuri_env.play.karuta.table import KarutaTable
from kyuuri_env.play.links import Link
from kyuuri_env.play.local import Setup
from kyuuri_env.play.match_scene import MatchScene
from kyuuri_env.play.table import TableScene


def table_for(app: App, game: str, source: Setup | Link, *, essential: bool = False) -> MatchScene:
    scene = KarutaTable if game == "karuta" else TableScene
    return scene(app, game, source, essential=essential)
