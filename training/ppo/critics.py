"""Critics, which give a value for every seat, and the λ-returns that they learn from."""

import torch
from torch import Tensor

from kyuuri_agents.networks.critic import WinCritic
from kyuuri_agents.networks.mlp import FIRST_LAYER, ignoring_summary
from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_agents.networks.user_model import weights_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.ppo.networks import (
    ILLEGAL_LOGIT,
    Perceptron,
    autocast,
    on_padded_rows,
    tie_critic,
)
from kyuuri_training.ppo.optimizer import Optimizer
from kyuuri_training.ppo.rollout import Rollout, at
from kyuuri_training.settings import variants_of


class Critic:
    """Estimates what each seat will still earn. Only training uses it, so it may see secrets.

    Its outputs count the seats on from the one to act, whose own value so comes first.
    """

    LOSS_NAME, MAY_READ_SUMMARY = "value_loss", True

    def __init__(self, config: Config, rollout: Rollout) -> None:
        self.reads_summary = config.summary and self.MAY_READ_SUMMARY
        skipped = 0 if self.reads_summary else rollout.summary_size
        self._inputs = inputs = rollout.critic_inputs[:, :, skipped:]
        seats = rollout.rewards.shape[2]
        self._config, self._rollout, self._dtype = config, rollout, inputs.dtype
        self.network = Perceptron([inputs.shape[2], *config.critic_hidden, seats], output_gain=0.1)
        self.optimizer = Optimizer(self.network.to(inputs.device), seats, config, self._dtype)
        self.values = torch.zeros_like(rollout.rewards)
        self.returns = torch.zeros_like(rollout.rewards[1:])

    @torch.no_grad()
    def start_from(self, carried: Tensors) -> None:
        """Takes over the layers of a checkpoint's critic, as far as they mean the same here."""
        if carried and self.reads_summary:
            first = ignoring_summary(carried[FIRST_LAYER], self._rollout.summary_size)
            carried = carried | {FIRST_LAYER: first}
        for name, parameter in self.network.named_parameters():
            if name in carried and self._takes_over(name, carried):
                parameter.copy_(torch.tensor(carried[name]))

    def _takes_over(self, name: str, carried: Tensors) -> bool:
        return not name.startswith(f"layers.{len(self._config.critic_hidden)}.")

    @torch.no_grad()
    def predict(self, t: int) -> None:
        rollout = self._rollout
        if rollout.has_opponents and t < rollout.steps:
            # Returns pass straight through an opponent's moves, and need no value there.
            self._predict_rows(t * rollout.games + rollout.own[t].nonzero()[:, 0])
        else:
            self.values[t] = self._outputs(self._inputs[t])

    def sample_mask(self) -> Tensor:
        """1 for each row to learn from. Only the learner's, since it cannot tell who is playing."""
        return self._rollout.own[:-1].flatten().float()

    def compute_returns(self) -> None:
        rollout, config = self._rollout, self._config
        if rollout.has_opponents and config.bootstrap:
            self._predict_rows(
                (rollout.truncated[1:] & ~rollout.own[:-1]).flatten().nonzero()[:, 0]
            )
        returns = lambda_returns(rollout, rollout.rewards, self.values, config.gamma, config)
        self.returns.copy_(returns)

    def losses(self, rows: Tensor, _weights: Tensor) -> dict[str, Tensor]:
        return {self.LOSS_NAME: self._loss(rows)}

    def _loss(self, rows: Tensor) -> Tensor:
        values = self._outputs(at(self._inputs, rows))
        return 0.5 * torch.nn.functional.mse_loss(values, at(self.returns, rows))

    def _predict_rows(self, rows: Tensor) -> None:
        inputs = at(self._inputs, rows)
        self.values.flatten(0, 1)[rows] = on_padded_rows(self._outputs, inputs)

    def _outputs(self, inputs: Tensor) -> Tensor:
        with autocast(inputs.device, self._dtype):
            return torch.as_tensor(self.network(inputs)).float()


class WinChances(Critic):
    """Estimates each seat's share of the win, whatever the reward is."""

    # Search asks it about imagined games, which have no summary.
    LOSS_NAME, MAY_READ_SUMMARY = "win_loss", False

    @torch.no_grad()
    def predict(self, t: int) -> None:
        rollout = self._rollout
        self.values[t] = self._logits(self._inputs[t], rollout.players).softmax(dim=1)

    def _takes_over(self, name: str, carried: Tensors) -> bool:
        return len(carried[name]) == len(self.network.get_parameter(name))

    def sample_mask(self) -> Tensor:
        return torch.ones_like(super().sample_mask())

    def compute_returns(self) -> None:
        rollout = self._rollout
        self.returns.copy_(lambda_returns(rollout, rollout.shares, self.values, 1, self._config))

    def _loss(self, rows: Tensor) -> Tensor:
        rollout = self._rollout
        players = rollout.players[rows % rollout.games]
        logits = self._logits(at(self._inputs, rows), players)
        return torch.nn.functional.cross_entropy(logits, at(self.returns, rows))

    def for_checkpoint(self) -> WinCritic:
        config, seats = self._config, self.values.shape[2]
        shape = config.critic_hidden, config.critic_sees_all, seats
        return WinCritic(
            get_game(config.game), weights_of(self.network), *shape, variants_of(config)
        )

    def _logits(self, inputs: Tensor, players: Tensor) -> Tensor:
        seats = torch.arange(self.values.shape[2], device=inputs.device)
        return self._outputs(inputs).masked_fill(seats >= players[:, None], ILLEGAL_LOGIT)


def new_critics(config: Config, rollout: Rollout, carried: Tensors) -> dict[str, Critic]:
    critics: dict[str, Critic] = {}
    with OwnRandom(config.seed ^ 1):
        if not config.critic_only:
            critics["critic"] = Critic(config, rollout)
        if config.win_critic:
            critics["win_critic"] = WinChances(config, rollout)
    for critic in critics.values():
        critic.start_from(carried)
        if config.symmetric:
            tie_critic(critic.network, get_game(config.game), critic.reads_summary)
    return critics


def lambda_returns(
    rollout: Rollout, rewards: Tensor, values: Tensor, gamma: float, config: Config
) -> Tensor:
    """`[T, N, seats]`, ordered as `values` are. Less the values, they are GAE's advantages.

    The settings γ and λ both hold from one of a seat's decisions to its next. A seat is discounted
    where it is to act. λ is spread over the learner's decisions in one round of the table.
    """
    seats, players = torch.arange(values.shape[2], device=values.device), rollout.players[:, None]
    to_act = rollout.seats[:, :, None]
    places = torch.where(seats < players, seats - to_act + players * (seats < to_act), seats)
    # By seat, which unlike the place stays put from step to step.
    values = values.gather(2, places)

    discounts = torch.where(seats == to_act, gamma, values.new_ones(())) * ~rollout.done[:, :, None]
    traces = torch.where(
        rollout.own, config.gae_lambda ** (1 / rollout.learners_seats.float()), 1.0
    )
    paid = rewards[1:]
    if config.bootstrap:  # How a truncated game would have gone on is unknown: its value stands.
        paid = torch.where(rollout.truncated[1:, :, None], values[:-1], paid)

    returns, ahead = torch.empty_like(paid), values[-1]
    for t in reversed(range(len(returns))):
        returns[t] = paid[t].addcmul(discounts[t + 1], ahead)
        ahead = values[t].lerp(returns[t], traces[t, :, None])
    return torch.empty_like(returns).scatter_(2, places[:-1], returns)
