"""Karuta's options."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self, cast

from kyuuri_env.core.contract.options import Options, option
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import InputError, flag, is_list, listed, real, short_repr, whole
from kyuuri_env.core.types import OptionValues, State
from kyuuri_env.games.karuta.field import MOST_CARDS
from kyuuri_env.games.karuta.geometry import SEATS
from kyuuri_env.games.karuta.poems import POEM_COUNT
from kyuuri_env.games.karuta.traits import Traits, checked_body, traits_of

QUICK_GAME = {"cards_per_side": 8, "memorize_seconds": 30}
USUAL_MORA_MS = 200
# At the slowest, the last mora of the longest kimariji still begins a second before the cutoff.
_MORA_MS_RANGE = 100, 800


@dataclass(frozen=True)
class KarutaOptions(Options):
    VERSION: ClassVar[int] = 0
    PLAYERS = range(1, SEATS + 1)
    BY_SEAT = ("cards_per_side", "bodies")
    NOT_RULES = ("reward", "bodies", "auto_layout")

    num_players: int = option(SEATS, "2, or 1 with `solo`")
    cards_per_side: Any = option(MOST_CARDS, "1 to 25, or a pair for a handicap")
    dead_cards: int | None = option(
        None, "Poems read without a card; `None` is as many as there are cards"
    )
    memorize_seconds: float = option(900, "Time to memorize the field")
    bodies: Any = option(
        "club", "`novice`, `club`, `expert` or a dict of traits; or a pair of those"
    )
    auto_layout: bool = option(
        False, "Cards are laid out and placed in the usual way, for both seats"
    )
    solo: bool = option(False, "One player clears both territories against the clock")

    def __post_init__(self) -> None:
        self._set("solo", flag("solo", self.solo))
        if self.num_players != SEATS and not (self.solo and self.num_players == 1):
            raise InputError(
                f"num_players must be 2, or 1 with solo, not {short_repr(self.num_players)}"
            )
        if self.solo:
            self._set("num_players", 1)
        super().__post_init__()
        cards = [
            whole("cards_per_side", each, 1, MOST_CARDS) for each in self._pair("cards_per_side")
        ]
        self._set("cards_per_side", tuple(cards))
        if self.dead_cards is not None:
            self._set(
                "dead_cards", whole("dead_cards", self.dead_cards, 0, POEM_COUNT - sum(cards))
            )
        self._set("memorize_seconds", real("memorize_seconds", self.memorize_seconds, 0, 86_400))
        bodies = [
            each if isinstance(each, Traits) else checked_body(each)
            for each in self._pair("bodies")
        ]
        self._set("bodies", tuple(bodies))
        self._set("auto_layout", flag("auto_layout", self.auto_layout))

    def _pair(self, name: str) -> list[Any]:
        """One value serves both seats."""
        value = getattr(self, name)
        return (
            (listed(name, value, 1, SEATS) * SEATS)[:SEATS] if is_list(value) else [value] * SEATS
        )

    @classmethod
    def for_lineup(cls, given: OptionValues, lineup: Sequence[Policy | None]) -> Self:
        """A body named with its policy comes first, then the option, then the policy's default."""
        bodies = list(cls.parse(given).as_dict()["bodies"])
        for place, policy in enumerate(lineup):
            default = None if "bodies" in given else getattr(policy, "default_body", None)
            bodies[place] = getattr(policy, "body", None) or default or bodies[place]
        return cls.parse({**given, "bodies": bodies})

    def configure(self, state: State) -> None:
        super().configure(state)
        state.dense |= self.solo
        state.field.version, state.field.solo = self.VERSION, self.solo
        state.mora_ms = USUAL_MORA_MS
        state.cards_per_side[:] = self.cards_per_side
        state.dead_cards = -1 if self.dead_cards is None else self.dead_cards
        state.memorize_seconds = self.memorize_seconds
        state.auto_layout = self.auto_layout
        for seat, body in enumerate(self.bodies):
            state.bodies[seat].seat = seat
            for name, value in asdict(traits_of(body)).items():
                state.bodies[seat][name] = value


@dataclass(frozen=True)
class KarutaOptionsV1(KarutaOptions):
    VERSION = 1

    mora_ms: int = option(USUAL_MORA_MS, "The reading's pace: 100 to 800 ms from mora to mora")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("mora_ms", whole("mora_ms", self.mora_ms, *_MORA_MS_RANGE))

    def configure(self, state: State) -> None:
        super().configure(state)
        state.mora_ms = self.mora_ms


def body_of(options: Options, seat: int) -> Body:
    return cast(Body, options.as_dict()["bodies"][seat])
