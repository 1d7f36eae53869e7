"""Which member of a mixture sits in each seat, by Bayes' rule on the moves that it has made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kyuuri_agents.search.cast import Cast
from kyuuri_env.core.contract.events import write_rows
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask

# The part of its moves that another player is taken to make at random. It may be a person.
_STRAYING = 0.1
# No member plays just as a person does, so each move counts as this part of one.
_TRUST = 0.7
_GUESSES = 4  # of the hidden cards


class SeenMoves(NamedTuple):
    """Choices that were made, each in one world or in several that guess at the hidden cards."""

    worlds: Worlds
    actions: Ints
    numbers: Ints  # Neighbours with the same number hold the same choice.
    positions: Ints  # the position that it came before


def likelihoods(chances: Floats, masks: Mask, actions: Ints) -> Doubles:
    """Of these actions. `chances` is `[..., N, A]`."""
    own = chances[..., np.arange(len(actions)), actions]
    return np.asarray((1 - _STRAYING) * own + _STRAYING / masks.sum(axis=1))


def seen_moves(
    guesses: Worlds, events: Sequence[Ints], rng: np.random.Generator
) -> SeenMoves | None:
    """All that came before these positions, as far as their events reach."""
    game, earlier = guesses.game, guesses.game.search.earlier
    if earlier is None:
        return None
    guessed, _ = guesses.redrawn(_GUESSES, rng)
    stretches = [
        (position, stretch)
        for position, states in enumerate(guessed.states.reshape(-1, _GUESSES))
        for stretch in earlier(states, events[position])
    ]
    if not stretches:
        return None
    longest = max(len(stretch.moves) for _, stretch in stretches)
    moves = np.full((len(stretches), longest), NOBODY)
    for index, (position, stretch) in enumerate(stretches):
        write_rows(stretch.states, events[position][: stretch.events])
        moves[index, : len(stretch.moves)] = stretch.moves
    worlds = Worlds.of_parts(game, [stretch.states for _, stretch in stretches])
    owners = np.arange(len(stretches)).repeat([len(stretch.states) for _, stretch in stretches])
    positions, parts = np.array([position for position, _ in stretches])[owners], []
    for step, actions in enumerate(moves[owners].T):
        rows = np.flatnonzero((actions != NOBODY) & (worlds.masks.sum(axis=1) > 1))
        numbers = owners[rows] * longest + step
        parts.append(SeenMoves(worlds.copies(rows), actions[rows], numbers, positions[rows]))
        worlds.play(actions)
    before, *columns = zip(*parts, strict=True)
    return SeenMoves(Worlds.joined(before), *map(np.concatenate, columns))


def beliefs(cast: Cast, seen: SeenMoves | None, is_seated: Bools) -> Doubles:
    """The chance of each member, for each `[position, seat]` that the cast `is_seated` in."""
    logs = np.tile(np.log(cast.weights), (*is_seated.shape, 1))
    if seen and len(rows := np.flatnonzero(is_seated[seen.positions, seen.worlds.to_act])):
        chances = cast.chances_of_all(seen.worlds, rows, played=False)
        by_world = likelihoods(chances, seen.worlds.masks[rows], seen.actions[rows]).T
        firsts = np.flatnonzero(np.diff(seen.numbers[rows], prepend=NOBODY))
        movers = seen.positions[rows[firsts]], seen.worlds.to_act[rows[firsts]]
        np.add.at(logs, movers, _TRUST * np.log(np.add.reduceat(by_world, firsts)))
    return np.asarray(softmax(logs[is_seated], axis=1))
