"""The options that every game takes. A game adds its own in a subclass."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import UnknownKeyword, is_list, listed, one_of, whole
from kyuuri_env.core.types import OptionValues, State

ON_ILLEGAL = ("raise", "forfeit")


def option(default: object, meaning: str) -> Any:
    """Declares a field of an `Options` class.

    Args:
        default: Its value if none is given: a number, a word, a flag or a tuple of those.
        meaning: One line that explains it.
    """
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Options:
    """The options of a game. A subclass is a frozen dataclass that adds fields with `option`.

    It checks them in `__post_init__`, and copies them into the record in `configure`.

    Attributes:
        PLAYERS: The numbers of players that the game admits.
        WINDOW_PLAYERS: Those that the window offers, if not all of them.
        BY_SEAT: The options that hold a value for each seat.
        NOT_RULES: The options that a checkpoint need not have trained on.
        ONLINE_LIMITS: The highest value that a server accepts for an option, by its name.
        num_players: How many play. By default, the fewest that the game admits.
        reward: `win` pays at the end, and `dense` pays what the rules give to `pay_progress`.
    """

    PLAYERS: ClassVar[range] = range(2, 3)
    WINDOW_PLAYERS: ClassVar[range | None] = None
    BY_SEAT: ClassVar[tuple[str, ...]] = ()
    NOT_RULES: ClassVar[tuple[str, ...]] = ("reward",)
    ONLINE_LIMITS: ClassVar[dict[str, int]] = {}

    num_players: int = option(2, "Seats at the table")
    reward: str = option("win", "`win` pays at the end, `dense` along the way")

    def __post_init__(self) -> None:
        players = whole("num_players", self.num_players, self.PLAYERS[0], self.PLAYERS[-1])
        self._set("num_players", players)
        one_of("reward", self.reward, ("win", "dense"))

    def _set(self, name: str, value: object) -> None:
        """Replaces a field by its checked form, which is plain and hashable."""
        object.__setattr__(self, name, value)

    @classmethod
    def offered_players(cls) -> range:
        return cls.WINDOW_PLAYERS or cls.PLAYERS

    @classmethod
    def parse(cls, given: OptionValues) -> Self:
        known = [each.name for each in fields(cls)]
        for name in given:
            if name not in known:
                raise UnknownKeyword("option", name, known)
        usual = cls.num_players if cls.num_players in cls.PLAYERS else cls.PLAYERS[0]
        return cls(**{"num_players": usual, **given})

    @classmethod
    def parse_variants(cls, given: OptionValues) -> list[Self]:
        """Options for each player count, where `num_players` may be a list."""
        if not is_list(given.get("num_players")):
            return [cls.parse(given)]
        counts = listed("num_players", given["num_players"], 1, 100)
        return [cls.parse({**given, "num_players": count}) for count in counts]

    @classmethod
    def parse_sets(cls, given: OptionValues, also: Sequence[OptionValues]) -> list[Self]:
        """The variants of `given`, and of each further set, which holds only its differences."""
        return [each for other in ({}, *also) for each in cls.parse_variants({**given, **other})]

    @classmethod
    def for_lineup(cls, given: OptionValues, lineup: Sequence[Policy | None]) -> Self:
        """The options with which these policies play, in this order. None stands for a person."""
        return cls.parse(given)

    def rotated(self, steps: int) -> Self:
        """For the same lineup, moved `steps` seats on. What belongs to a seat moves with it."""
        moved: dict[str, Any] = {name: getattr(self, name) for name in self.BY_SEAT}
        return replace(
            self, **{name: each[-steps:] + each[:-steps] for name, each in moved.items()}
        )

    def as_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        if not all(isinstance(value, int | float | str) for value in values.values()):
            values = asdict(self)  # It is slow, and every view has the options.
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
        }

    def configure(self, state: State) -> None:
        """Writes the options into a blank record, where the rules read them.

        Args:
            state: The record that every episode with these options starts from.
        """
        state.players = self.num_players
        state.dense = self.reward == "dense"
        state.playing[: self.num_players] = True
