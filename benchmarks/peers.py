"""Runs in the peers' environment: `peers.py NAME SECONDS` prints decisions a second, as JSON.

Each decision is a random legal action, and comes with its observation and its mask.
"""

import json
import random
import sys
import time
from importlib.metadata import version

BATCH = 4096


def pgx_leduc():
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("leduc_holdem")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = jax.random.categorical(choosing, jnp.where(state.legal_action_mask, 0, -jnp.inf))
        return step(state, actions, jax.random.split(dealing, BATCH)), key

    key = jax.random.PRNGKey(0)
    carried = [jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH)), key]

    def work():
        carried[:] = jax.block_until_ready(advance(*carried))
        return BATCH

    return work, carried[0].observation[0].size, f"pgx {version('pgx')}, jax {version('jax')}"


def envpool_leduc():
    import envpool
    import numpy as np

    env = envpool.make_gymnasium(
        "LeducHoldem-v1", num_envs=BATCH, num_threads=1, max_num_players=2, seed=0
    )
    rng, (observation, info) = np.random.default_rng(0), env.reset()
    carried = [info, np.zeros(BATCH, bool)]

    def work():
        info, ended = carried
        mask = info["legal_action_mask"]
        *_, terminated, truncated, info = env.step((rng.random(mask.shape) * mask).argmax(axis=1))
        carried[:] = info, terminated | truncated
        return BATCH - int(ended.sum())  # The step after an end only starts the next episode.

    return work, observation[0].size, f"EnvPool {version('envpool')}"


def openspiel_oh_hell():
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, chooser = pyspiel.load_game("oh_hell"), random.Random(0)
    observation = make_observation(game, pyspiel.IIGObservationType(perfect_recall=True))

    def work():
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                observation.set_from(state, state.current_player())
                decisions += 1
            # Its chance outcomes are uniform, and the list of legal actions serves as the mask.
            state.apply_action(chooser.choice(state.legal_actions()))
        return decisions

    return work, observation.tensor.size, f"OpenSpiel {version('open_spiel')}"


def pettingzoo_leduc():
    import pettingzoo

    env, chooser = pettingzoo.make("aec", "classic/leduc_holdem-v4"), random.Random(0)
    env.reset(seed=0)

    def work():
        decisions = 0
        env.reset()
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else chooser.choice(seen["action_mask"].nonzero()[0]))
            decisions += not over
        return decisions

    size = env.observation_space(env.agents[0])["observation"].shape[0]
    return work, size, f"PettingZoo {version('pettingzoo')}"


if __name__ == "__main__":
    work, size, library = globals()[sys.argv[1]]()
    for _ in range(20):
        work()
    rates = []
    for _ in range(5):
        done, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < float(sys.argv[2]) / 5:
            done += work()
        rates.append(done / elapsed)
    print(json.dumps({"library": library, "floats": int(size), "rates": rates}))
