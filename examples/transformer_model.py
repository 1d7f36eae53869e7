"""A small transformer for Kyuuri, with a token for each rank and one for the table.

Kyuuri's actions are the ranks, so each rank's token gives that action's logit.

kyuuri train kyuuri --import examples.transformer_model --model transformer --minutes 1.5
"""

import torch
from torch import nn

import kyuuri_agents

WIDTH, HEADS, LAYERS = 32, 2, 1
BY_RANK = ("hand", "unseen", "taking")


@kyuuri_agents.register_model("transformer")
class CardTransformer(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.features = [spec.layout[name] for name in BY_RANK]
        self.rank = nn.Embedding(spec.num_actions, WIDTH)
        self.cards = nn.Linear(len(BY_RANK), WIDTH)
        self.table = nn.Linear(spec.observation_size, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 2 * WIDTH, dropout=0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS)
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, observation):
        by_rank = torch.stack([observation[:, each] for each in self.features], dim=2)
        ranks, table = self.cards(by_rank) + self.rank.weight, self.table(observation)[:, None]
        tokens = self.encoder(torch.cat([table, ranks + table], dim=1))
        return self.head(tokens[:, 1:])[:, :, 0]
