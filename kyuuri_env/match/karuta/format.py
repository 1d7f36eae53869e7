"""Karuta's `MatchFormat`: a match in real time, to the voice of one reader."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self, cast

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import Body, resolved
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.errors import InputError, one_of
from kyuuri_env.core.types import OptionValues, ResetOptions
from kyuuri_env.games.karuta.layout import home_places_of
from kyuuri_env.games.karuta.options import QUICK_GAME, KarutaOptions
from kyuuri_env.match.format import MatchFormat
from kyuuri_env.match.karuta import playback
from kyuuri_env.match.karuta.board import KarutaBoard
from kyuuri_env.match.karuta.player import BodyPlayer
from kyuuri_env.match.karuta.reading import CADENCES, VOICES, Reading, SyntheticReading
from kyuuri_env.match.karuta.timeline import KarutaMatch
from kyuuri_env.match.karuta.types import LiveView
from kyuuri_env.match.types import Unchecked


@dataclass(frozen=True)
class KarutaFormat(MatchFormat):
    REAL_TIME: ClassVar[bool] = True
    WARM_UP_OPTIONS: ClassVar[OptionValues] = {"cards_per_side": 2}

    reading: Reading = field(default_factory=SyntheticReading)

    def new_match(
        self,
        game: Game,
        options: Options,
        seed: int | None = None,
        fixed: ResetOptions | None = None,
        *,
        trusting: bool = False,
    ) -> KarutaMatch:
        own = cast(KarutaOptions, options)
        return KarutaMatch(
            KarutaBoard(game, own, seed, fixed), game, own, self.reading, trusting=trusting
        )

    def continued(self, game: Game, options: Options, log: Sequence[Unchecked]) -> KarutaMatch:
        """Between two poems. The field is memorized again first."""
        own = cast(KarutaOptions, options)
        board = playback.board_after(game, own, log)
        return KarutaMatch(board, game, own, self.reading, trusting=True)

    def new_player(
        self, game: Game, policy: Policy, rng: np.random.Generator, body: Body | None = None
    ) -> BodyPlayer:
        # Only the shipped opponents have habits. Anyone's own policy plays as it was trained.
        name = name_of(policy).partition("@")[0]
        has_habits = name in resolved(game.checkpoints)
        return BodyPlayer(game, policy, rng, body, home_places_of(name) if has_habits else None)

    def play_back(
        self, game: Game, options: Options, log: Sequence[Unchecked], seat: int
    ) -> Iterator[tuple[LiveView, None]]:
        views = playback.play_back(game, cast(KarutaOptions, options), log, seat)
        return ((view, None) for view in views)

    def on_server(self, cadence: str, has_people: bool) -> Self:
        cadence = one_of("cadence", cadence, CADENCES) if has_people else "bare"
        return replace(self, reading=SyntheticReading(secrets.choice(list(VOICES)), cadence))

    def ranked_options(self, game: Game, given: OptionValues) -> OptionValues:
        given = {**QUICK_GAME, **given}
        options = game.options.parse(given).as_dict()
        if options["solo"] or len(set(options["cards_per_side"])) > 1:
            raise InputError("a ranked match has two players with the same number of cards")
        return given


FORMAT = KarutaFormat()
