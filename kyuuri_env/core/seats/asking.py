"""Asks a policy for its moves or its probabilities, and checks what goes in and what comes out."""

import functools
import inspect
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
from numpy.typing import ArrayLike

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
    needs_views,
)
from kyuuri_env.core.contract.state import NOBODY, OwnsItsArrays
from kyuuri_env.core.engine.base_batch import BaseBatch
from kyuuri_env.core.engine.cpu.sampling import first_refused
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.engine.recall import continued, imagined_history
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.engine.worlds import Worlds, in_parts
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Bools, Doubles, Event, Floats, Ints, Mask, Seeds, States, View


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
    recalled_views: Callable[[], list[View]]  # with all of the episode's events
    records: Callable[[], States]  # No policy may be given these.

    @classmethod
    def plain(cls, observation: Floats, mask: Mask) -> "Positions":
        """For a policy that needs nothing else."""
        return cls(observation, mask, _not_at_hand, _not_at_hand, _not_at_hand, _not_at_hand)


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
        if not game.policies_see_views:
            raise InputError(
                f"policy {name_of(policy)} needs views, which in {game.id} would tell it more than"
                " its body perceives"
            )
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
    if needs_views(policy) and _takes_views(probabilities):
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


def _takes_views(method: Callable[..., object]) -> bool:
    """A policy may need views to act, and still give probabilities from observations alone."""
    parameters = inspect.signature(method).parameters.values()
    return any(each.name == "views" or each.kind is each.VAR_KEYWORD for each in parameters)


def _needed_by(
    policy: Policy, game: Game, positions: Positions, rng: np.random.Generator
) -> dict[str, Any]:
    needed: dict[str, Any] = {"episodes": positions.episodes()} if needs_episodes(policy) else {}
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


class SeatedPolicy:
    """A policy in one seat of one game, which it plays an episode at a time."""

    def __init__(self, policy: Policy, game: Game, rng: np.random.Generator) -> None:
        self._policy, self._game, self._rng = policy, game, rng
        self._episode: Seeds | None = None
        self._events: Sequence[Event] = ()

    def action(self, observation: Floats, mask: Mask, view: View | None = None) -> int:
        """The first two arguments are batches of one."""
        positions = self.positions(observation, mask, view)
        return int(ask(self._policy, self._game, positions, self._rng)[0])

    def positions(self, observation: Floats, mask: Mask, view: View | None) -> Positions:
        if self._episode is None:
            self._episode = new_episodes(1)
        views, game = [view] if view else [], self._game
        return Positions(
            observation,
            mask,
            views.copy,
            self._episode.copy,
            lambda: [self._recalled(each) for each in views],
            lambda: np.array([Episode.from_view(game, each, 0).record for each in views]),
        )

    def _recalled(self, view: View) -> View:
        view = continued(self._events, view)
        self._events = view["events"]
        return view

    def end_episode(self) -> None:
        episode, self._episode, self._events = self._episode, None, ()
        if episode is not None:
            forget(self._policy, episode)


def probabilities_in(
    worlds: Worlds, policy: WithProbabilities, asked: Bools | bool = True
) -> Floats:
    """Where it is not asked, or has no choice, they are the mask."""
    chances = worlds.masks.astype(np.float32)
    for rows in in_parts(asked & (chances @ np.ones(chances.shape[1], np.float32) > 1)):
        positions = Positions.plain(worlds.observations(rows), worlds.masks[rows])
        chances[rows] *= ask_probabilities(policy, worlds.game, positions)
    return chances


def moves_in(
    worlds: Worlds, policy: Policy, options: Options, asked: Bools, rng: np.random.Generator
) -> Ints:
    """NOBODY where it is not asked. A policy with memory meets each position afresh."""
    rows, moves = np.flatnonzero(asked), np.full(len(worlds), NOBODY)
    own, episodes = worlds.copies(rows), new_episodes(len(rows))

    def views() -> list[View]:
        pairs = zip(own.states, own.masks, strict=True)
        return [own.game.view(state, int(state.to_act), options, mask) for state, mask in pairs]

    seen = worlds.observations(rows)
    positions = Positions(seen, own.masks, views, episodes.copy, views, own.states.copy)
    moves[rows] = ask(policy, worlds.game, positions, rng)
    forget(policy, episodes)
    return moves


class SeatedPolicies(OwnsItsArrays):
    """Asks them for moves. For those that need it, it numbers and recalls each seat's episodes."""

    def __init__(self, batch: BaseBatch, policies: Sequence[Policy]) -> None:
        self.policies, self._batch = policies, batch
        seats = batch.num_envs, batch.max_players
        self._episodes: Seeds = np.zeros(seats, np.uint64)
        # Which policy has been given that number.
        self._holders: Ints = np.full(seats, NOBODY)
        self._has_numbered = False
        # By row and seat: the events up to its last decision.
        self._events: dict[int, dict[int, Sequence[Event]]] = {}

    def choose(
        self, who: Ints, rows: Ints, step: Step, rng: np.random.Generator, *, forfeits: bool = False
    ) -> Ints:
        """An action for each position of `step`, which shows `rows` of the batch.

        `who` holds an index into the policies for each. Where it is negative, the caller chooses.
        """
        actions = np.zeros(len(who), np.int64)
        for index, policy in enumerate(self.policies):
            own = np.flatnonzero(who == index)
            if len(own):
                seen = step.seat[own], step.observation[own], step.action_mask[own]
                positions = self.positions(index, rows[own], *seen)
                actions[own] = ask(policy, self._batch.game, positions, rng, forfeits=forfeits)
        return actions

    def positions(
        self, index: int, rows: Ints, seats: Ints, observation: Floats, mask: Mask
    ) -> Positions:
        """For the policy with that index, about the seats to act in these rows."""
        return Positions(
            observation,
            mask,
            functools.partial(self._batch.views, rows),
            functools.partial(self._numbers, index, rows, seats),
            functools.partial(self.recall, rows),
            functools.partial(self._batch.records, rows),
        )

    def recall(self, rows: Ints) -> list[View]:
        """The views of the seats to act, with all events. It must see each of a seat's turns."""
        views = []
        for row, view in zip(rows.tolist(), self._batch.views(rows), strict=True):
            by_seat = self._events.setdefault(row, {})
            views.append(continued(by_seat.get(view["seat"], ()), view))
            by_seat[view["seat"]] = views[-1]["events"]
        return views

    def end_episodes(self, rows: Ints) -> None:
        for row in rows.tolist() if self._events else ():
            self._events.pop(row, None)
        if not self._has_numbered:
            return
        holders, self._holders[rows] = self._holders[rows], NOBODY
        for index in np.unique(holders[holders != NOBODY]):
            forget(self.policies[index], self._episodes[rows][holders == index])

    def _numbers(self, index: int, rows: Ints, seats: Ints) -> Seeds:
        self._has_numbered = True
        is_new = self._holders[rows, seats] != index
        new = rows[is_new], seats[is_new]
        self._episodes[new], self._holders[new] = new_episodes(int(is_new.sum())), index
        return np.asarray(self._episodes[rows, seats])
