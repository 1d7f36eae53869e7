"""The presentations of Kyuuri and Black Janken, which their registrations name."""

from kyuuri_env.app.window.presentation import Presentation
from kyuuri_env.games import kyuuri
from kyuuri_env.render import covers

_GRADED = {"accuracy": "{:.0%}"}

KYUURI = Presentation(roster=kyuuri.GAME.ladder, cover=covers.kyuuri, analysis_figures=_GRADED)
BLACK_JANKEN = Presentation(
    roster=(
        *("random", "scripted:bluffer", "scripted:hunter", "scripted:counter"),
        *("search", "champion"),
    ),
    cover=covers.black_janken,
    analysis_figures=_GRADED,
)
