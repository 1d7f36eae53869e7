"""Tells `owl` from `scripted:owl` where both are shown."""

from collections.abc import Iterable

from kyuuri_agents.parts import baselines_of, checkpoints_of
from kyuuri_env.core.game import Game


def namesake_notes(game: Game, shown: Iterable[str]) -> list[str]:
    """A sentence for each shipped network that is shown beside the heuristic of its name."""
    names = {name.partition("@")[0] for name in shown}
    heuristics = names & baselines_of(game).keys()
    return [
        f"{name} is a trained network, and scripted:{name} is a hand-written heuristic."
        for name in checkpoints_of(game)
        if name in names and f"scripted:{name}" in heuristics
    ]
