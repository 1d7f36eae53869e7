"""Wraps a game's rules in compiled loops. Nothing here checks its arguments: callers do.

Batch kernels work on `states[rows[i]]` and write their results at index `i`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from kyuuri_env.core.chance import draw, next_seed
from kyuuri_env.core.compiled import jitable, kernel, wide
from kyuuri_env.core.events import FORFEIT, log
from kyuuri_env.core.native import CALLER, UNIFORM, run_script
from kyuuri_env.core.prefetch import prefetch
from kyuuri_env.core.record import NOBODY, collect_rewards, forfeit
from kyuuri_env.core.sampling import random_legal
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, Seeds, State, States

_PREFETCH_AHEAD = 3


class Rules(NamedTuple):
    """A game's `jitable` functions. Vectors and masks arrive filled with zeros."""

    # (state): deals a configured blank record from its seed.
    start: Callable[[State], None]
    # (state, seat, mask): marks what `seat` may do on its turn.
    legal: Callable[[State, int, Mask], None]
    # (state, action): plays a legal action for the seat to act.
    apply: Callable[[State, int], None]
    # (state, seat, vector)
    observe: Callable[[State, int, Floats], None]
    secrets: Callable[[State, int, Floats], None]
    # (state, seat): redraws from the record's new seed all that `seat` cannot know.
    resample: Callable[[State, int], None]


@dataclass(frozen=True)
class Driver:
    begin: Callable[..., None]
    advance: Callable[..., None]
    observe: Callable[..., None]
    secrets: Callable[..., None]
    resample: Callable[..., None]
    # For a single game, where each argument's half microsecond counts.
    play_one: Callable[..., int]
    observe_one: Callable[..., None]
    legal_one: Callable[..., None]


@jitable
def clear(values: Any) -> None:
    for index in range(len(values)):
        values[index] = 0


@jitable
def _prefetch_ahead(states: States, rows: Ints, index: int) -> None:
    last = len(rows) - 1
    prefetch(states[rows[min(index + 2 * _PREFETCH_AHEAD, last)]])
    # That record has arrived by now, and says where its next event will go.
    near = states[rows[min(index + _PREFETCH_AHEAD, last)]]
    prefetch(near.events[near.event_count % len(near.events)])


@jitable
def _only_action(mask: Mask) -> int:
    count = last = 0
    for action in range(len(mask)):
        count += mask[action]
        last += mask[action] * action
    return last if count == 1 else NOBODY


def build_driver(rules: Rules, name: str, package: str) -> Driver:
    start, legal, apply, write_observation, write_secrets, redraw = rules

    def begin(
        states: States, rows: Ints, templates: States, variants: Ints, seeds: Seeds, masks: Mask
    ) -> None:
        for index, row in enumerate(rows):
            states[row] = templates[variants[row]]
            state = states[row]
            state.seed = seeds[index]
            start(state)
            clear(masks[row])
            legal(state, wide(state.to_act), masks[row])

    def advance(
        states: States,
        finals: States,
        templates: States,
        variants: Ints,
        masks: Mask,
        skip_forced: bool,
        who: Ints,
        scripts: Ints,
        until_paid: bool,
        key: int,
        rows: Ints,
        actions: Ints,
        seats: Ints,
        observations: Floats,
        action_masks: Mask,
        rewards: Floats,
        shares: Floats,
        terminated: Bools,
        truncated: Bools,
        done: Bools,
    ) -> None:
        """Plays an action, then all that are forced or scripted, but none of a restarted game."""
        for index, row in enumerate(rows):
            _prefetch_ahead(states, rows, index)
            state, mask, action = states[row], masks[row], actions[index]
            over, moves = False, 0
            while action != NOBODY:
                if mask[action]:
                    apply(state, action)
                else:
                    resign(state, wide(state.to_act))
                over = state.to_act == NOBODY
                if over:
                    finals[row] = state
                    states[row] = templates[variants[row]]
                    state.seed = next_seed(finals[row].seed)
                    start(state)
                seat = wide(state.to_act)
                clear(mask)
                legal(state, seat, mask)

                pauses = over or not len(who) or (until_paid and state.earned[0] != 0)
                policy = NOBODY if pauses else who[row, seat]
                address = CALLER if policy == NOBODY else scripts[policy, 0]
                unasked = address != CALLER or (skip_forced and not over)
                action = _only_action(mask) if unasked else NOBODY
                moves += 1
                if action == NOBODY and address == UNIFORM:
                    action = random_legal(draw(key, row), moves, mask)
                elif action == NOBODY:
                    clear(observations[index])
                    write_observation(state, seat, observations[index])
                    if address != CALLER:
                        script = (address, scripts[policy, 1], scripts[policy, 2])
                        action = run_script(
                            script, observations[index], mask, draw(draw(key, row), moves)
                        )

            played = finals[row] if over else state
            done[index], truncated[index] = over, played.truncated
            terminated[index] = over and not played.truncated
            collect_rewards(played, rewards[index])
            for each in range(shares.shape[1]):
                shares[index, each] = played.shares[each] if over else 0
            seats[index] = state.to_act
            for each in range(len(mask)):
                action_masks[index, each] = mask[each]

    def observe(states: States, rows: Ints, seats: Ints, observations: Floats) -> None:
        for index, row in enumerate(rows):
            clear(observations[index])
            write_observation(states[row], seats[index], observations[index])

    def secrets(states: States, rows: Ints, seats: Ints, vectors: Floats) -> None:
        for index, row in enumerate(rows):
            _prefetch_ahead(states, rows, index)
            clear(vectors[index])
            write_secrets(states[row], seats[index], vectors[index])

    def resample(states: States, seat: int, seeds: Seeds, masks: Mask) -> None:
        for row in range(len(states)):
            state = states[row]
            state.seed = seeds[row]
            redraw(state, seat)
            clear(masks[row])
            if state.to_act != NOBODY:
                legal(state, wide(state.to_act), masks[row])

    def play_one(states: States, action: int, mask: Mask, rewards: Floats) -> int:
        state = states[0]
        if mask[action]:
            apply(state, action)
        else:
            resign(state, wide(state.to_act))
        collect_rewards(state, rewards)
        clear(mask)
        if state.to_act != NOBODY:
            legal(state, wide(state.to_act), mask)
        return wide(state.to_act)

    def observe_one(states: States, seat: int, observation: Floats) -> None:
        write_observation(states[0], seat, observation)

    def legal_one(states: States, seat: int, mask: Mask) -> None:
        clear(mask)
        legal(states[0], seat, mask)

    loops: list[Callable[..., Any]]
    loops = [begin, advance, observe, secrets, resample, play_one, observe_one, legal_one]
    return Driver(**{loop.__name__: kernel(loop, variant=name, uses=(package,)) for loop in loops})


@jitable
def resign(state: State, seat: int) -> None:
    log(state, (FORFEIT, seat))
    forfeit(state, seat)
