"""How each shipped policy is trained: `python -m kyuuri_training.recipes [GAME/NAME ...]`.

Runs go to runs/shipped, and continue if they were stopped. Those that a recipe is made from come
first. The last checkpoint of each is copied into the package, so no evaluation has a say in which
one ships. A name that starts with an underscore is a stage on the way, and is not shipped.
"""

import sys
from pathlib import Path
from typing import Any

from kyuuri_agents.networks.checkpoint import LATEST
from kyuuri_agents.shipped import FOLDER as SHIPPED
from kyuuri_env.core.files import write_atomically
from kyuuri_env.games.karuta.options import QUICK_GAME
from kyuuri_env.games.karuta.timed_bodies import body_at
from kyuuri_training import resume, train
from kyuuri_training.run.run_folder import CONFIG

RUNS = Path("runs", "shipped")

# The animals and Karuta's players were tuned with these, so they hold whatever the defaults are.
_PLAIN_PPO = {
    "model": "mlp",
    "averaging": 0,
    "magnet": 0.0,
    "muon": 0.0,
    "sample_share": 1.0,
    "symmetric": False,
    "minibatches": 16,
    "eval_every": 200,
}
_BY_GAME: dict[str, dict[str, Any]] = {
    "kyuuri": {
        "learning_rate": 4e-3,
        "gamma": 0.8,
        "gae_lambda": 0.5,
        "entropy": 0.15,
        "final_entropy": 0.08,
        "eval_games": 4000,
    },
    "karuta-v0": {"num_envs": 1024, "learning_rate": 2e-3, "entropy": 0.01, "final_entropy": 0.002},
}

_EVERY_KYUURI_TABLE = {"num_players": [4, 3, 4, 5, 6, 7]}
_EVERY_JANKEN_TABLE = {"num_players": [4, 3, 4, 5]}


def _last(recipe: str) -> str:
    return (RUNS / recipe / LATEST).as_posix()


def _animal(steps: int, **settings: Any) -> dict[str, Any]:
    small = {"hidden": (64, 64), "num_envs": 1024, "greedy": False}
    return {"options": _EVERY_KYUURI_TABLE, "steps": steps, **small, **settings}


def _janken_animal(
    steps: int, habit: str, weight: float, below: str = "", **settings: Any
) -> dict[str, Any]:
    """Each learns against the one below it on the ladder, and against casual players."""
    return {
        "options": _EVERY_JANKEN_TABLE,
        "steps": steps,
        "habit": habit,
        "habit_weight": weight,
        "opponents": ("crowd", _last(f"black_janken/{below}")) if below else (),
        "symmetric": False,
        "num_envs": 1024,
        "baseline": "random",
        "eval_every": 10_000,
        "eval_games": 100,
        **settings,
    }


def _karuta_level(body: str) -> dict[str, Any]:
    return {
        "options": {"bodies": body},
        "also": [QUICK_GAME],
        "start_from": _last("karuta-v0/champion"),
        "steps": 2_000_000,
        "learning_rate": 5e-4,
        "entropy": 0.003,
        "eval_games": 100,
    }


def _karuta_stage(heights: tuple[tuple[float, float], ...], **settings: Any) -> dict[str, Any]:
    """Most tables have the club body. Pairs from the ladder of bodies prepare it for `@Nms`."""
    club = [{}, {}, {}, QUICK_GAME, QUICK_GAME]
    named = [{"bodies": body} for body in ("expert", "novice")]
    timed = [{**QUICK_GAME, "bodies": [body_at(each) for each in pair]} for pair in heights]
    watched = {"baseline": "champion-0.1", "eval_every": 100, "eval_games": 200}
    return {"also": [*club, *named, *timed], **watched, **settings}


def _critic(stage: str, **settings: Any) -> dict[str, Any]:
    """Adds a critic of win chances to the policy of a stage, which stays as it is."""
    return {
        "start_from": _last(stage),
        "critic_only": True,
        "critic_hidden": (288, 288, 288),
        "num_envs": 4096,
        "minibatches": 16,
        "sample_share": 1.0,
        "learning_rate": 2e-3,
        "gae_lambda": 0.5,
        **_WATCHED,
        **settings,
    }


