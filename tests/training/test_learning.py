import csv
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from cuda_support import CpuLauncher, needs_gpu
from safetensors.numpy import load_file
from support import TINY

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.networks.mlp import Architecture
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_env.core import memory
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.ppo import envs
from kyuuri_training.ppo.critics import lambda_returns
from kyuuri_training.ppo.minibatches import minibatches
from kyuuri_training.ppo.networks import Actor, sampled
from kyuuri_training.ppo.optimizer import orthogonalized
from kyuuri_training.run import run_folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "steps", "against", "at_least"),
    [
        ("kyuuri", 800_000, "scripted:dog", 0.3),
        ("black_janken", 800_000, "random", 0.37),
        ("karuta", 400_000, "scripted:gambler", 0.3),
    ],
)
def test_self_play_learns(tmp_path, game, steps, against, at_least):
    options = {"cards_per_side": 4, "auto_layout": True} if game == "karuta" else {}
    done = kyuuri_training.train(
        game, tmp_path, options=options, steps=steps, num_envs=256, eval_games=200, threads=1
    )
    assert done.history[0]["win_share"] < at_least - 0.1
    assert kyuuri_agents.evaluate(game, tmp_path, against, games=2000, **options).low > at_least


@pytest.mark.parametrize("threads", [1, 2])
def test_the_same_seed_and_steps_give_the_same_weights(tmp_path, threads):
    def weights(name, seed):
        settings = {**TINY, "threads": threads, "seed": seed}
        kyuuri_training.train("kyuuri", tmp_path / name, steps=5000, **settings)
        tensors = load_file(tmp_path / name / "latest.safetensors")
        return {name: tensor.tobytes() for name, tensor in tensors.items()}

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_torch_and_numpy_run_the_same_network(game):
    rules, architecture = (
        get_game(game),
        Architecture((24, 12), pointer=get_game(game).places is not None),
    )
    torch.manual_seed(0)
    actor = Actor(rules, architecture)
    for parameter in actor.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    weights = {name: tensor.numpy() for name, tensor in actor.state_dict().items()}
    games = kyuuri_env.batch(game, 20, 0)
    step = games.reset()
    for _ in range(130):
        step = games.step(games.sample())
    logits = actor(torch.from_numpy(step.observation)).detach()
    expected = logits.masked_fill(torch.from_numpy(step.action_mask == 0), -torch.inf).softmax(
        dim=1
    )
    policy = NetworkPolicy("twin", rules, architecture, weights)
    chances = policy.probabilities(step.observation, step.action_mask)
    assert chances == pytest.approx(expected.numpy(), abs=1e-4)


def advantages_of(steps, gamma, gae_lambda, learners_seats=3, **settings):
    """A step is the seat to act, the critic's values by seat, what is then paid, and an ending."""
    seats, values, rewards, ends = zip(*steps, strict=True)
    rollout = SimpleNamespace(
        seats=torch.tensor(seats)[:, None],
        players=torch.tensor([3]),
        learners_seats=torch.tensor([learners_seats]),
        own=torch.tensor(seats)[:, None] < learners_seats,
        done=torch.tensor([False, *map(bool, ends[:-1])])[:, None],
        truncated=torch.tensor([False, *(each == "truncated" for each in ends[:-1])])[:, None],
    )
    by_place = [np.roll(each, -seat) for seat, each in zip(seats, values, strict=True)]
    values = torch.tensor(np.float32(by_place))[:, None]
    paid = torch.tensor(np.float32([NOTHING, *rewards[:-1]]))[:, None]
    config = Config("kyuuri", gae_lambda=gae_lambda, **settings)
    returns = lambda_returns(rollout, paid, values, gamma, config)
    return (returns - values[:-1])[:, 0, 0].tolist()


NOTHING = (0, 0, 0)
# Seat 0 is paid between its turns, and seat 2 after it has gone out.
A_GAME = [
    (0, (10, 1, 2), NOTHING, None),
    (2, (3, 4, 20), (1, 0, -1), None),
    (0, (30, 5, 6), NOTHING, None),
    (1, (7, 40, 8), (4, -2, -2), "terminated"),
    (0, (99, 99, 99), NOTHING, None),
]


def test_gamma_counts_a_seats_own_decisions():
    assert advantages_of(A_GAME, 0.5, 1) == [1 + 0.5 * 4 - 10, -3 - 20, 4 - 30, -2 - 40]


def test_lambda_is_spread_over_a_round_of_the_table():
    first = advantages_of(A_GAME, 1, 0.125)[0]
    assert first == pytest.approx((3 - 10) + 0.5 * (1 + 30 - 3) + 0.25 * (7 - 30) + 0.125 * (4 - 7))


