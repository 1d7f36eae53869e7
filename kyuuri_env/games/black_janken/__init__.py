"""Black Janken. The rules are at the top of `rules.py`."""

from kyuuri_env.core.contract.game import Game, Rules
from kyuuri_env.core.contract.registry import register
from kyuuri_env.games.black_janken import (
    extensive_form,
    observation,
    rules,
    search_plan,
    summary,
    text,
    view,
)

__all__ = ["GAME"]

GAME = Game(
    name="black_janken",
    version=0,
    options=rules.JankenOptions,
    record=rules.RECORD,
    rules=Rules(
        rules.start,
        rules.legal,
        rules.apply,
        observation.observe,
        observation.secrets,
        rules.resample,
    ),
    actions=rules.ACTIONS,
    observation=observation.OBSERVATION,
    secrets=observation.SECRETS,
    symmetry=observation.SYMMETRY,
    summary=summary.SUMMARY,
    events=rules.EVENTS,
    describe=view.describe,
    arrange=view.arrange,
    restore=view.restore,
    text=text.text,
    notes=text.notes,
    narrate=text.narrate,
    dealt=view.dealt,
    reset_options=("hands", "turn"),
    extensive_form=extensive_form.FORM,
    search=search_plan.PLAN,
    baselines="kyuuri_agents.scripted.black_janken:PLAYERS",
    checkpoints="kyuuri_agents.shipped:BLACK_JANKEN",
    populations="kyuuri_agents.casual.black_janken:POPULATIONS",
    phase=view.phase_of,
    habits="kyuuri_agents.scripted.black_janken:HABITS",
    training="kyuuri_training.config:BLACK_JANKEN",
    title="Black Janken",
    ladder=("frog", "catfish", "dog", "tiger", "owl", "elephant"),
    window="kyuuri_env.app.window.presentation:BLACK_JANKEN",
    drawing="kyuuri_env.render.black_janken.table:DRAWING",
    page="kyuuri_env.app.web.tables.black_janken:TABLE",
)
register(GAME)
