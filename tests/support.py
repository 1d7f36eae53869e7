"""Helpers that tests of every game share."""

import os
from pathlib import Path

import numpy as np

import kyuuri_env

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
KUHN_FILE = ROOT / "examples" / "kuhn_poker.py"

# A small network on small rollouts, for tests of the trainer's plumbing.
TINY = {
    "num_envs": 64,
    "rollout_steps": 16,
    "minibatches": 2,
    "hidden": (16,),
    "critic_hidden": (16,),
    "eval_games": 16,
    "eval_every": 2,
    "threads": 1,
}


def flags(settings):
    for name, value in settings.items():
        yield f"--{name.replace('_', '-')}"
        yield ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def started(game, seed=0, fixed=None, **options):
    env = kyuuri_env.env(game, **options)
    env.reset(seed=seed, options=fixed)
    return env


def is_over(env):
    return all(env.terminations.values()) or all(env.truncations.values())


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"]).tolist()


def random_action(env, rng):
    legal = legal_actions(env)
    return legal[rng.integers(len(legal))]


def positions(env, seed=0, limit=10**6):
    """Plays at random, pausing at each position up to and including the last."""
    rng = np.random.default_rng(seed)
    for _ in range(limit):
        yield env
        if is_over(env):
            return
        env.step(random_action(env, rng))


def perceived(env, agent):
    seen = env.observe(agent)
    return seen["observation"].tobytes(), seen["action_mask"].tobytes(), env.view(agent)


def everything(env):
    """All that can be read from an environment."""
    seats = [perceived(env, agent) for agent in env.possible_agents]
    return seats, env.state().tobytes(), env.agent_selection, dict(env.rewards), list(env.agents)


def assert_recorded(path, text):
    """The file holds this text. `make docs` rewrites it."""
    if os.environ.get("KYUURI_REWRITE"):
        path.write_text(text, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == text, f"{path} is out of date: run `make docs`"


def short(game):
    """Options with which an episode is soon over."""
    return {"cards_per_side": 2} if game == "karuta" else {"num_players": 3}


def assert_same(ours, theirs, where="the result"):
    """For nested results of `step` and `reset`. Rewards may differ in their precision."""
    if isinstance(theirs, dict):
        assert set(ours) == set(theirs), where
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{where}[{key!r}]")
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for index, (mine, expected) in enumerate(zip(ours, theirs, strict=True)):
            assert_same(mine, expected, f"{where}[{index}]")
    elif theirs is None or isinstance(theirs, str):
        assert ours == theirs, where
    else:
        assert np.shape(ours) == np.shape(theirs), where
        assert np.allclose(ours, theirs, rtol=0, atol=1e-5), where
