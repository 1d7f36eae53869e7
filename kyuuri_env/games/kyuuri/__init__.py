"""Kyuuri (Cucumber). The rules are at the top of `rules.py`."""

from kyuuri_env.core.contract.game import Game, Rules
from kyuuri_env.core.contract.registry import register
from kyuuri_env.games.kyuuri import extensive_form, observation, rules, search_plan, text, view
from kyuuri_env.games.kyuuri.typed import respell, typed_view

__all__ = ["GAME", "typed_view"]

GAME = Game(
    name="kyuuri",
    version=0,
    options=rules.KyuuriOptions,
    record=rules.RECORD,
    rules=Rules(
        rules.start,
        rules.legal,
        rules.apply,
        observation.observe,
        observation.secrets,
        rules.resample,
    ),
    actions=[f"play {name}" for name in rules.RANK_NAMES.values()],
    observation=observation.OBSERVATION,
    secrets=observation.SECRETS,
    events=rules.EVENTS,
    describe=view.describe,
    arrange=view.arrange,
    restore=view.restore,
    text=text.text,
    notes=text.notes,
    narrate=text.narrate,
    respell=respell,
    dealt=view.dealt,
    reset_options=("hands", "scores", "leader"),
    extensive_form=extensive_form.FORM,
    search=search_plan.PLAN,
    ladder=("frog", "catfish", "dog", "tiger", "owl", "elephant"),
    baselines="kyuuri_agents.scripted.kyuuri:PLAYERS",
    checkpoints="kyuuri_agents.shipped:KYUURI",
    populations="kyuuri_agents.casual.kyuuri:POPULATIONS",
    phase=lambda seen: f"trick {seen['trick'] + 1}",
    habits="kyuuri_agents.scripted.kyuuri:HABITS",
    training="kyuuri_training.config:KYUURI",
    title="Kyuuri",
    window="kyuuri_env.app.window.presentation:KYUURI",
    drawing="kyuuri_env.render.kyuuri.table:DRAWING",
    page="kyuuri_env.app.web.tables.kyuuri:TABLE",
)
register(GAME)
