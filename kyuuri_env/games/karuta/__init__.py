"""Competitive Karuta. `match.py` has the rules, `referee.py` the judging, `body.py` the players."""

from kyuuri_env.core.driver import Rules
from kyuuri_env.core.game import Figure, Game, Places
from kyuuri_env.games.karuta import body, geometry, match, observation, options, rules, text, view
from kyuuri_env.games.karuta.judging import Touch, Verdict, cards_sent, judge, position
from kyuuri_env.games.karuta.poems import POEMS, Poem, kimariji

__all__ = [
    "GAME",
    "POEMS",
    "Poem",
    "Touch",
    "Verdict",
    "cards_sent",
    "judge",
    "kimariji",
    "position",
]

GAME = Game(
    name="karuta",
    package=__name__,
    version=0,
    options=options.KarutaOptions,
    record=rules.RECORD,
    rules=Rules(
        rules.start,
        rules.legal,
        rules.apply,
        observation.observe,
        observation.secrets,
        rules.resample,
    ),
    actions=body.ACTIONS,
    observation=observation.OBSERVATION,
    secrets=observation.SECRETS,
    events=match.EVENTS,
    describe=view.describe,
    arrange=view.arrange,
    restore=None,
    text=text.text,
    dealt=view.dealt,
    simultaneous=True,
    places=Places(geometry.PLACES, first_action=body.TOUCH),
    figures=(
        Figure("fouls", "fouls a game", total="fouls"),
        Figure("takes", "takes a game", total="takes"),
        Figure("take_ms", "ms from kimariji to take", total="take_ms", per="takes"),
    ),
)