def test_in_one_seat_it_is_plain_gae_over_the_learners_decisions():
    first, _, second, _ = advantages_of(A_GAME, 0.5, 0.25, learners_seats=1)
    assert (first, second) == (1 + 0.5 * (30 + 0.25 * -26) - 10, 4 - 30)


@pytest.mark.parametrize(("end", "expected"), [("truncated", [5 - 1, 0]), (None, [9 - 1, 9 - 5])])
def test_the_critic_stands_in_for_the_rest_of_an_unfinished_game(end, expected):
    steps = [(0, (1, 0, 0), NOTHING, None), (0, (5, 0, 0), NOTHING, end)]
    assert advantages_of([*steps, (1, (9, 0, 0), NOTHING, None)], 1.0, 1.0) == expected


def test_without_bootstrapping_a_truncated_game_is_a_draw():
    steps = [(0, (5, 0, 0), NOTHING, "truncated"), (1, (9, 0, 0), NOTHING, None)]
    assert advantages_of(steps, 1.0, 1.0, bootstrap=False) == [0 - 5]


def test_sampling_follows_the_chances_and_is_always_legal():
    chances = torch.tensor([0, 0.25, 0, 0.75, 0]).expand(1001, 5)
    points = torch.linspace(0, 1 - 2**-24, 1001)
    counts = sampled(chances, chances > 0, points).bincount(minlength=5)
    assert counts.tolist() == pytest.approx([0, 250, 0, 751, 0], rel=0.005)
    assert sampled(chances * torch.nan, chances > 0, points).unique().tolist() == [1]


@pytest.mark.parametrize("wanted", [0, 1, 300, 1000])
def test_minibatches_hold_every_useful_sample(wanted):
    generator = torch.Generator().manual_seed(0)
    useful = torch.randperm(1000, generator=generator) < wanted
    found = minibatches(useful.float(), 7, 1.0, generator)
    assert useful[found.unique()].sum() == wanted
    assert len(found) == 7
    assert found.numel() <= wanted + 35


def test_a_share_is_drawn_in_proportion_to_the_priorities():
    priorities = torch.tensor([0.0, 1.0, 3.0]).repeat(4000)
    found = minibatches(priorities, 4, 0.25, torch.Generator().manual_seed(0))
    assert found.numel() == pytest.approx(2000, rel=0.04)
    parts = (found % 3).flatten().bincount() / found.numel()
    assert parts.tolist() == pytest.approx([0, 0.25, 0.75], abs=0.02)


