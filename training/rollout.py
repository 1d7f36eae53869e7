"""T steps of N games, in tensors that are made once and then overwritten."""

import torch
from torch import Tensor

from kyuuri_env.adapters.opponents import LEARNER
from kyuuri_training.config import Config
from kyuuri_training.settings import critic_size
from kyuuri_training.tables import Tables


class Rollout:
    """Row t holds what the games showed before action t, and row T what they showed at the end.

    So as in a `Step`, `rewards[t]`, `shares[t]`, `done[t]` and `truncated[t]` tell of action t - 1.
    """

    def __init__(
        self,
        config: Config,
        tables: Tables,
        device: torch.device,
        actor_dtype: torch.dtype,
        critic_dtype: torch.dtype,
    ) -> None:
        self._config, self._tables, game = config, tables, tables.batch.game
        self.steps, self.games, seats = config.rollout_steps, config.num_envs, tables.who.shape[1]

        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros((self.steps + 1, self.games, *shape), dtype=dtype, device=device)

        self.observations = zeros(actor_dtype, game.observation.size)
        self.critic_inputs = zeros(critic_dtype, critic_size(config))
        self.masks = zeros(torch.bool, len(game.actions))
        self.seats, self.actions = zeros(torch.int64), zeros(torch.int64)
        self.log_probs = zeros(torch.float32)
        self.rewards, self.shares = zeros(torch.float32, seats), zeros(torch.float32, seats)
        self.done, self.truncated = zeros(torch.bool), zeros(torch.bool)
        # Whether the seat to act is the learner's.
        self.own = ~zeros(torch.bool)
        self.has_opponents = tables.league_games > 0
        self.players = torch.as_tensor(tables.players, device=device)
        self.learners_seats = self.players.clone()
        self.learners_seats[: tables.league_games] = 1

    def record(self, t: int) -> None:
        tables, shown, game = self._tables, self._tables.shown, self._tables.batch.game
        self.observations[t], self.masks[t] = shown["observation"], shown["action_mask"]
        self.seats[t], self.rewards[t] = shown["seat"], shown["rewards"]
        self.shares[t], self.done[t] = shown["shares"], shown["done"]
        self.truncated[t] = shown["truncated"]
        summary = game.observation.summary_size
        self.critic_inputs[t, :, :summary] = self.observations[t, :, :summary]
        if self._config.critic_sees_all:
            secrets = torch.as_tensor(tables.batch.secrets_to_act())
            self.critic_inputs[t, :, summary:] = secrets[:, : game.secrets.summary_size]
        if tables.league_games:
            self.own[t, : tables.league_games] = torch.as_tensor(tables.to_act() == LEARNER)


def at(column: Tensor, rows: Tensor) -> Tensor:
    """Picks from a `[T, N, ...]` tensor by `t * N + game`."""
    return column.flatten(0, 1).index_select(0, rows)
