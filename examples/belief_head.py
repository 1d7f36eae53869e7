"""PPO with an extra head that predicts the hidden cards. Only the loss sees the true ones.

kyuuri train kyuuri --import examples.belief_head --model belief --loss belief
"""

from torch import nn

import kyuuri_agents
import kyuuri_training


@kyuuri_agents.register_model("belief")
class Believer(nn.Module):
    def __init__(self, spec):
        super().__init__()
        width = spec.hidden[0]
        self.trunk = nn.Sequential(
            nn.Linear(spec.observation_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy = nn.Linear(width, spec.num_actions)
        self.belief = nn.Linear(width, spec.secrets.size)

    def forward(self, observation):
        return self.policy(self.trunk(observation))


@kyuuri_training.register_loss("belief")
def with_beliefs(batch):
    guess = batch.model.belief(batch.model.trunk(batch.observation))
    errors = nn.functional.binary_cross_entropy_with_logits(guess, batch.secrets, reduction="none")
    return kyuuri_training.ppo_loss(batch) | {"belief": errors.mean(dim=1)}