def test_black_janken_is_the_same_game_with_its_signs_rotated():
    game, rng = get_game("black_janken"), np.random.default_rng(0)
    seen, hidden = map(game.symmetry.of_layout, (game.observation, game.secrets))
    actions = game.symmetry.rotation(len(game.actions), game.symmetry.actions)
    games, twins = (kyuuri_env.batch(game, 50, 0, num_players=5) for _ in range(2))
    games.reset(), twins.reset()
    for _ in range(80):
        step = games.step(games.sample())
        for row in range(50):
            twins._slots.states[row] = games.record(row)
            twin = twins.record(row)
            for name in ("hands", "known", "laid"):
                twin[name][:, actions[:9]] = games.record(row)[name]
            for name in ("sealed", "black_card"):
                twin[name] = actions[twin[name]] if twin[name] >= 0 else twin[name]
        seats = rng.integers(5, size=50)
        assert twins.observe(seats)[:, seen] == pytest.approx(games.observe(seats), abs=1e-6)
        assert np.array_equal(twins.secrets(step.seat)[:, hidden], games.secrets(step.seat))


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_symmetric_policy_treats_all_signs_alike(tmp_path, symmetric):
    game = get_game("black_janken")
    kyuuri_training.train(game, tmp_path, steps=3000, symmetric=symmetric, **TINY)
    kyuuri_training.resume(tmp_path, steps=8000)
    policy = kyuuri_agents.load(tmp_path / "latest.safetensors")
    seen, mask = np.random.default_rng(0).random((20, game.observation.size)), np.ones((20, 15))
    turned = policy.probabilities(seen[:, game.symmetry.of_layout(game.observation)], mask)
    error = turned - policy.probabilities(seen, mask)[:, game.symmetry.rotation(15, 9)]
    assert (np.abs(error).max() < 2e-3) == symmetric


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_muon_keeps_directions_and_evens_out_their_sizes(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    sizes = left.T @ orthogonalized(1000 * matrix) @ right.T
    assert sizes.numpy() == pytest.approx(np.diag(sizes.diag()), abs=1e-4)
    assert 0.65 < sizes.diag().min() <= sizes.diag().max() < 1.25


@pytest.mark.slow
@pytest.mark.parametrize("opponents", [(), ("self", "champion")])
def test_games_in_kernels_train_the_same_weights(tmp_path, monkeypatch, opponents):
    def weights(name):
        kyuuri_training.train("kyuuri", tmp_path / name, steps=5000, opponents=opponents, **TINY)
        return load_file(tmp_path / name / "latest.safetensors")["layers.0.weight"]

    plain = weights("plain")
    monkeypatch.setattr(envs, "launcher_for", CpuLauncher)
    assert np.array_equal(weights("kernels"), plain)


@needs_gpu
@pytest.mark.slow
@pytest.mark.parametrize("opponents", [(), ("self", "scripted:dog")])
def test_training_on_a_gpu_learns(tmp_path, opponents):
    kyuuri_training.train("kyuuri", tmp_path, device="cuda", steps=4_000_000, opponents=opponents)
    assert kyuuri_agents.evaluate("kyuuri", tmp_path, "scripted:dog", games=2000).low > 0.35


def test_a_run_too_large_for_the_machine_is_refused_before_it_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 2 * 2**30)
    with pytest.raises(ValueError, match=r"need about \d+.\d GiB .* has 2.0 GiB free"):
        kyuuri_training.train("kyuuri", tmp_path / "run", minibatches=1, hidden=(4096, 64))
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "edited",
    [
        lambda text: text,
        lambda text: text + b"4,4096,1.5",  # A kill in the middle of a row.
        lambda text: text + text.splitlines(keepends=True)[-1].replace(b"3,", b"4,", 1),
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\r\n", b"\n") + b",,\n\n",
    ],
)
def test_metrics_csv_has_each_update_once_after_a_resume(tmp_path, edited):
    kyuuri_training.train("kyuuri", tmp_path, steps=3000, **TINY)
    path = tmp_path / "metrics.csv"
    path.write_bytes(edited(path.read_bytes()))
    progress = kyuuri_training.resume(tmp_path, steps=9000, habit="hoards")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [int(row["updates"]) for row in rows] == list(range(progress.updates + 1))
    assert [bool(row["train/habit"]) for row in rows] == [False] * 4 + [True] * 6
    shares = [float(row["eval/win_share"]) for row in rows if row["eval/win_share"]]
    history = run_folder.read_state(tmp_path)[0].history
    assert shares == pytest.approx([each["win_share"] for each in history])


# With no entropy bonus, only the magnet and the barrier keep Kuhn from cycling.
CYCLING = {
    "hidden": (64, 64),
    "critic_hidden": (32,),
    "num_envs": 1024,
    "rollout_steps": 8,
    "minibatches": 4,
    "sample_share": 0.5,
    "learning_rate": 0.01,
    "gae_lambda": 1.0,
    "averaging": 15,
    "magnet": 0.6,
    "barrier": 0.002,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "nash_conv": True,
}


@pytest.mark.statistical
def test_the_magnet_settles_the_cycles_of_plain_self_play(kuhn, tmp_path):
    def last_nash_conv(folder, **settings):
        settings |= {"steps": 3_000_000, "threads": 1, "eval_games": 2, "eval_every": 1000}
        settings = CYCLING | {"options": {"reward": "dense"}} | settings
        return kyuuri_training.train("kuhn", folder, **settings).history[-1]["nash_conv"]

    # A settled run still wanders, and another CPU's rounding sends a seed along another path.
    damped = [last_nash_conv(tmp_path / f"damped{seed}", seed=seed) for seed in range(5)]
    assert np.median(damped) < 0.05
    assert last_nash_conv(tmp_path / "plain", magnet=0, barrier=0) > max(0.1, *damped)


def test_only_a_symmetric_policy_can_go_on_symmetrically(tmp_path):
    settings = {**TINY, "steps": 2000, "symmetric": True, "opponents": ["random"]}
    for name, symmetric in (("tied", True), ("free", False)):
        kyuuri_training.train(
            "black_janken", tmp_path / name, **settings | {"symmetric": symmetric}
        )
    kyuuri_training.train("black_janken", tmp_path / "a", start_from=tmp_path / "tied", **settings)
    with pytest.raises(ValueError, match="would erase"):
        kyuuri_training.train(
            "black_janken", tmp_path / "b", start_from=tmp_path / "free", **settings
        )
