"""What a policy is, and the abilities that it may have besides."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeGuard, runtime_checkable

import numpy as np

from kyuuri_env.core.types import Floats, Ints, Mask, Seeds, View


@runtime_checkable
class Policy(Protocol):
    """Chooses actions for many positions at once. Any object with this `act` is a policy.

    It may also have a `name`, and the abilities of `WithProbabilities`, `WithViews`,
    `WithMemory`, `WithSeries`, `WithSummary` and `WithInformationStates`.
    """

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        """Returns a legal action for each position, as `[N]` whole numbers.

        Args:
            observation: `[N, D]`, what the acting seat sees in each position.
            action_mask: `[N, A]`, with 1 for each legal action.
            rng: The source of any randomness, so that a seed repeats the games.
        """


@runtime_checkable
class WithProbabilities(Policy, Protocol):
    """A policy that can say how likely each action is."""

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        """Returns `[N, A]` probabilities, which are 0 for illegal actions.

        For a greedy checkpoint they are still the network's softmax, although its `act` always
        takes the most likely action.
        """


class WithViews(Policy, Protocol):
    """A policy that sets `needs_views = True`, and so is also given the acting seats' views."""

    needs_views: bool

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None = None,
    ) -> Ints: ...


class WithMemory(Policy, Protocol):
    """A policy that sets `needs_episodes = True`, and so can remember each seat's episode.

    Its `act` and `probabilities` are also given `episodes=`: a uint64 for each position, which is
    the same for one seat throughout one episode, and for nothing else.
    """

    needs_episodes: bool

    def forget(self, episodes: Seeds) -> None:
        """Optional. Is called when episodes that the policy was asked about have ended."""


class WithSeries(Policy, Protocol):
    """A policy that sets `needs_series = True`, and so knows when the same players meet again.

    Its `act` and `probabilities` are also given `series=`: a uint64 for each position, which is the
    same for one seat throughout one series, and for nothing else. Its lowest 32 bits are random and
    follow from the seed, so a policy can take its traits for the series from them.
    """

    needs_series: bool

    def watch(self, views: Sequence[View], series: Seeds) -> None:
        """Optional. Gets its seats' views before it acts, at an episode's end, and at other times.

        Their `events` are those that it has not been given yet, so it gets each exactly once.
        """

    def forget_series(self, series: Seeds) -> None:
        """Optional. Is called when series that the policy was told of have ended."""


class WithSummary(Policy, Protocol):
    """A policy that sets `needs_summary = True`, and so can adapt to the players at its table.

    Its `act` and `probabilities` are also given `summary=`: `[N, S]`, the game's summary of the
    others' public moves in the series so far. In the games that a search imagines, it is all 0.
    """

    needs_summary: bool


class WithInformationStates(Policy, Protocol):
    """A policy that sets `needs_information_states = True`, such as a table from a solver.

    Its `act` and `probabilities` are also given `information_states=`: a string for each position.
    """

    needs_information_states: bool


def needs_information_states(policy: Policy) -> TypeGuard[WithInformationStates]:
    return bool(getattr(policy, "needs_information_states", False))


def needs_histories(policy: Policy) -> bool:
    """For OpenSpiel's policies: `histories=` holds views, with steps that might have led there."""
    return bool(getattr(policy, "_needs_histories", False))


def needs_recall(policy: Policy) -> bool:
    return needs_information_states(policy) or needs_histories(policy)


def may_skip_forced(policies: Sequence[Policy]) -> bool:
    """Not if one of them must be shown every event, since some would pass unseen."""
    return not any(needs_recall(each) or follows_every_move(each) for each in policies)


def needs_episodes(policy: Policy) -> TypeGuard[WithMemory]:
    return bool(getattr(policy, "needs_episodes", False))


def needs_series(policy: Policy) -> TypeGuard[WithSeries]:
    return bool(getattr(policy, "needs_series", False))


def watches(policy: Policy) -> TypeGuard[WithSeries]:
    return needs_series(policy) and callable(getattr(policy, "watch", None))


def needs_summary(policy: Policy) -> TypeGuard[WithSummary]:
    return bool(getattr(policy, "needs_summary", False))


def follows_every_move(policy: Policy) -> bool:
    return watches(policy) or needs_summary(policy)


def needs_latest_events(policy: Policy) -> bool:
    """For compiled players: `latest_events=` holds the events of their views, as arrays."""
    return bool(getattr(policy, "_needs_latest_events", False))


def has_traits(policy: Policy) -> bool:
    """For casual players: the series only picks their traits, and they remember nothing."""
    return bool(getattr(policy, "_has_traits", False))


def needs_views(policy: Policy) -> TypeGuard[WithViews]:
    return bool(getattr(policy, "needs_views", False))


# The further arguments of `act`, and whether a policy needs each.
NEEDS: dict[str, Callable[[Policy], bool]] = {
    "episodes": needs_episodes,
    "series": needs_series,
    "summary": needs_summary,
    "views": needs_views,
    "information_states": needs_information_states,
    "histories": needs_histories,
    "latest_events": needs_latest_events,
}


def needs_more_than_observations(policy: Policy) -> bool:
    """A summary does not count, since a blank one is always at hand."""
    return any(needs(policy) for needs in NEEDS.values() if needs is not needs_summary)


def has_memory(policy: Policy) -> bool:
    """Its answer may depend on what it was asked before."""
    return needs_episodes(policy) or needs_series(policy)


def is_greedy(policy: Policy) -> bool:
    """Whether it always plays the most likely action of its `probabilities`."""
    return getattr(policy, "greedy", False) is True


def name_of(policy: object) -> str:
    return str(getattr(policy, "name", type(policy).__name__))


def unaided(policy: Policy) -> Policy:
    """The policy without its search, if it has one. It mostly plays the same."""
    return getattr(policy, "unaided", policy)


def fingerprint_of(policy: Policy) -> str:
    """Tells apart the weights that one name has stood for. Empty for a policy without any."""
    return str(getattr(policy, "_fingerprint", ""))
