"""Checks of single positions, of rewards, and of what the seed decides."""

import itertools
import json
import warnings

import numpy as np

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.types import Floats, View
from kyuuri_env.testing.playing import (
    Fault,
    Position,
    everything,
    features_at,
    random_play,
    random_positions,
)

LONGEST_EPISODE = 200_000
_TOLERANCE = 1e-4
_SEEDS_TRIED, _POSITIONS_COMPARED, _EPISODES_ENDED = 24, 60, 8


def check_play(episode: Episode, count: int, seed: int, *, resampling: bool) -> None:
    """With `resampling`, that rule is run too, so that all six are."""
    for number, position in enumerate(random_positions(episode, count, seed)):
        _check_turn(position)
        _check_rewards(position)
        seat = number % episode.options.num_players
        for each in {seat, max(episode.to_act, 0)}:
            _check_vector(position, "observe", episode.game.observation, episode.observe(each))
            _check_view(position, each)
        _check_vector(position, "secrets", episode.game.secrets, episode.secrets(seat))
        if resampling and number % 5 == 0:
            episode.resample(seat, number)


def warn_of_unused_features(episode: Episode, count: int, seed: int) -> None:
    """Only a warning, since a feature may be rare."""
    layout, seats = episode.game.observation, range(episode.options.num_players)
    used = np.zeros(layout.size, bool)
    for _ in random_positions(episode, count, seed):
        used |= np.any([episode.observe(seat) for seat in seats], axis=0)
    for feature in (each for each in layout.features if not used[each.span].any()):
        warnings.warn(
            f"{episode.game.id}: the feature `{feature.name}` was 0 in all {count:,} positions, so"
            " `observe` may have forgotten it",
            stacklevel=3,
        )


def check_events(episode: Episode, count: int, seed: int) -> None:
    last_seen: dict[tuple[int, int], int] = {}
    for position in random_positions(episode, count, seed):
        events = [] if episode.to_act == NOBODY else episode.view(episode.to_act)["events"]
        key = position.seed, episode.to_act
        if events and events[0]["number"] > last_seen.get(key, -1) + 1:
            raise position.fault(
                f"seat {episode.to_act} has missed events since its previous decision, as only"
                f" {len(events)} are kept. Keep more with record_dtype(events=...)."
            )
        last_seen[key] = events[-1]["number"] if events else -1


def check_ends(episode: Episode, seed: int) -> None:
    for each in range(seed, seed + _EPISODES_ENDED):
        for position in random_play(episode, each):
            _check_turn(position)
            _check_rewards(position)
            if len(position.moves) == LONGEST_EPISODE:
                raise position.fault(
                    "the episode does not end. Call finish(state), or truncate(state) at a limit."
                )


def check_seeds(episode: Episode, seed: int) -> None:
    def played(deal: int) -> list[object]:
        """With the same moves for every deal, where that is possible."""
        episode.reset(deal)
        rng = np.random.default_rng(0)
        seen: list[object] = [everything(episode)]
        while episode.to_act != NOBODY and len(seen) < _POSITIONS_COMPARED:
            episode.step(rng.choice(np.flatnonzero(episode.mask(episode.to_act))))
            seen.append(everything(episode))
        return seen

    first = played(seed)
    if any(played(seed) != first for _ in range(4)):
        raise Fault(
            "the same seed gives different games, so the seed is ignored somewhere. Draw every"
            " random number from state.seed, with below, uniform or shuffle, and not np.random."
        )
    others = itertools.islice(itertools.count(seed + 1), _SEEDS_TRIED)
    seeds_differ = any(played(each) != first for each in others)
    if seeds_differ and not episode.game.has_chance:
        raise Fault("it declares has_chance=False, but other seeds give other games.")
    if episode.game.has_chance and not seeds_differ:
        raise Fault(
            f"the seed is ignored: {_SEEDS_TRIED} seeds all give the same game. Deal from"
            " state.seed, or declare Game(has_chance=False)."
        )


def _check_turn(position: Position) -> None:
    episode = position.episode
    if not NOBODY <= episode.to_act < episode.options.num_players:
        raise position.fault(f"state.to_act is {episode.to_act}, which is out of range for a seat.")
    if episode.to_act == NOBODY and not position.moves:
        raise position.fault("`start` ends the episode before anyone has moved.")
    if episode.to_act != NOBODY and not set(episode.mask(episode.to_act).tolist()) <= {0, 1}:
        raise position.fault("`legal` writes a number other than 0 and 1 into the mask.")


def _check_rewards(position: Position) -> None:
    episode = position.episode
    rewards, shares = episode.rewards, episode.record.shares[: episode.options.num_players]
    is_over, is_contest = episode.to_act == NOBODY, episode.options.num_players > 1
    is_zero_sum = abs(rewards.sum()) <= _TOLERANCE * max(np.abs(rewards).max(), 1)
    if is_over and shares.min() < 0:
        raise position.fault(
            f"the shares of the win are {shares.tolist()}, and each must lie between 0 and 1. Scale"
            " them by the most that a seat can win or lose."
        )
    if is_contest and is_over and not abs(shares.sum() - 1) <= _TOLERANCE:
        raise position.fault(
            f"the rewards are not zero-sum, since the shares of the win are {shares.tolist()} and"
            " must sum to 1. Set them, and then call finish(state); in a draw, give every seat 1."
        )
    if not np.isfinite(rewards).all() or (is_contest and not is_zero_sum):
        raise position.fault(
            f"the rewards {rewards.tolist()} are not zero-sum. Pay them only with pay_progress and"
            " finish."
        )
    if not episode.record.dense and not is_over and rewards.any():
        raise position.fault('a reward is paid before the end, although reward is "win".')


def _check_vector(position: Position, rule: str, layout: Layout, vector: Floats) -> None:
    outside = ~((vector >= 0) & (vector <= 1))
    if outside.any():
        raise position.fault(
            f"`{rule}` writes {vector[outside][0]:g} into {features_at(layout, outside)}, and every"
            " feature must lie between 0 and 1. Divide it by its highest value."
        )


def _check_view(position: Position, seat: int) -> None:
    episode, game = position.episode, position.episode.game
    own_keys = set(game.describe(episode.record, seat)) if game.describe else set()
    if taken := own_keys & {*View.__annotations__, "observation"}:
        raise position.fault(f"`describe` gives the key {min(taken)!r}, which views already have.")
    view = episode.view(seat)
    for key, value in view.items():
        if not _is_plain(value):
            raise position.fault(
                f"the view's {key!r} is {value!r}, which does not survive JSON. Convert NumPy's"
                " values with int() or .tolist(), and use lists for tuples."
            )
    if game.text and not isinstance(game.text(view), str):
        raise position.fault("`text` must return a string.")


def _is_plain(value: object) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError):
        return False
