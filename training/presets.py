"""The settings that suit each of our games, over the defaults of `Config`."""

KYUURI: dict[str, object] = {
    # Penalties tell of each deal at once, where the win would wait for the whole game.
    "options": {"reward": "dense"},
    "gamma": 0.8,
    "baseline": "scripted:dog",
    "greedy": True,
}
BLACK_JANKEN: dict[str, object] = {
    "entropy": 0.1,
    "final_entropy": 0.03,
    "baseline": "scripted:counter",
}
KARUTA: dict[str, object] = {
    "options": {"reward": "dense"},
    "num_envs": 1024,
    "gamma": 0.97,
    "gae_lambda": 0.8,
    "learning_rate": 2e-3,
    "entropy": 0.01,
    "final_entropy": 0.002,
    "baseline": "scripted:safe",
    "eval_every": 100,
    "eval_games": 400,
}

# For `kyuuri train --help` and the docs, which list them without importing a game.
LISTED = {"kyuuri": KYUURI, "black_janken": BLACK_JANKEN, "karuta": KARUTA}
