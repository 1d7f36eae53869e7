"""A recurrent model. Each seat of each game keeps its own state from one decision to the next.

kyuuri train kyuuri --import examples.gru_model --model gru --minutes 1.5
"""

import torch
from torch import nn

import kyuuri_agents

UNITS = 64


@kyuuri_agents.register_model("gru")
class Gru(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(spec.observation_size, UNITS), nn.ReLU())
        self.cell = nn.GRUCell(UNITS, UNITS)
        self.head = nn.Linear(UNITS, spec.num_actions)

    def initial_state(self, batch_size):
        return torch.zeros(batch_size, UNITS)

    def forward(self, observation, state):
        state = self.cell(self.encoder(observation), state)
        return self.head(state), state
