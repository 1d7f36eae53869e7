"""Checks that a game is the same through every interface, and that its optional parts fit it."""

import copy
import itertools
import json
import pickle

import numpy as np

from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.seated import SeatedPolicy
from kyuuri_env.testing.playing import Perception, everything, random_play, random_positions


def check_all(episode: Episode, count: int, seed: int) -> None:
    _check_batch(episode, count, seed)
    _check_copy(episode, seed)
    _check_baselines(episode, count, seed)
    if episode.game.restore:
        _check_restore(episode, count, seed)
    if episode.game.dealt and not episode.game.match:
        _check_dealt(episode, count, seed)


def _check_batch(episode: Episode, count: int, seed: int) -> None:
    batch = Batch(episode.game, 1, [episode.options], [seed])
    step = batch.reset()
    for position in itertools.islice(random_play(episode, seed), count):
        if position.moves:
            step = batch.step(position.moves[-1:])
        is_over = episode.to_act == NOBODY
        agrees = step.done[0] == is_over and np.array_equal(step.rewards[0], episode.rewards)
        if not agrees or not (is_over or np.array_equal(batch.state()[0], episode.state())):
            raise position.fault(
                "a batch plays another game than a single environment with the same seed. A rule"
                " may depend on something outside its record."
            )


def _check_copy(episode: Episode, seed: int) -> None:
    *_, position = itertools.islice(random_play(episode, seed), 2)
    for twin in (copy.deepcopy(episode), pickle.loads(pickle.dumps(episode))):
        if everything(twin) != everything(episode):
            raise position.fault("a copy of the game differs from it.")


def _check_baselines(episode: Episode, count: int, seed: int) -> None:
    rng, baselines = np.random.default_rng(seed), resolved(episode.game.baselines)
    for position in random_positions(episode, count if baselines else 0, seed):
        if episode.to_act != NOBODY:
            observation, mask, view = Perception.of(episode, episode.to_act)
            try:
                for policy in baselines:
                    seated = SeatedPolicy(policy, episode.game, rng)
                    seated.action(observation[None].copy(), mask[None], view)
                    seated.end_episode()
            except InputError as error:
                raise position.fault(f"a baseline fails: {error}") from error


def _check_restore(episode: Episode, count: int, seed: int) -> None:
    for number, position in enumerate(random_positions(episode, count, seed)):
        seat = number % episode.options.num_players
        view = json.loads(json.dumps(episode.view(seat)))
        try:
            rebuilt = Episode.from_view(episode.game, view, number)
        except InputError as error:
            raise position.fault(
                f"`restore` does not rebuild seat {seat}'s view: {error}"
            ) from error
        if Perception.of(rebuilt, seat).frozen() != Perception.of(episode, seat).frozen():
            raise position.fault(f"after `restore`, seat {seat} has another observation or mask.")


def _check_dealt(episode: Episode, count: int, seed: int) -> None:
    """Plays the same episode from another seed, as a replay does."""
    game, replayed = episode.game, Episode(episode.game, episode.options)
    replayed.reset(seed + 1)
    for position in itertools.islice(random_play(episode, seed), 4 * count):
        if position.moves and replayed.to_act != NOBODY:
            replayed.step(position.moves[-1])
        if game.dealt and episode.to_act != NOBODY and (deal := game.dealt(episode.record)):
            replayed.fix(json.loads(json.dumps(deal)))
        if everything(replayed) != everything(episode):
            raise position.fault(
                "`dealt` and `arrange` do not repeat the deal, so replays would fail."
            )