# From scratch, over each game's preset. The baseline is only watched.
_WATCHED = {"baseline": "champion-0.1", "eval_every": 200, "eval_games": 8000}
_MOSTLY_FOUR = {"num_players": [4, 3, 4, 5, 4, 6, 4, 7]}
# Short runs of self-play, each with ways of its own.
_JANKEN_RIVAL = {
    "hidden": (128, 128),
    "critic_hidden": (128, 128),
    "learning_rate": 7e-3,
    "gae_lambda": 0.65,
    "eval_every": 10_000,
    "eval_games": 100,
}
_JANKEN_RIVALS: dict[str, dict[str, Any]] = {
    "_short": {"options": _EVERY_JANKEN_TABLE, "steps": 12_000_000, "seed": 1},
    "_long": {"steps": 40_000_000, "seed": 4},
    "_plain": {
        "options": _EVERY_JANKEN_TABLE,
        "steps": 16_000_000,
        "seed": 5,
        **_PLAIN_PPO,
        "learning_rate": 4e-3,
        "entropy": 0.1,
        "final_entropy": 0.03,
    },
    "_untied": {"steps": 24_000_000, "seed": 6, "symmetric": False, "magnet": 0.0},
    "_deep": {
        "steps": 24_000_000,
        "seed": 11,
        "hidden": (288, 288, 288),
        "critic_hidden": (288, 288, 288),
        "num_envs": 1024,
        "rollout_steps": 64,
        "learning_rate": 4e-3,
    },
}
# It never meets `strangers`, `scripted:counter` or `scripted:hunter`, which measure it. A name that
# is repeated is drawn more often.
_READING_THE_TABLE = {
    "options": {"num_players": [4, 3, 4, 5, 4, 4]},
    "start_from": "champion-0.2",
    "summary": True,
    "series": 20,
    "opponents": (*["crowd"] * 20, *["scripted:bluffer"] * 3, *["dog"] * 2, "champion-0.2"),
    "mixed_share": 0.25,
    "symmetric": True,
    "entropy": 0.012,
    "final_entropy": 0.005,
    "magnet": 0.0,
    "baseline": "champion-0.2",
    "eval_every": 100,
    "eval_games": 100,
}
_UNEVEN_BODIES = (0.5, 4.6), (3.2, 1), (2.6, 2.6), (4.6, 4.6), (1.8, 4.6)
_CHAMPIONS: dict[str, dict[str, Any]] = {
    "kyuuri/_penalties": {
        "options": _MOSTLY_FOUR,
        "hidden": (256, 128, 128),
        "steps": 30_000_000,
        "num_envs": 4096,
        "learning_rate": 4e-3,
        **_WATCHED,
    },
    "kyuuri/_wins": {
        "options": {**_MOSTLY_FOUR, "reward": "win"},
        "start_from": _last("kyuuri/_penalties"),
        "critic_hidden": (192, 128),
        "steps": 280_000_000,
        "num_envs": 8192,
        "learning_rate": 1.5e-3,
        "gae_lambda": 0.5,
        "entropy": 0.07,
        "final_entropy": 0.015,
        "averaging": 10,
        **_WATCHED,
    },
    # What is left to gain is small beside the luck of the cards, which a deep critic takes out.
    "kyuuri/_deep_critic": {
        "options": {**_MOSTLY_FOUR, "reward": "win"},
        "start_from": _last("kyuuri/_wins"),
        "critic_hidden": (288, 288, 288),
        "steps": 1_000_000_000,
        "num_envs": 4096,
        "rollout_steps": 64,
        "learning_rate": 1e-3,
        "gae_lambda": 0.5,
        "entropy": 0.04,
        "final_entropy": 0.008,
        "averaging": 16,
        **_WATCHED,
    },
    "kyuuri/champion": _critic(
        "kyuuri/_deep_critic",
        options={**_EVERY_KYUURI_TABLE, "reward": "win"},
        also=[{"follow": "previous"}],
        steps=40_000_000,
    ),
    **{f"black_janken/{name}": {**_JANKEN_RIVAL, **own} for name, own in _JANKEN_RIVALS.items()},
    # Long self-play comes to count on habits of the others, which strangers do not have.
    "black_janken/_league": {
        "options": {"num_players": [4, 3, 4, 5, 4, 4]},
        "start_from": _last("black_janken/_deep"),
        "opponents": tuple(_last(f"black_janken/{name}") for name in _JANKEN_RIVALS),
        "league_share": 0.6,
        "symmetric": True,
        "critic_hidden": (384, 384, 384, 384),
        "threads": 2,
        "steps": 210_000_000,
        "num_envs": 4096,
        "rollout_steps": 64,
        "sample_share": 0.3,
        "learning_rate": 2e-3,
        "gae_lambda": 0.5,
        "entropy": 0.025,
        "final_entropy": 0.007,
        "averaging": 16,
        **_WATCHED,
    },
    "black_janken/champion-0.2": _critic(
        "black_janken/_league",
        options=_EVERY_JANKEN_TABLE,
        symmetric=True,
        steps=60_000_000,
    ),
    # A player who counts on weak opponents, and loses badly to strong ones.
    "black_janken/_exploiting": {
        **_READING_THE_TABLE,
        "league_share": 1.0,
        "critic_hidden": (288, 288, 288),
        "steps": 14_000_000,
        "num_envs": 4096,
        "rollout_steps": 48,
        "sample_share": 0.4,
        "learning_rate": 2.2e-3,
        "gae_lambda": 0.7,
    },
    # It learns to play as that one against the league, and as champion-0.2 among its equals. So it
    # must tell the two apart, which rewards alone teach too slowly.
    "black_janken/_adapting": {
        **_READING_THE_TABLE,
        "league_share": 0.9,
        "anchor": 8.0,
        "teacher": _last("black_janken/_exploiting"),
        "teacher_weight": 1.0,
        "critic_hidden": (48,),
        "steps": 12_000_000,
        "num_envs": 2048,
        "minibatches": 12,
        "sample_share": 1.0,
        "learning_rate": 1.5e-3,
    },
    "black_janken/champion": _critic(
        "black_janken/_adapting",
        options=_EVERY_JANKEN_TABLE,
        symmetric=True,
        critic_from="champion-0.2",
        steps=2_000_000,
        learning_rate=1e-4,
    ),
    "karuta-v1/_even": _karuta_stage(
        ((0.5, 0.5), (2, 1.5), (3, 3), (4.2, 4), (2.5, 4)), steps=24_000_000, num_envs=1024
    ),
    "karuta-v1/_uneven": _karuta_stage(
        _UNEVEN_BODIES,
        start_from=_last("karuta-v1/_even"),
        steps=30_000_000,
        num_envs=2048,
        learning_rate=1.2e-3,
        gamma=0.985,
        entropy=0.0015,
        final_entropy=0.0003,
    ),
    "karuta-v1/champion": _karuta_stage(
        _UNEVEN_BODIES,
        start_from=_last("karuta-v1/_uneven"),
        steps=3_000_000,
        num_envs=2048,
        learning_rate=2e-4,
        gamma=0.985,
        entropy=0.0,
        final_entropy=0.0,
        greedy=True,
    ),
}
_OWN_SETTINGS: dict[str, dict[str, Any]] = {
    "kyuuri/frog": _animal(1_000_000, entropy=1.5, final_entropy=1.5),
    "kyuuri/catfish": _animal(
        2_000_000, habit="hoards", habit_weight=1.5, entropy=0.4, final_entropy=0.4
    ),
    "kyuuri/dog": _animal(
        2_000_000, habit="clings", habit_weight=8.0, entropy=0.9, final_entropy=0.9
    ),
    "kyuuri/tiger": _animal(4_000_000, habit="attacks", habit_weight=0.25, final_entropy=0.01),
    "kyuuri/owl": _animal(6_000_000, habit="clears", habit_weight=0.3, final_entropy=0.01),
    "karuta-v0/champion": {
        "also": [
            {**size, "bodies": body}
            for body in ("novice", "club", "expert")
            for size in ({}, QUICK_GAME)
            if size or body != "club"
        ],
        "steps": 12_000_000,
        "eval_games": 120,
    },
    "karuta-v0/easy": _karuta_level("novice"),
    "karuta-v0/normal": _karuta_level("club"),
    "karuta-v0/hard": _karuta_level("expert"),
}
_JANKEN_ANIMALS = {
    "black_janken/frog": _janken_animal(500_000, "rock", 1.0, entropy=0.4, final_entropy=0.4),
    "black_janken/catfish": _janken_animal(
        800_000, "white", 0.8, "frog", entropy=0.25, final_entropy=0.25
    ),
    "black_janken/dog": _janken_animal(
        1_500_000, "odds", 0.8, "catfish", entropy=0.15, final_entropy=0.15
    ),
    "black_janken/tiger": _janken_animal(2_500_000, "pounces", 0.3, "dog"),
    "black_janken/owl": _janken_animal(5_000_000, "surprises", 0.15, "tiger"),
}
RECIPES = (
    _CHAMPIONS
    | _JANKEN_ANIMALS
    | {
        name: {**_PLAIN_PPO, **_BY_GAME[name.split("/")[0]], **settings}
        for name, settings in _OWN_SETTINGS.items()
    }
)


def _with_stages(recipe: str) -> list[str]:
    """After the runs that it is made from, and theirs."""
    settings = RECIPES[recipe]
    named = [settings.get("start_from"), settings.get("teacher"), *settings.get("opponents", ())]
    stages = [each for each in RECIPES if _last(each) in named]
    return [*(each for stage in stages for each in _with_stages(stage)), recipe]


def main(recipes: list[str]) -> None:
    for recipe in dict.fromkeys(each for named in recipes for each in _with_stages(named)):
        (game, name), folder = recipe.split("/"), RUNS / recipe
        if (folder / CONFIG).exists():
            done = resume(folder)
        else:
            # The weights depend on how sums are split between threads, so their number is fixed.
            done = train(game, folder, **{"threads": 1, **RECIPES[recipe]})
        print(f"{recipe}: {done.steps:,} decisions in {done.seconds:.0f} s", flush=True)
        if not name.startswith("_"):
            (SHIPPED / game).mkdir(parents=True, exist_ok=True)
            write_atomically(SHIPPED / game / f"{name}.safetensors", (folder / LATEST).read_bytes())


if __name__ == "__main__":
    main(sys.argv[1:] or list(RECIPES))
