"""Renders the animation at the top of each game's page: `make pictures`."""

from pathlib import Path

import numpy as np
from PIL import Image

import kyuuri_agents
import kyuuri_env

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE, COLOURS = (560, 350), 96
# With the number of frames, the milliseconds of each, and the options.
GAMES = {
    "kyuuri": (20, 700, {}),
    "black_janken": (20, 900, {}),
    "karuta-v1": (90, 100, {"cards_per_side": 12, "auto_layout": True}),
}

for game, (count, ms, options) in GAMES.items():
    env = kyuuri_env.gym_env(game, "champion", render_mode="rgb_array", **options)
    policy, rng = kyuuri_agents.load("champion", game), np.random.default_rng(0)
    observation, info = env.reset(seed=1)
    frames, is_over = [], False
    while len(frames) < count and not is_over:
        frames.append(Image.fromarray(env.render()).resize(SIZE, Image.Resampling.LANCZOS))
        [action] = policy.act(observation[None], info["action_mask"][None], rng)
        observation, _, is_over, _, info = env.step(action)
    # One palette for all frames, so that only what changes is stored.
    palette = Image.fromarray(np.concatenate(frames)).quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    path = IMAGES / f"{game.partition('-')[0]}.gif"
    first.save(path, save_all=True, append_images=rest, duration=ms, loop=0)
