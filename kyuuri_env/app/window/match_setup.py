"""What a local match is to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kyuuri_env.core.types import OptionValues, ResetOptions
from kyuuri_env.match.base import Player
from kyuuri_env.match.format import MatchFormat
from kyuuri_env.match.types import Unchecked


class Resumed(NamedTuple):
    """A position in a replay, and the seat that the person takes there."""

    log: Sequence[Unchecked]
    step: int
    seat: int


@dataclass(frozen=True)
class Setup:
    """The policies take, in order, the seats that the person does not."""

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
    # Such a match is practice, and is not kept.
    resumed: Resumed | None = None

    @property
    def seat(self) -> int:
        """The person's, or the one from which they watch."""
        return self.resumed.seat if self.resumed else 0

    @property
    def seats(self) -> int:
        return (not self.watching) + len(self.policies) + len(self.other_players)
