"""Asks a policy for its moves or its probabilities, and checks what goes in and what comes out."""

import inspect
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.contract.events import LatestEvents
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import (
    Policy,
    WithProbabilities,
    is_greedy,
    name_of,
    needs_episodes,
    needs_histories,
    needs_information_states,
    needs_latest_events,
    needs_series,
    needs_summary,
    needs_views,
    watches,
)
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.sampling import first_refused
from kyuuri_env.core.engine.recall import imagined_history
from kyuuri_env.core.engine.tallies import blank_summaries
from kyuuri_env.core.engine.worlds import Worlds, in_parts
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.series import Audience, check_may_see_views, forget_series, new_series
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask, Seeds, States, View


def checked_inputs(
    game: Game | None, observation: ArrayLike, action_mask: ArrayLike
) -> tuple[Floats, Mask]:
    """Both as contiguous arrays. Without a game, rows of any length pass."""
    try:
        seen, mask = np.require(observation, np.float32, ["C", "W"]), np.asarray(action_mask)
    except (TypeError, ValueError) as error:
        raise InputError(f"observations and masks must be arrays of numbers: {error}") from error
    widths = (game.observation.size, len(game.actions)) if game else ("D", "A")
    are_rows = seen.ndim == mask.ndim == 2 and len(seen) == len(mask)
    if not are_rows or (game and (seen.shape[1], mask.shape[1]) != widths):
        raise InputError(
            f"a {f'{game.id} ' if game else ''}policy takes observations [N, {widths[0]}] and masks"
            f" [N, {widths[1]}], not {list(seen.shape)} and {list(mask.shape)}"
        )
    if not np.isfinite(seen).all():
        raise InputError("an observation holds NaN or infinity")
    legal = mask == 1
    if np.count_nonzero(legal) != np.count_nonzero(mask != 0):
        raise InputError("a mask must hold only 0 and 1, or False and True")
    if not legal.any(axis=1).all():
        raise InputError("a mask allows no action: ask a policy only for the seat that is to act")
    return seen, np.ascontiguousarray(legal).view(np.int8)


def checked_summary(game: Game, summary: ArrayLike | None, count: int) -> Floats:
    """None stands for seats that have seen nothing yet."""
    blank = blank_summaries(game, count)
    given = blank if summary is None else np.asarray(summary)
    if given.shape != blank.shape or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise InputError(f"summary must hold finite numbers, as {list(blank.shape)}")
    return given.astype(np.float32, copy=False)


def given_views(views: Sequence[View] | None, masks: Mask) -> Sequence[View]:
    if views is None or len(views) != len(masks):
        raise InputError("search needs views=, with the acting seat's view for each position")
    return views


_ROUNDING = 1e-3


class Positions(NamedTuple):
    """Some positions. The functions are called only for a policy that needs them."""

    observation: Floats
    mask: Mask
    views: Callable[[], list[View]]
    episodes: Callable[[], Seeds]
    series: Callable[[], Seeds]
    recalled_views: Callable[[], list[View]]  # with all of the episode's events
    records: Callable[[], States]  # No policy may be given these.
    summary: Callable[[], Floats] | None = None  # Without it, the seats have seen nothing yet.

    @classmethod
    def plain(cls, observation: Floats, mask: Mask, summary: Floats | None = None) -> "Positions":
        """For a policy that needs nothing else."""
        plain = cls(observation, mask, *[_not_at_hand] * 5)
        return plain if summary is None else plain._replace(summary=summary.copy)


def _not_at_hand() -> NoReturn:
    raise InputError("here a policy can be given only observations and masks")


def new_episodes(count: int) -> Seeds:
    """Not from any seed, since duplicate deals and other environments may share that."""
    return np.uint64(secrets.randbits(63)) + np.arange(count, dtype=np.uint64)


def forget(policy: Policy, episodes: Seeds) -> None:
    if needs_episodes(policy) and hasattr(policy, "forget"):
        policy.forget(episodes)


def ask(
    policy: Policy,
    game: Game,
    positions: Positions,
    rng: np.random.Generator,
    *,
    forfeits: bool = False,
) -> Ints:
    """The policy's actions, checked.

    With `forfeits`, a masked action passes. What is no action at all still raises.
    """
    mask, needed = positions.mask, _needed_by(policy, game, positions, rng)
    if needs_views(policy):
        check_may_see_views(policy, game)
        needed["views"] = positions.views()
    # The policy may write to what it is given.
    chosen = np.asarray(policy.act(positions.observation, mask.copy(), rng, **needed))
    if chosen.shape != (len(mask),) or chosen.dtype.kind not in "iu":
        raise InputError(
            f"policy {name_of(policy)} must return {len(mask)} whole numbers,"
            f" not {chosen.dtype} of shape {chosen.shape}"
        )
    actions: Ints = chosen.astype(np.int64)
    bad = first_refused(mask, forfeits, np.arange(len(mask)), actions)
    if bad >= 0:
        raise game.illegal(actions[bad], mask[bad], f"policy {name_of(policy)}")
    return actions


def ask_probabilities(policy: WithProbabilities, game: Game, positions: Positions) -> Floats:
    mask, needed = positions.mask, _needed_by(policy, game, positions, np.random.default_rng(0))
    probabilities = policy.probabilities
    if needs_views(policy) and takes_views(probabilities):
        needed["views"] = positions.views()
    chances = np.asarray(probabilities(positions.observation, mask.copy(), **needed))
    if chances.shape != mask.shape or chances.dtype.kind not in "biuf":
        fault = f"be numbers of shape {mask.shape}, not {chances.dtype} of shape {chances.shape}"
    elif not ((chances >= 0).all() and (abs(chances.sum(axis=1) - 1) < _ROUNDING).all()):
        fault = "be at least 0 and sum to 1 in each row"
    elif (chances[mask == 0] > _ROUNDING).any():
        fault = "be 0 for illegal actions"
    else:
        return chances.astype(np.float32)
    raise InputError(f"the probabilities of policy {name_of(policy)} must {fault}")


