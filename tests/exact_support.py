"""Small games, and policies that use each of a policy's abilities."""

import zlib

import numpy as np

from kyuuri_env.core.engine.cpu.sampling import sample

SMALL_KYUURI = {"num_players": 2, "hand_size": 3, "ranks": 5, "suits": 2, "deals": 1}
TINY_KYUURI = {"num_players": 2, "hand_size": 3, "ranks": 3, "suits": 2}
TWO_DEALS = {"num_players": 3, "hand_size": 2, "ranks": 2, "suits": 3, "deals": 2}
TINY_JANKEN = {
    "num_players": 2,
    "yellows": 1,
    "whites": 0,
    "blacks": 1,
    "hand_size": 2,
    "max_turns": 2,
}
SMALL_JANKEN = {**TINY_JANKEN, "whites": 1}


def arbitrary(texts, action_mask):
    """Probabilities that depend on every letter of each text."""
    weights = [
        np.random.default_rng(zlib.crc32(text.encode())).random(len(mask)) * mask
        for text, mask in zip(texts, action_mask, strict=True)
    ]
    return np.array([each / each.sum() for each in weights], np.float32)


class Tabular:
    needs_information_states = True

    def __init__(self):
        self.seen = []

    def probabilities(self, observation, action_mask, information_states):
        self.seen += information_states
        return arbitrary(information_states, action_mask)

    def act(self, observation, action_mask, rng, information_states):
        return sample(self.probabilities(observation, action_mask, information_states), rng)


class Remembering:
    """Its choice depends on all that it has been shown in the episode, forced moves aside."""

    needs_episodes = True

    def __init__(self):
        self.memories = {}

    def probabilities(self, observation, action_mask, episodes):
        for episode, seen, mask in zip(episodes.tolist(), observation, action_mask, strict=True):
            shown = seen.tobytes().hex() * int(mask.sum() > 1)
            self.memories[episode] = self.memories.get(episode, "") + shown
        return arbitrary([self.memories[each] for each in episodes.tolist()], action_mask)

    def act(self, observation, action_mask, rng, episodes):
        return sample(self.probabilities(observation, action_mask, episodes), rng)

    def forget(self, episodes):
        for episode in episodes.tolist():
            self.memories.pop(episode, None)
