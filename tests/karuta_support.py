"""Fixed Karuta matches, played through the Parallel environment."""

import kyuuri_env
from kyuuri_env.games.karuta.body import TOUCH, WAIT
from kyuuri_env.games.karuta.observation import OBSERVATION

# It never misses, and all but never mishears or forgets.
PERFECT = {"aim": 0, "clarity": 0.99, "study_seconds": 0.001}


def match(territories, reading, seed=0, **options):
    env = kyuuri_env.parallel_env("karuta", **{"bodies": PERFECT, "auto_layout": True, **options})
    env.reset(seed=seed, options={"territories": territories, "reading": reading})
    return env


def step(env, *actions):
    return env.step(dict(zip(env.agents, [*actions, WAIT, WAIT], strict=False)))


def place_of(env, poem, seat=0):
    """As that seat numbers it."""
    cards = [card for side in env.view("player_0")["territories"] for card in side]
    return next(card["place"] + 48 * seat for card in cards if card["poem"] == poem) % 96


def touch(env, poem, seat=0):
    return TOUCH + place_of(env, poem, seat)


def feature(env, name, seat=0):
    return env.observe(f"player_{seat}")["observation"][OBSERVATION[name]]


def finish_poem(env):
    """Waits until the poem is over. Returns the rewards of its last step."""
    before = len(env.view("player_0")["read"])
    while len(env.view("player_0")["read"]) == before:
        rewards = step(env)[1]
    return list(rewards.values())


def events(env, kind):
    return [event for event in env.view("player_0")["events"] if event["type"] == kind]
