"""The options that every game takes. A game adds its own in a subclass."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from kyuuri_env.core.errors import InputError, is_list, listed, one_of, shown, whole
from kyuuri_env.core.types import State

ON_ILLEGAL = ("raise", "forfeit")


def option(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Options:
    PLAYERS: ClassVar[range]
    # The options that hold a value for each seat.
    BY_SEAT: ClassVar[tuple[str, ...]] = ()
    # In a game with bodies, what `POLICY@body` may name. Its policies get no views.
    BODIES: ClassVar[tuple[str, ...]] = ()

    num_players: int = option(4, "Seats at the table")
    reward: str = option("win", "`win` pays at the end, `dense` along the way")

    def __post_init__(self) -> None:
        players = whole("num_players", self.num_players, self.PLAYERS[0], self.PLAYERS[-1])
        self._set("num_players", players)
        one_of("reward", self.reward, ("win", "dense"))

    def _set(self, name: str, value: Any) -> None:
        """Replaces a field by its checked form, which is plain and hashable."""
        object.__setattr__(self, name, value)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        known = [each.name for each in fields(cls)]
        for name in given:
            if name not in known:
                raise InputError(f"unknown option {shown(name)}; this game has {', '.join(known)}")
        return cls(**given)

    @classmethod
    def parse_variants(cls, given: Mapping[str, Any]) -> list[Self]:
        """Options for each player count, where `num_players` may be a list."""
        if not is_list(given.get("num_players")):
            return [cls.parse(given)]
        counts = listed("num_players", given["num_players"], 1, 100)
        return [cls.parse({**given, "num_players": count}) for count in counts]

    @classmethod
    def for_lineup(cls, given: Mapping[str, Any], lineup: Sequence[Any]) -> Self:
        """The options of a table at which these policies sit, in this order."""
        return cls.parse(given)

    def rotated(self, steps: int) -> Self:
        """For the same lineup, moved `steps` seats on. What belongs to a seat moves with it."""
        moved: dict[str, Any] = {name: getattr(self, name) for name in self.BY_SEAT}
        return replace(
            self, **{name: each[-steps:] + each[:-steps] for name, each in moved.items()}
        )

    def body_of(self, seat: int) -> Any:
        return None

    def as_dict(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }

    def configure(self, state: State) -> None:
        """Writes the options into a blank record, so that they cause no recompiling."""
        state.players = self.num_players
        state.dense = self.reward == "dense"
        state.playing[: self.num_players] = True
