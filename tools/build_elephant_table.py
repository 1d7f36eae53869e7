"""Gathers the statistics that `scripted:elephant` plays from.

Run `python tools/build_elephant_table.py`. Elephants play each other at every table size, now
and then at random, and note how each deal ended after each kind of move. Older rounds fade, so the
table describes ever better play.
"""

from typing import Any

import numpy as np
from rich.progress import track
from safetensors.numpy import save

import kyuuri_env
from kyuuri_agents.scripted.kyuuri import ELEPHANT_FILE, SITUATIONS, elephant, situation
from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_env.core.files import write_atomically
from kyuuri_env.core.jit.compiled import jitable, kernel
from kyuuri_env.core.types import Floats, Ints
from kyuuri_env.games.kyuuri import GAME
from kyuuri_env.games.kyuuri.rules import SEATS, TRICKS

GAMES, ROUNDS, STEPS_A_ROUND = 8192, 40, 500
EXPLORATION, FADING = 0.1, 0.8
FEWEST_COUNTED = 5


def _note(observations: Floats, actions: Ints, seats: Ints, moves: Ints, made: Ints) -> None:
    for game in range(len(actions)):
        seat = seats[game]
        moves[game, seat, made[game, seat]] = situation(observations[game], actions[game])
        made[game, seat] += 1


@jitable
def _deal_is_over(made: Ints) -> bool:
    over = True
    for cards in made:
        over &= cards % TRICKS == 0
    return over


@kernel
def _settle(rewards: Floats, moves: Ints, made: Ints, totals: Floats, counts: Floats) -> None:
    """Credits a deal's moves once its last card has been played."""
    for game in range(len(made)):
        if not _deal_is_over(made[game]):
            continue
        for seat in range(SEATS):
            for move in moves[game, seat, : made[game, seat]]:
                totals[move] += rewards[game, seat]
                counts[move] += 1
            made[game, seat] = 0


def main() -> None:
    note = kernel(_note)
    rng = np.random.default_rng(0)
    batch = kyuuri_env.batch(
        "kyuuri", GAMES, 0, num_players=GAME.options.offered_players(), reward="dense"
    )
    table, totals, counts = np.zeros((3, SITUATIONS), np.float32)
    player = ScriptedPolicy("elephant", GAME, elephant, table)
    moves, made = np.zeros((GAMES, SEATS, TRICKS), np.int64), np.zeros((GAMES, SEATS), np.int64)
    step = batch.reset()
    for _ in track(range(ROUNDS), "Counting"):
        totals *= FADING
        counts *= FADING
        for _ in range(STEPS_A_ROUND):
            best = player.act(step.observation, step.action_mask, rng)
            actions = np.where(rng.random(GAMES) < EXPLORATION, batch.sample(), best)
            note(step.observation, actions, step.seat, moves, made)
            _settle(batch.step(actions, out=step).rewards, moves, made, totals, counts)
        table[:] = totals / (counts + 1)
    known = np.flatnonzero(counts >= FEWEST_COUNTED)
    stored: dict[str, Any] = {
        "situations": known.astype(np.int32),
        "outcomes": table[known].astype(np.float16),
    }
    write_atomically(ELEPHANT_FILE, save(stored))


if __name__ == "__main__":
    main()
