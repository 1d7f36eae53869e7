"""The one step of one game, on which batches, single games and search are all built.

These functions are jitable, and know nothing of the device that runs them. None checks its
arguments: callers do.
"""

from collections.abc import Callable
from typing import NamedTuple

from kyuuri_env.core.contract.chance import next_seed
from kyuuri_env.core.contract.events import FORFEIT, log
from kyuuri_env.core.contract.game import Rules
from kyuuri_env.core.contract.state import NOBODY, clear, collect_rewards, forfeit
from kyuuri_env.core.engine.masks import copy_mask, only_action
from kyuuri_env.core.engine.step import StepArrays
from kyuuri_env.core.jit.compiled import jitable, pasted, wide
from kyuuri_env.core.types import Floats, Ints, Key, Mask, State, States


class Slots(NamedTuple):
    """The memory of some games. Each has one row, in which its episodes follow each other."""

    states: States
    masks: Mask  # of the seat to act
    finals: States  # the episode that ended last
    variants: Ints  # which of the templates its episodes start from
    templates: States  # a blank record for each set of options


class Transition(NamedTuple):
    # (slots, row, seed): starts an episode.
    reset: Callable[[Slots, int, Key], None]
    # (state, action, mask): one move. An action that the mask forbids forfeits the game.
    play: Callable[[State, int, Mask], None]
    # (slots, row, action, skip_forced) -> whether the episode ended, and the moves played.
    # It plays the action, then perhaps all forced moves, and restarts a game that ends.
    step: Callable[[Slots, int, int, bool], tuple[bool, int]]
    # (state, seat, out)
    observe: Callable[[State, int, Floats], None]
    secrets: Callable[[State, int, Floats], None]
    legal: Callable[[State, int, Mask], None]
    # (state, seat, seed, mask): draws all that the seat cannot know afresh.
    determinize: Callable[[State, int, Key, Mask], None]


def build_transition(rules: Rules) -> Transition:
    start, mark_legal, apply, write_observation, write_secrets, resample = rules

    @pasted
    def legal(state: State, seat: int, mask: Mask) -> None:
        clear(mask)
        if seat != NOBODY:
            mark_legal(state, seat, mask)

    @pasted
    def reset(slots: Slots, row: int, seed: Key) -> None:
        slots.states[row] = slots.templates[slots.variants[row]]
        state = slots.states[row]
        state.seed = seed
        start(state)
        legal(state, wide(state.to_act), slots.masks[row])

    @pasted
    def play(state: State, action: int, mask: Mask) -> None:
        if mask[action]:
            apply(state, action)
        else:
            resign(state, wide(state.to_act))
        legal(state, wide(state.to_act), mask)

    @pasted
    def step(slots: Slots, row: int, action: int, skip_forced: bool) -> tuple[bool, int]:
        state, mask, moves = slots.states[row], slots.masks[row], 0
        while action != NOBODY:
            play(state, action, mask)
            moves += 1
            if state.to_act == NOBODY:
                slots.finals[row] = state
                reset(slots, row, next_seed(state.seed))
                return True, moves
            action = only_action(mask) if skip_forced else NOBODY
        return False, moves

    @pasted
    def observe(state: State, seat: int, out: Floats) -> None:
        clear(out)
        write_observation(state, seat, out)

    @pasted
    def secrets(state: State, seat: int, out: Floats) -> None:
        clear(out)
        write_secrets(state, seat, out)

    @pasted
    def determinize(state: State, seat: int, seed: Key, mask: Mask) -> None:
        state.seed = seed
        resample(state, seat)
        legal(state, wide(state.to_act), mask)

    return Transition(reset, play, step, observe, secrets, legal, determinize)


@jitable
def resign(state: State, seat: int) -> None:
    log(state, (FORFEIT, seat))
    forfeit(state, seat)


@jitable
def report(slots: Slots, row: int, ended: bool, out: StepArrays, index: int) -> None:
    """Writes all of a step's result but the observation into row `index` of `out`."""
    state, mask = slots.states[row], slots.masks[row]
    played = slots.finals[row] if ended else state
    out.done[index], out.truncated[index] = ended, played.truncated
    out.terminated[index] = ended and not played.truncated
    collect_rewards(played, out.rewards[index])
    for seat in range(out.shares.shape[1]):
        out.shares[index, seat] = played.shares[seat] if ended else 0
    out.seat[index] = state.to_act
    copy_mask(mask, out.action_mask[index])
