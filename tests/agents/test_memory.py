"""A policy with memory is told its episodes, in every place that asks it for a move."""

from collections import defaultdict

import numpy as np
import pytest
from support import TINY

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.evaluation.replays import save_replays
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.loading import load_lineup
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.exploiter.attempts import exploit


class Witness:
    """Plays Kuhn poker, and checks that a number means one seat of one game."""

    needs_episodes = True

    def __init__(self):
        self.seen, self.forgotten = defaultdict(list), set()

    def act(self, observation, action_mask, rng, episodes):
        assert episodes.dtype == np.uint64
        assert len({*episodes.tolist()} - self.forgotten) == len(observation)
        for episode, row in zip(episodes.tolist(), observation, strict=True):
            self.seen[episode].append((row[:3].argmax(), row[5:].argmax()))
        return rng.integers(2, size=len(observation))

    def forget(self, episodes):
        self.forgotten |= {*episodes.tolist()}

    def check(self):
        moves = {tuple(move for _, move in each) for each in self.seen.values()}
        assert moves == {(0,), (1,), (0, 2)}
        assert all(len({card for card, _ in each}) == 1 for each in self.seen.values())
        assert len(self.forgotten) > len(self.seen) / 2


def in_a_single_seat(policy, _):
    env, rng = kyuuri_env.gym_env("kuhn", opponents=policy), np.random.default_rng(0)
    for seed in range(200):
        env.reset(seed=seed)
        while not env.step(rng.integers(2))[2] and seed % 5:  # Some are left half played.
            pass


def in_a_vector_env(policy, _):
    env, rng = kyuuri_env.vector_env("kuhn", 16, policy), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(40):
        env.step(rng.integers(2, size=16))


def in_matches(policy, folder):
    game = get_game("kuhn")
    save_replays(folder, load_lineup(game, {}, policy), 40, 0)


def in_training(policy, folder):
    named = {"opponents": ["own"], "baseline": "own", "policies": {"own": policy}}
    kyuuri_training.train("kuhn", folder, steps=2000, **named, **TINY)


PLACES = {
    "evaluation": lambda policy, _: kyuuri_agents.evaluate("kuhn", policy, policy, games=200),
    "gym_env": in_a_single_seat,
    "vector_env": in_a_vector_env,
    "matches": in_matches,
    "training": in_training,
    "exploiter": lambda policy, _: exploit("kuhn", policy, steps=2000, games=100, **TINY),
}


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_a_number_means_one_seat_of_one_game(kuhn, tmp_path, place):
    witness = Witness()
    PLACES[place](witness, tmp_path)
    witness.check()


@pytest.mark.slow
@pytest.mark.parametrize("has_probabilities", [False, True])
def test_measuring_a_style_survives_a_policy_that_overwrites_its_input(has_probabilities):
    class Lowest:
        def act(self, observation, action_mask, rng):
            return action_mask.argmax(axis=1)

    class Careless(Lowest):
        needs_episodes = True

        def act(self, observation, action_mask, rng, episodes):
            actions = super().act(observation, action_mask, rng)
            observation[:], action_mask[:] = 0, 1
            return actions

    if has_probabilities:
        Careless.probabilities = lambda self, seen, mask, episodes: np.eye(13)[
            self.act(seen, mask, None, episodes)
        ]
    game = get_game("kyuuri")
    careless, plain = measure_styles(game, game.options(), [Careless(), Lowest()], 0)
    del careless["entropy"], plain["entropy"]  # It is known only from probabilities.
    assert careless == pytest.approx(plain, abs=0.02)
