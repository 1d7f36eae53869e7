"""Checks that a game is the same through every interface, and that its optional parts fit it."""

import copy
import itertools
import json
import pickle

import numpy as np

from kyuuri_env.core.asking import SeatedPolicy
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.parts import resolved
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.table import Table
from kyuuri_env.testing.playing import Perception, episode, everything, random_positions


def check_all(table: Table, count: int, seed: int) -> None:
    _check_batch(table, count, seed)
    _check_copy(table, seed)
    _check_baselines(table, count, seed)
    if table.game.restore:
        _check_restore(table, count, seed)
    if table.game.dealt and not table.game.match:
        _check_dealt(table, count, seed)


def _check_batch(table: Table, count: int, seed: int) -> None:
    batch = Batch(table.game, 1, [table.options], [seed])
    step = batch.reset()
    for position in itertools.islice(episode(table, seed), count):
        if position.moves:
            step = batch.step(position.moves[-1:])
        is_over = table.to_act == NOBODY
        agrees = step.done[0] == is_over and np.array_equal(step.rewards[0], table.rewards)
        if not agrees or not (is_over or np.array_equal(batch.state()[0], table.state())):
            raise position.fault(
                "a batch plays another game than a single environment with the same seed. A rule"
                " may depend on something outside its record."
            )


def _check_copy(table: Table, seed: int) -> None:
    *_, position = itertools.islice(episode(table, seed), 2)
    for twin in (copy.deepcopy(table), pickle.loads(pickle.dumps(table))):
        if everything(twin) != everything(table):
            raise position.fault("a copy of the game differs from it.")


def _check_baselines(table: Table, count: int, seed: int) -> None:
    rng, baselines = np.random.default_rng(seed), resolved(table.game.baselines)
    for position in random_positions(table, count if baselines else 0, seed):
        if table.to_act != NOBODY:
            observation, mask, view = Perception.of(table, table.to_act)
            try:
                for policy in baselines:
                    seated = SeatedPolicy(policy, table.game, rng)
                    seated.action(observation[None].copy(), mask[None], view)
                    seated.end_episode()
            except InputError as error:
                raise position.fault(f"a baseline fails: {error}") from error


def _check_restore(table: Table, count: int, seed: int) -> None:
    for number, position in enumerate(random_positions(table, count, seed)):
        seat = number % table.options.num_players
        view = json.loads(json.dumps(table.view(seat)))
        try:
            rebuilt = Table.from_view(table.game, view, number)
        except InputError as error:
            raise position.fault(
                f"`restore` does not rebuild seat {seat}'s view: {error}"
            ) from error
        if Perception.of(rebuilt, seat).frozen() != Perception.of(table, seat).frozen():
            raise position.fault(f"after `restore`, seat {seat} has another observation or mask.")


def _check_dealt(table: Table, count: int, seed: int) -> None:
    """Plays the same episode from another seed, as a replay does."""
    game, replayed = table.game, Table(table.game, table.options)
    replayed.reset(seed + 1)
    for position in itertools.islice(episode(table, seed), 4 * count):
        if position.moves and replayed.to_act != NOBODY:
            replayed.step(position.moves[-1])
        if game.dealt and table.to_act != NOBODY and (deal := game.dealt(table.record)):
            replayed.fix(json.loads(json.dumps(deal)))
        if everything(replayed) != everything(table):
            raise position.fault(
                "`dealt` and `arrange` do not repeat the deal, so replays would fail."
            )
