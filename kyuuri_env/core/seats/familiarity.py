"""Tells the user when a checkpoint is seated under rules that it never trained on."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.versions import full_id
from kyuuri_env.core.seats.population import members_of
from kyuuri_env.core.typed import as_typed


class Upbringing(NamedTuple):
    """What a policy gives as its `trained_on`, if that is known."""

    version: int
    variants: Sequence[Options]


class Unfamiliar(NamedTuple):
    """The rules that a policy trained on, and those that it now meets in their place."""

    name: str
    then: str
    now: str


def warn_of_unfamiliar(game: Game, options: Options, policies: Iterable[Policy]) -> None:
    for name, then, now in unfamiliar(game, options, policies):
        # At level 1, Python shows each once.
        warnings.warn(f"{name} was trained on {then}, and never on {now}", stacklevel=1)


def unfamiliar(game: Game, options: Options, policies: Iterable[Policy]) -> list[Unfamiliar]:
    members = (each for policy in policies for each in members_of(policy))
    return list(filter(None, dict.fromkeys(_compared(game, options, each) for each in members)))


def _compared(game: Game, options: Options, policy: object) -> Unfamiliar | None:
    trained_on, name = getattr(policy, "trained_on", None), name_of(policy)
    if not isinstance(trained_on, Upbringing):
        return None
    # By naming a checkpoint of an earlier version as its own, a game vouches for it.
    is_vouched_for = name.partition("@")[0] in resolved(game.checkpoints)
    then, now = [], []
    if trained_on.version != game.version and not is_vouched_for:
        then, now = [full_id(game.name, trained_on.version)], [game.full_id]
    # An option that its version lacked had, in effect, its default.
    met = [game.options.parse({}).as_dict() | each.as_dict() for each in trained_on.variants]
    for option, value in options.as_dict().items():
        values = [each[option] for each in met]
        if option in options.NOT_RULES or _is_among(value, values, option in options.BY_SEAT):
            continue
        then.append(f"{option}={' or '.join(dict.fromkeys(map(as_typed, values)))}")
        now.append(f"{option}={as_typed(value)}")
    return Unfamiliar(name, " and ".join(then), " and ".join(now)) if now else None


def _is_among(value: object, values: list[object], by_seat: bool) -> bool:
    """In self-play, a policy has sat in every seat."""
    if by_seat and isinstance(value, list):
        return any(value[turn:] + value[:turn] in values for turn in range(len(value)))
    return value in values
