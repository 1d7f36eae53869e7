import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from support import TINY

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.network import Architecture, NetworkPolicy
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.step import Step, step_spec
from kyuuri_training.experience import Experience
from kyuuri_training.model import Actor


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


def test_the_same_seed_and_steps_give_the_same_weights(tmp_path):
    def weights(name, seed):
        kyuuri_training.train("kyuuri", tmp_path / name, steps=5000, seed=seed, **TINY)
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


def decide(experience, seat, rewards=(0, 0, 0), end=None):
    experience.add(np.array([0]), np.array([seat]))
    step = Step.empty(1, step_spec(1, 1, 3))
    step.rewards[0], step.done[0], step.truncated[0] = rewards, bool(end), end == "truncated"
    experience.credit(step)


def test_advantages_follow_each_seats_own_decisions():
    experience = Experience(1, 3, 8, features=1, critic_size=1, actions=1)
    decide(experience, 0)
    decide(experience, 2, (1, 0, -1))  # Seat 0 is paid between its turns, and seat 2 goes out.
    decide(experience, 0)
    decide(experience, 1, (4, -2, -2), "terminated")
    known, advantages = experience.advantages(np.float32([10, 20, 30, 40]), 0.5, 0.25)
    assert known.tolist() == [0, 1, 2, 3]
    assert advantages.tolist() == [1 + 0.5 * (30 + 0.25 * -26) - 10, -3 - 20, 4 - 30, -2 - 40]


def test_a_truncation_is_no_result():
    experience = Experience(1, 3, 8, features=1, critic_size=1, actions=1)
    decide(experience, 0)
    decide(experience, 0, end="truncated")
    decide(experience, 0, (9, 0, 0), "terminated")
    known, advantages = experience.advantages(np.float32([1, 5, 0]), 1.0, 1.0)
    assert known.tolist() == [0, 2]
    assert advantages[0] == 5 - 1


def test_an_open_decision_is_learned_from_in_the_next_rollout():
    experience = Experience(1, 3, 8, features=1, critic_size=1, actions=1)
    decide(experience, 1)
    decide(experience, 1, (0, 2, 0))
    experience.actions[:2] = 5, 7
    assert experience.advantages(np.zeros(2, np.float32), 1.0, 1.0)[0].tolist() == [0]
    experience.keep_open()
    decide(experience, 0, (0, 1, 0), "terminated")
    known, advantages = experience.advantages(np.zeros(2, np.float32), 1.0, 1.0)
    assert (known.tolist(), experience.actions[0], advantages[0]) == ([0, 1], 7, 3)
