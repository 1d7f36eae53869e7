"""What one GPU thread does: the shared step, for the game in `rows[index]`.

Each function writes its result at `index`. Vectors arrive filled with zeros, since one operation on
the whole tensor clears them far sooner than a thread for each row would.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from kyuuri_env.core.contract.game import Rules
from kyuuri_env.core.engine.masks import random_legal
from kyuuri_env.core.engine.step import StepArrays
from kyuuri_env.core.engine.transition import Slots, build_transition, report
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Ints, Key, Mask, Seeds, States

Work = Callable[..., None]


class Kernels(NamedTuple):
    reset: Work
    step: Work
    observe: Work
    secrets: Work
    sample: Work


@jitable
def _sample(index: int, rows: Ints, masks: Mask, key: Key, actions: Ints) -> None:
    actions[index] = random_legal(key, rows[index], masks[rows[index]])


@functools.cache
def kernels_of(rules: Rules) -> Kernels:
    transition = build_transition(rules)
    reset, step = transition.reset, transition.step
    write_observation, write_secrets = rules.observe, rules.secrets

    @jitable
    def reset_one(index: int, rows: Ints, slots: Slots, seeds: Seeds) -> None:
        reset(slots, rows[index], seeds[index])

    @jitable
    def step_one(
        index: int, rows: Ints, slots: Slots, actions: Ints, skip_forced: bool, out: StepArrays
    ) -> None:
        row = rows[index]
        ended, _ = step(slots, row, actions[index], skip_forced)
        state = slots.states[row]
        write_observation(state, wide(state.to_act), out.observation[index])
        report(slots, row, ended, out, index)

    @jitable
    def observe_one(index: int, rows: Ints, states: States, seats: Ints, out: Floats) -> None:
        write_observation(states[rows[index]], seats[index], out[index])

    @jitable
    def secrets_one(index: int, rows: Ints, states: States, seats: Ints, out: Floats) -> None:
        write_secrets(states[rows[index]], seats[index], out[index])

    return Kernels(reset_one, step_one, observe_one, secrets_one, _sample)
