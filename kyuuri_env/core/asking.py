"""Asks a policy for its moves, and checks the answers."""

import inspect
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from kyuuri_env.core.cpu.sampling import first_refused
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import (
    Policy,
    WithProbabilities,
    is_greedy,
    name_of,
    needs_episodes,
    needs_histories,
    needs_information_states,
    needs_views,
)
from kyuuri_env.core.recall import continued, imagined_history
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import Doubles, Event, Floats, Ints, Mask, Seeds, States, View

_ROUNDING = 1e-3


class Question(NamedTuple):
    """Some positions. The functions are called only for a policy that needs them."""

    observation: Floats
    mask: Mask
    views: Callable[[], list[View]]
    episodes: Callable[[], Seeds]
    recalled_views: Callable[[], list[View]]  # with all of the episode's events
    records: Callable[[], States]  # No policy may be given these.

    @classmethod
    def plain(cls, observation: Floats, mask: Mask) -> "Question":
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
    question: Question,
    rng: np.random.Generator,
    *,
    forfeits: bool = False,
) -> Ints:
    """The policy's actions, checked.

    With `forfeits`, a masked action passes. What is no action at all still raises.
    """
    mask, needed = question.mask, _needed_by(policy, game, question, rng)
    if needs_views(policy):
        if not game.policies_see_views:
            raise InputError(
                f"policy {name_of(policy)} needs views, which in {game.id} would tell it more than"
                " its body perceives"
            )
        needed["views"] = question.views()
    # The policy may write to what it is given.
    chosen = np.asarray(policy.act(question.observation, mask.copy(), rng, **needed))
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


def ask_probabilities(policy: WithProbabilities, game: Game, question: Question) -> Floats:
    mask, needed = question.mask, _needed_by(policy, game, question, np.random.default_rng(0))
    probabilities = policy.probabilities
    if needs_views(policy) and _takes_views(probabilities):
        needed["views"] = question.views()
    chances = np.asarray(probabilities(question.observation, mask.copy(), **needed))
    if chances.shape != mask.shape or chances.dtype.kind not in "biuf":
        fault = f"be numbers of shape {mask.shape}, not {chances.dtype} of shape {chances.shape}"
    elif not ((chances >= 0).all() and (abs(chances.sum(axis=1) - 1) < _ROUNDING).all()):
        fault = "be at least 0 and sum to 1 in each row"
    elif (chances[mask == 0] > _ROUNDING).any():
        fault = "be 0 for illegal actions"
    else:
        return chances.astype(np.float32)
    raise InputError(f"the probabilities of policy {name_of(policy)} must {fault}")


def ask_behaviour(policy: Policy, game: Game, question: Question) -> Doubles:
    """The chances with which it plays. For a greedy policy, those are not its probabilities."""
    chances = ask_probabilities(with_probabilities(policy), game, question) * question.mask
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
    policy: Policy, game: Game, question: Question, rng: np.random.Generator
) -> dict[str, Any]:
    needed: dict[str, Any] = {"episodes": question.episodes()} if needs_episodes(policy) else {}
    if needs_information_states(policy):
        information_state = game.form.information_state
        needed["information_states"] = [*map(information_state, question.recalled_views())]
    if needs_histories(policy):
        needed["histories"] = [
            (view, imagined_history(game, states, view, int(rng.integers(2**63))))
            for states, view in zip(
                question.records()[:, None], question.recalled_views(), strict=True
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
        question = self.question(observation, mask, view)
        return int(ask(self._policy, self._game, question, self._rng)[0])

    def question(self, observation: Floats, mask: Mask, view: View | None) -> Question:
        if self._episode is None:
            self._episode = new_episodes(1)
        views, game = [view] if view else [], self._game
        return Question(
            observation,
            mask,
            views.copy,
            self._episode.copy,
            lambda: [self._recalled(each) for each in views],
            lambda: np.array([Table.from_view(game, each, 0).record for each in views]),
        )

    def _recalled(self, view: View) -> View:
        view = continued(self._events, view)
        self._events = view["events"]
        return view

    def end_episode(self) -> None:
        episode, self._episode, self._events = self._episode, None, ()
        if episode is not None:
            forget(self._policy, episode)
