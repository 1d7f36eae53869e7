"""Every setting of a training run, and the presets that suit each of our games.

Each setting becomes a flag of `kyuuri train` and a row in the docs.
"""

from dataclasses import dataclass, field
from typing import Any

PPO = "ppo"


def setting(
    default: object, meaning: str, allowed: tuple[float | str, ...] = (), *, kw_only: bool = False
) -> Any:
    """`allowed` is the lowest and the highest number, or all the words."""
    return field(
        default=default, kw_only=kw_only, metadata={"meaning": meaning, "allowed": allowed}
    )


@dataclass(frozen=True)
class Config:
    game: str
    # The game's options. `num_players` may be a list, to train on several table sizes at once.
    options: dict[str, Any] = field(default_factory=dict)
    # More sets of options to train on at once, each as the values in which it differs.
    also: list[dict[str, Any]] = field(default_factory=list)
    # The policies that some names stood for when the run began, and so go on standing for in it.
    aliases: dict[str, str] = field(default_factory=dict, kw_only=True)

    algo: str = setting("ppo", "Our self-play PPO, or sb3-contrib's MaskablePPO", ("ppo", "sb3"))
    minutes: float = setting(0.0, "Train for this long; 2 if no budget is given", (0, 10**6))
    steps: int = setting(0, "Train for this many decisions instead, repeatably", (0, 10**15))
    seed: int = setting(0, "Seeds the weights, the deals and the actions", (0, 2**64 - 1))
    device: str = setting("cpu", "Where the networks and the games run, such as cpu or cuda")
    threads: int = setting(0, "CPU threads; 0 takes up to 8, or one for a small network", (0, 256))
    precision: str = setting(
        "auto",
        "Of matrix products; auto is bfloat16 where the hardware has it",
        ("auto", "float32", "bfloat16"),
    )

    model: str = setting("mlp", "Our perceptron, or the name of a registered model", kw_only=True)
    loss: str = setting(PPO, "PPO's, or the name of a registered loss", kw_only=True)
    hidden: tuple[int, ...] = setting((64, 64), "Widths of the policy's layers", (1, 4096))
    critic_hidden: tuple[int, ...] = setting((64,), "Widths of the critic's layers", (1, 4096))
    critic_sees_all: bool = setting(
        True, "Asymmetric actor-critic: the critic also sees the hidden state"
    )
    win_critic: bool = setting(
        False, "Also train a critic of win chances, which checkpoints carry", kw_only=True
    )
    critic_only: bool = setting(
        False, "Leave the policy of start_from as it is, and train only that critic", kw_only=True
    )
    symmetric: bool = setting(
        False,
        "Tie weights by the game's symmetry; by default, only in self-play from scratch",
        kw_only=True,
    )
    summary: bool = setting(
        False,
        "The policy also reads a summary of the others' moves in the series, and so can adapt",
        kw_only=True,
    )
    greedy: bool = setting(False, "The saved policy plays its most likely action")

    num_envs: int = setting(1024, "Games played at once", (1, 2**20))
    rollout_steps: int = setting(8, "Decisions in each game between updates", (1, 4096))
    epochs: int = setting(1, "Passes over each rollout", (1, 100))
    minibatches: int = setting(4, "Gradient steps in each pass", (1, 4096))
    sample_share: float = setting(
        1.0, "The part of the rollout that a pass draws", (0.01, 1), kw_only=True
    )
    learning_rate: float = setting(4e-3, "Adam's step size at the start", (1e-9, 1))
    muon: float = setting(
        0.0,
        "Muon's step for hidden matrices, in learning rates; 0 leaves them to Adam",
        (0, 1000),
        kw_only=True,
    )
    anneal: bool = setting(True, "Lower the learning rate linearly to 0 over the budget")
    gamma: float = setting(1.0, "Discount γ from one of a seat's decisions to its next", (0, 1))
    gae_lambda: float = setting(0.9, "GAE λ: 0 trusts the critic, and 1 the returns", (0, 1))
    bootstrap: bool = setting(
        True,
        "Truncated episodes bootstrap from the critic, and otherwise count as draws",
        kw_only=True,
    )
    clip: float = setting(0.2, "PPO's clip range for the probability ratio", (1e-3, 10))
    entropy: float = setting(0.4, "Weight of the entropy bonus at the start", (0, 10))
    final_entropy: float = setting(0.1, "Its weight at the end", (0, 10))
    barrier: float = setting(
        0.0, "Weight of a log barrier, which keeps every legal action in use", (0, 10), kw_only=True
    )
    averaging: int = setting(
        30,
        "Save a moving average of the weights over about this many updates",
        (0, 10**6),
        kw_only=True,
    )
    magnet: float = setting(
        0.6,
        "Weight of a KL penalty towards that average, which damps cycles",
        (0, 100),
        kw_only=True,
    )
    anchor: float = setting(
        0.0, "Weight of a KL penalty towards the policy of start_from", (0, 100), kw_only=True
    )
    teacher: str = setting(
        "",
        "A checkpoint to imitate against the league, where anchor then does not hold",
        kw_only=True,
    )
    teacher_weight: float = setting(
        1.0, "Weight of the KL penalty towards it", (0, 100), kw_only=True
    )
    max_grad_norm: float = setting(1.0, "Each network's gradient is clipped to this", (1e-6, 1e6))

    opponents: tuple[str, ...] = setting(
        (), "A league of policies, drawn by PFSP; `self` is the learner's past versions"
    )
    league_share: float = setting(0.5, "The part of the games that is against the league", (0, 1))
    mixed_share: float = setting(
        0.0, "The part of those in which each seat draws its own opponent", (0, 1), kw_only=True
    )
    series: int = setting(
        1, "Episodes with the same opponents; with summary, the most", (1, 10_000), kw_only=True
    )
    snapshots: int = setting(4, "Past versions that `self` stands for", (1, 64))
    snapshot_every: int = setting(50, "Updates between those versions", (1, 10**6))

    start_from: str = setting("", "A checkpoint whose weights and layers the policy starts with")
    critic_from: str = setting(
        "", "One whose critic the critics start with, in place of start_from's", kw_only=True
    )
    habit: str = setting("", "A habit of play to reward, such as Kyuuri's `hoards`")
    habit_weight: float = setting(
        0.3, "Its bonus, in standard deviations of the advantage", (-100, 100)
    )

    baseline: str = setting("random", "The policy that progress is measured against")
    eval_every: int = setting(
        0, "Updates between evaluations, each of which saves; 0 suits the budget", (0, 10**6)
    )
    eval_games: int = setting(4000, "Games in each evaluation", (1, 10**6))
    nash_conv: bool = setting(
        False,
        "Log the exact NashConv, and let it choose the best checkpoint; a small game does unasked",
        kw_only=True,
    )

    @property
    def runs_users_code(self) -> bool:
        return (self.model, self.loss) != ("mlp", PPO)


