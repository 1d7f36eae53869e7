"""Kyuuri (Cucumber). The rules are at the top of `rules.py`."""

from kyuuri_env.core.driver import Rules
from kyuuri_env.core.game import Game
from kyuuri_env.games.kyuuri import observation, rules, text, view

__all__ = ["GAME"]

GAME = Game(
    name="kyuuri",
    package=__name__,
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
    dealt=view.dealt,
)
