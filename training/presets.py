"""The settings that suit each of our games, over the defaults of `Config`.

Those under "sb3" replace them for that algorithm, whose critic sees only what its one seat does.
"""

KYUURI: dict[str, object] = {
    # Penalties tell of each deal at once, where the win would wait for the whole game.
    "options": {"reward": "dense"},
    "minibatches": 8,
    "sample_share": 0.25,
    "muon": 10.0,
    "learning_rate": 5e-3,
    "gae_lambda": 0.35,
    "entropy": 0.25,
    "final_entropy": 0.12,
    "baseline": "scripted:dog",
    "eval_every": 80,
    "greedy": True,
    "sb3": {
        "gamma": 0.8,
        "gae_lambda": 0.5,
        "entropy": 0.15,
        "final_entropy": 0.08,
        "eval_every": 25,
    },
}
BLACK_JANKEN: dict[str, object] = {
    "symmetric": True,
    # The observation counts down to `max_turns`, so a draw there is part of the game.
    "bootstrap": False,
    # Mixed play makes plain self-play cycle.
    "averaging": 8,
    "magnet": 0.1,
    "minibatches": 8,
    "sample_share": 0.25,
    "muon": 10.0,
    "learning_rate": 7e-3,
    "gae_lambda": 0.65,
    "entropy": 0.05,
    "final_entropy": 0.015,
    "baseline": "scripted:counter",
    "eval_every": 80,
    "sb3": {"gae_lambda": 0.5, "entropy": 0.1, "final_entropy": 0.03, "eval_every": 25},
}
KARUTA: dict[str, object] = {
    "options": {"reward": "dense"},
    "num_envs": 512,
    "minibatches": 4,
    "sample_share": 0.25,
    "muon": 10.0,
    "gamma": 0.97,
    "gae_lambda": 0.8,
    "learning_rate": 3e-3,
    "entropy": 0.003,
    "final_entropy": 0.0005,
    "baseline": "scripted:safe",
    "eval_every": 160,
    "eval_games": 400,
    "sb3": {"entropy": 0.01, "final_entropy": 0.002, "eval_every": 100},
}

# For `kyuuri train --help` and the docs, which list them without importing a game.
LISTED = {"kyuuri": KYUURI, "black_janken": BLACK_JANKEN, "karuta": KARUTA}