# Settings that do nothing without one of some others.
NEEDS = {
    "habit_weight": ("habit",),
    "magnet": ("averaging",),
    "anchor": ("start_from",),
    "critic_from": ("start_from",),
    "teacher": ("opponents",),
    "teacher_weight": ("teacher",),
    "league_share": ("opponents",),
    "mixed_share": ("opponents",),
    "series": ("opponents", "summary"),
    "snapshots": ("opponents",),
    "snapshot_every": ("opponents",),
}

DEFAULT_MINUTES = 2.0
PAST = "self"

# The defaults above make a small game with mixed play converge. Our three games are larger, and
# are won more by strength than by balance.
_LARGE_GAME: dict[str, object] = {
    "hidden": (128, 128),
    "critic_hidden": (128, 128),
    "num_envs": 2048,
    "rollout_steps": 32,
    "eval_games": 2000,
    "averaging": 0,
    "magnet": 0.0,
}

# Under `--algo sb3`, these stand in for the defaults, beneath the game's preset.
SB3_DEFAULTS: dict[str, object] = {
    **_LARGE_GAME,
    "gae_lambda": 0.5,
    "entropy": 0.15,
    "final_entropy": 0.08,
}
# And these lie over the game's preset. It has one seat, so it always needs opponents.
SB3_PRESET: dict[str, object] = {
    "opponents": (PAST,),
    "snapshot_every": 5,
    "num_envs": 512,
    "epochs": 2,
    "minibatches": 16,
    "learning_rate": 1e-3,
}
NOT_FOR_SB3 = (
    "precision",
    "model",
    "loss",
    "muon",
    "barrier",
    "bootstrap",
    "averaging",
    "magnet",
    "symmetric",
    "sample_share",
    "win_critic",
    "critic_only",
    "critic_sees_all",
    "league_share",
    "mixed_share",
    "summary",
    "anchor",
    "teacher",
    "teacher_weight",
    "critic_from",
    "start_from",
    "habit",
    "habit_weight",
)

# Settings under "sb3" hold for that algorithm, whose critic sees only what its one seat does.
KYUURI: dict[str, object] = {
    **_LARGE_GAME,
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
    "greedy": True,
    "sb3": {
        "gamma": 0.8,
        "gae_lambda": 0.5,
        "entropy": 0.15,
        "final_entropy": 0.08,
    },
}
BLACK_JANKEN: dict[str, object] = {
    **_LARGE_GAME,
    "hidden": (96, 96, 96),
    "critic_hidden": (120, 120, 120),
    "symmetric": True,
    # The observation counts down to `max_turns`, so a draw there is part of the game.
    "bootstrap": False,
    # Mixed play makes plain self-play cycle.
    "averaging": 8,
    "magnet": 0.1,
    "minibatches": 8,
    "sample_share": 0.25,
    "muon": 10.0,
    "learning_rate": 5e-3,
    "gae_lambda": 0.5,
    "entropy": 0.05,
    "final_entropy": 0.015,
    "baseline": "scripted:counter",
    "sb3": {
        "hidden": (128, 128),
        "critic_hidden": (128, 128),
        "entropy": 0.1,
        "final_entropy": 0.03,
    },
}
KARUTA: dict[str, object] = {
    **_LARGE_GAME,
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
    "eval_games": 100,
    "sb3": {"entropy": 0.01, "final_entropy": 0.002},
}

# For `kyuuri train --help` and the docs, which list them without importing a game.
LISTED = {"kyuuri": KYUURI, "black_janken": BLACK_JANKEN, "karuta": KARUTA}
