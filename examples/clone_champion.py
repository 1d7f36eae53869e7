"""Clones Kyuuri's champion from its recorded decisions, and measures the clone.

python examples/clone_champion.py [GAMES]
"""

import sys

import torch
from torch import nn

import kyuuri_agents

games = int(sys.argv[1]) if sys.argv[1:] else 3000
data = kyuuri_agents.record("kyuuri", "champion", games=games, seed=0)
observations, actions = torch.from_numpy(data["observation"]), torch.from_numpy(data["action"])
illegal = torch.from_numpy(data["action_mask"] == 0)
# Whole games are held out, since the rows of one game resemble each other.
held_out = torch.from_numpy(data["episode"] % 10 == 0)

torch.manual_seed(0)
clone = nn.Sequential(
    nn.Linear(observations.shape[1], 128),
    nn.ReLU(),
    nn.Linear(128, 128),
    nn.ReLU(),
    nn.Linear(128, illegal.shape[1]),
)
optimizer = torch.optim.Adam(clone.parameters(), lr=2e-3)


def logits(rows):
    return clone(observations[rows]).masked_fill(illegal[rows], -1e9)


training_rows = (~held_out).nonzero()[:, 0]
for _ in range(4):
    for rows in training_rows[torch.randperm(len(training_rows))].split(256):
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits(rows), actions[rows]).backward()
        optimizer.step()
agreement = (logits(held_out).argmax(1) == actions[held_out]).float().mean()
print(f"The clone makes {agreement:.1%} of the champion's moves in games that it has not seen.")

path = "clone.safetensors"
kyuuri_agents.save_mlp(clone.state_dict(), path, "kyuuri", activation="relu", greedy=True)
for against in ("scripted:dog", "champion"):
    print(kyuuri_agents.evaluate("kyuuri", path, against, games=4000))
