"""Every setting of a server. The flags of `kyuuri serve` say what each means."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kyuuri_env.app.online.protocol import RANKED_GAME
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError, real, short_repr, whole
from kyuuri_env.core.types import OptionValues
from kyuuri_env.match.format import format_of

_MOST = 10**9


@dataclass(frozen=True)
class ServerConfig:
    starting_points: int = 30
    match_cost: int = 10
    win_points: int = 15
    time_zone: str = "UTC"
    grace_seconds: float = 60.0
    idle_seconds: float = 180.0
    away_seconds: float = 1800.0
    cadence: str = "short"
    max_connections: int = 1000
    max_tables: int = 500
    tries: int = 60
    behind_proxy: bool = False
    # Over the usual options of a ranked match.
    ranked: OptionValues = field(default_factory=dict)

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.type is int:
                lowest = each.name in ("max_connections", "max_tables", "tries")
                whole(each.name, getattr(self, each.name), int(lowest), _MOST)
            elif each.type is float:
                real(each.name, getattr(self, each.name), 0, 86_400)
        self.today()
        game = get_game(RANKED_GAME)
        format_of(game).on_server(self.cadence, has_people=True).ranked_options(game, self.ranked)

    def today(self) -> date:
        try:
            return datetime.now(ZoneInfo(self.time_zone)).date()
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            zone = short_repr(self.time_zone)
            raise InputError(f"no time zone {zone}; give one such as Asia/Tokyo") from error
