"""What a local match is to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kyuuri_env.core.types import OptionValues, ResetOptions
from kyuuri_env.match.base import Player
from kyuuri_env.match.format import MatchFormat


@dataclass(frozen=True)
class Setup:
    """The person has seat 0, unless they only watch."""

    game_id: str
    policies: Sequence[str]
    options: OptionValues = field(default_factory=dict)
    watching: bool = False
    seed: int | None = None
    fixed: ResetOptions | None = None
    # In place of the game's usual one.
    match_format: MatchFormat | None = None
    # Programs that are no policies, by name. They take the last seats.
    other_players: Mapping[str, Player] = field(default_factory=dict)

    @property
    def seats(self) -> int:
        return (not self.watching) + len(self.policies) + len(self.other_players)