def tells_behaviour(policy: Policy) -> bool:
    """One that needs views may play otherwise than its probabilities say, as search does."""
    # From Python 3.12, `isinstance` with a protocol misses what `Embodied` passes through.
    return hasattr(policy, "probabilities") and not needs_views(policy)


def ask_behaviour(
    policy: Policy, game: Game, positions: Positions, rng: np.random.Generator | None = None
) -> Doubles:
    """The chances with which it plays. For a greedy policy, those are not its probabilities.

    With `rng`, a policy that does not tell them gives 1 to the move that it makes this time.
    """
    if rng and not tells_behaviour(policy):
        return np.asarray(np.eye(len(game.actions))[ask(policy, game, positions, rng)])
    chances = ask_probabilities(with_probabilities(policy), game, positions) * positions.mask
    played = as_played(policy, chances).astype(np.float64)
    return np.asarray(played / played.sum(axis=1, keepdims=True))


def as_played(policy: Policy, probabilities: Floats) -> Floats:
    if not is_greedy(policy):
        return probabilities
    is_likeliest = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
    return np.asarray(is_likeliest, np.float32)


def with_probabilities(policy: Policy) -> WithProbabilities:
    if not hasattr(policy, "probabilities"):
        raise InputError(
            f"this needs the policy's probabilities, and {name_of(policy)} has no method"
            " probabilities(observation, action_mask)"
        )
    return cast(WithProbabilities, policy)


def takes_views(method: Callable[..., object]) -> bool:
    """A policy may need views to act, and still give probabilities from observations alone."""
    parameters = inspect.signature(method).parameters.values()
    return any(each.name == "views" or each.kind is each.VAR_KEYWORD for each in parameters)


def _needed_by(
    policy: Policy, game: Game, positions: Positions, rng: np.random.Generator
) -> dict[str, Any]:
    needed: dict[str, Any] = {"episodes": positions.episodes()} if needs_episodes(policy) else {}
    if needs_series(policy):
        needed["series"] = positions.series()
    if needs_summary(policy):
        summary, count = positions.summary, len(positions.mask)
        needed["summary"] = summary() if summary else blank_summaries(game, count)
    if needs_latest_events(policy):
        needed["latest_events"] = LatestEvents.of(positions.records())
    if needs_information_states(policy):
        information_state = game.form.information_state
        needed["information_states"] = [*map(information_state, positions.recalled_views())]
    if needs_histories(policy):
        needed["histories"] = [
            (view, imagined_history(game, states, view, int(rng.integers(2**63))))
            for states, view in zip(
                positions.records()[:, None], positions.recalled_views(), strict=True
            )
        ]
    return needed


class Visitor:
    """A policy in some episodes that no batch plays, each of which is a series of its own."""

    def __init__(self, policy: Policy, game: Game, count: int, rng: np.random.Generator) -> None:
        self._policy, self._audience = policy, Audience(game)
        self._episodes = new_episodes(count)
        keys = rng.integers(2**64, size=count if needs_series(policy) else 0, dtype=np.uint64)
        self._series = new_series(keys) if len(keys) else self._episodes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()

    def leave(self) -> None:
        forget(self._policy, self._episodes)
        forget_series(self._policy, self._series)

    def positions(
        self,
        observation: Floats,
        mask: Mask,
        views: Callable[[], list[View]],
        recalled_views: Callable[[], list[View]],
        records: Callable[[], States],
        summary: Callable[[], Floats] | None = None,
        which: Bools | slice = slice(None),
    ) -> Positions:
        episodes, series = self._episodes[which], self._series[which]
        if watches(self._policy):
            self._audience.show(self._policy, recalled_views(), series)
        return Positions(
            observation, mask, views, episodes.copy, series.copy, recalled_views, records, summary
        )


def probabilities_in(
    worlds: Worlds,
    policy: WithProbabilities,
    asked: Bools | bool = True,
    summaries: Floats | None = None,
) -> Floats:
    """Where it is not asked, or has no choice, they are the mask."""
    chances = worlds.masks.astype(np.float32)
    for rows in in_parts(asked & (chances @ np.ones(chances.shape[1], np.float32) > 1)):
        summary = None if summaries is None else summaries[rows]
        positions = Positions.plain(worlds.observations(rows), worlds.masks[rows], summary)
        chances[rows] *= ask_probabilities(policy, worlds.game, positions)
    return chances


def moves_in(
    worlds: Worlds, policy: Policy, options: Options, asked: Bools, rng: np.random.Generator
) -> Ints:
    """NOBODY where it is not asked. A policy with memory meets each position afresh."""
    rows, moves = np.flatnonzero(asked), np.full(len(worlds), NOBODY)
    own = worlds.copies(rows)

    def views() -> list[View]:
        pairs = zip(own.states, own.masks, strict=True)
        return [own.game.view(state, int(state.to_act), options, mask) for state, mask in pairs]

    seen = worlds.observations(rows)
    with Visitor(policy, worlds.game, len(rows), rng) as visitor:
        positions = visitor.positions(seen, own.masks, views, views, own.states.copy)
        moves[rows] = ask(policy, worlds.game, positions, rng)
    return moves
