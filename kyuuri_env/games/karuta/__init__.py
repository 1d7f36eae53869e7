"""Competitive Karuta. See `match_rules.py` for the rules, and `body.py` for the players."""

from dataclasses import replace

from kyuuri_env.core.contract.game import Game, Rules
from kyuuri_env.core.contract.parts import Bodies, Figure, Places
from kyuuri_env.core.contract.registry import register
from kyuuri_env.games.karuta import (
    body,
    geometry,
    match_rules,
    observation,
    options,
    rules,
    text,
    timed_bodies,
    traits,
    view,
)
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

GAME_V0 = Game(
    name="karuta",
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
    events=match_rules.EVENTS,
    describe=view.describe,
    arrange=view.arrange,
    text=text.text,
    notes=text.notes,
    dealt=view.dealt,
    simultaneous=True,
    places=Places(geometry.PLACES, first_action=body.TOUCH),
    figures=(
        Figure("fouls", "fouls a game", total="fouls"),
        Figure("takes", "takes a game", total="takes"),
        Figure("take_ms", "ms from kimariji to take", total="take_ms", per="takes"),
    ),
    reset_options=("territories", "reading"),
    # A match has thirty times as many decisions as a card game.
    evaluation_games=1000,
    bodies=Bodies(tuple(traits.PRESETS), options.body_of, timed_bodies.body_taking),
    policies_see_views=False,
    render_fps=40,  # Two decisions make 50 ms, so a poem runs in real time.
    match="kyuuri_env.match.karuta.format:FORMAT",
    baselines="kyuuri_agents.scripted.karuta:PLAYERS",
    checkpoints="kyuuri_agents.shipped:KARUTA_V0",
    habits="kyuuri_agents.scripted.karuta:HABITS",
    training="kyuuri_training.config:KARUTA",
    title="Karuta",
    window="kyuuri_env.app.window.karuta.presentation:PRESENTATION",
    drawing="kyuuri_env.render.karuta.field:DRAWING",
)
# The same rules serve both versions. They read from the record which one they are playing.
GAME = replace(
    GAME_V0,
    version=1,
    options=options.KarutaOptionsV1,
    plays_policies_of=(0,),
    checkpoints="kyuuri_agents.shipped:KARUTA",
)
register(GAME_V0)
register(GAME)
