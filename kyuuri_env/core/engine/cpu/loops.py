"""The shared step, compiled into loops over many games and into calls for a single one.

A loop works on the game in `rows[index]`, and writes its result at `index`.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from kyuuri_env.core.contract.chance import draw
from kyuuri_env.core.contract.game import Rules
from kyuuri_env.core.contract.state import NOBODY, collect_rewards
from kyuuri_env.core.engine.cpu import intrinsics  # noqa: F401 (it speeds up `core.features`)
from kyuuri_env.core.engine.cpu.compiled_policies import CALLER, UNIFORM, run_script
from kyuuri_env.core.engine.cpu.intrinsics import prefetch_ahead
from kyuuri_env.core.engine.masks import only_action, random_legal
from kyuuri_env.core.engine.step import StepArrays
from kyuuri_env.core.engine.transition import Slots, build_transition, report
from kyuuri_env.core.jit.compiled import jitable, kernel, wide
from kyuuri_env.core.types import Floats, Ints, Key, Mask, Seeds, State, States


class Automation(NamedTuple):
    """Which moves a step plays without asking its caller."""

    skip_forced: bool
    who: Ints  # [row, seat]: an index into `scripts`, or NOBODY. Empty if there are none.
    scripts: Ints  # a `Script` in each row
    # The scripts' random numbers come from this, or else from one key for each row.
    key: int
    row_keys: Seeds


class Loops(NamedTuple):
    reset: Callable[[Slots, Ints, Seeds], None]
    step: Callable[[Slots, Automation, Ints, Ints, StepArrays, int, int], None]
    observe: Callable[[States, Ints, Ints, Floats], None]
    secrets: Callable[[States, Ints, Ints, Floats], None]
    determinize: Callable[[States, int, Seeds, Mask], None]
    # For a single game, where each argument's half microsecond counts.
    play_one: Callable[[States, int, Mask, Floats], tuple[int, int]]
    observe_one: Callable[[States, int, Floats], None]
    legal_one: Callable[[States, int, Mask], None]


@jitable
def _policy_to_act(automation: Automation, state: State, row: int) -> int:
    if not len(automation.who):
        return NOBODY
    policy = wide(automation.who[row, state.to_act])
    return NOBODY if policy == NOBODY or automation.scripts[policy, 0] == CALLER else policy


@jitable
def _key_of(automation: Automation, row: int) -> Key:
    keys = automation.row_keys
    return draw(keys[row], 0) if len(keys) else draw(automation.key, row)


@functools.cache
def loops_of(rules: Rules) -> Loops:
    reset, play, step, observe, secrets, legal, determinize = build_transition(rules)

    def reset_rows(slots: Slots, rows: Ints, seeds: Seeds) -> None:
        for index, row in enumerate(rows):
            reset(slots, row, seeds[index])

    def step_rows(
        slots: Slots,
        automation: Automation,
        rows: Ints,
        actions: Ints,
        out: StepArrays,
        first: int,
        last: int,
    ) -> None:
        """Plays an action, then those of compiled policies, but none in a restarted game."""
        for index in range(first, last):
            prefetch_ahead(slots.states, rows, index)
            row, action, observation = rows[index], actions[index], out.observation[index]
            state, mask, ended, moves = slots.states[row], slots.masks[row], False, 0
            while action != NOBODY:
                ended, played = step(slots, row, action, automation.skip_forced)
                moves += played
                policy = NOBODY if ended else _policy_to_act(automation, state, row)
                action = NOBODY if policy == NOBODY else only_action(mask)
                if action != NOBODY:
                    continue
                if policy != NOBODY and automation.scripts[policy, 0] == UNIFORM:
                    action = random_legal(_key_of(automation, row), moves, mask)
                    continue
                observe(state, wide(state.to_act), observation)
                if policy != NOBODY:
                    script, key = automation.scripts[policy], draw(_key_of(automation, row), moves)
                    action = run_script((script[0], script[1], script[2]), observation, mask, key)
            report(slots, row, ended, out, index)

    def observe_rows(states: States, rows: Ints, seats: Ints, out: Floats) -> None:
        for index, row in enumerate(rows):
            observe(states[row], seats[index], out[index])

    def secrets_of_rows(states: States, rows: Ints, seats: Ints, out: Floats) -> None:
        """Without `seats`, for the seats to act."""
        for index, row in enumerate(rows):
            prefetch_ahead(states, rows, index)
            state = states[row]
            secrets(state, seats[index] if len(seats) else wide(state.to_act), out[index])

    def determinize_rows(states: States, seat: int, seeds: Seeds, masks: Mask) -> None:
        for row in range(len(states)):
            determinize(states[row], seat, seeds[row], masks[row])

    def play_one(states: States, action: int, mask: Mask, rewards: Floats) -> tuple[int, int]:
        """Returns the seat to act, and the count of events."""
        state = states[0]
        play(state, action, mask)
        collect_rewards(state, rewards)
        return wide(state.to_act), wide(state.event_count)

    def observe_one(states: States, seat: int, out: Floats) -> None:
        observe(states[0], seat, out)

    def legal_one(states: States, seat: int, mask: Mask) -> None:
        legal(states[0], seat, mask)

    return Loops(
        reset=kernel(reset_rows),
        step=kernel(step_rows),
        observe=kernel(observe_rows),
        secrets=kernel(secrets_of_rows),
        determinize=kernel(determinize_rows),
        play_one=kernel(play_one),
        observe_one=kernel(observe_one),
        legal_one=kernel(legal_one),
    )
