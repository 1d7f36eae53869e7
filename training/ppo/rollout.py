"""T steps of N games, and how a feed-forward or a recurrent actor runs over them."""

import functools

import torch
from torch import Tensor, nn

from kyuuri_agents.networks.mlp import summary_size
from kyuuri_agents.networks.user_model import initial_state
from kyuuri_env.adapters.opponents import LEARNER
from kyuuri_env.core.engine.cuda.batch import on_host
from kyuuri_training.config import PPO, Config
from kyuuri_training.ppo.envs import Envs
from kyuuri_training.ppo.networks import Actor, autocast, on_padded_rows
from kyuuri_training.settings import critic_size


class Rollout:
    """Row t holds what the games showed before action t, and row T what they showed at the end.

    So as in a `Step`, `rewards[t]`, `shares[t]`, `done[t]` and `truncated[t]` tell of action t - 1.
    """

    def __init__(
        self,
        config: Config,
        envs: Envs,
        device: torch.device,
        actor_dtype: torch.dtype,
        critic_dtype: torch.dtype,
    ) -> None:
        self._config, self._envs, game = config, envs, envs.batch.game
        self.steps, self.games, seats = config.rollout_steps, config.num_envs, envs.who.shape[1]

        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros((self.steps + 1, self.games, *shape), dtype=dtype, device=device)

        # Both networks read the summary first, if the run has one.
        self.summary_size = summary_size(game, config.summary)
        self.inputs = zeros(actor_dtype, self.summary_size + game.observation.size)
        self.summaries, self.observations = self.inputs.tensor_split([self.summary_size], dim=2)
        self.critic_inputs = zeros(critic_dtype, critic_size(config))
        # PPO's own loss never reads them.
        self.secrets = zeros(torch.float32, game.secrets.size if config.loss != PPO else 0)
        self.masks = zeros(torch.bool, len(game.actions))
        self.seats, self.actions = zeros(torch.int64), zeros(torch.int64)
        self.log_probs = zeros(torch.float32)
        self.rewards, self.shares = zeros(torch.float32, seats), zeros(torch.float32, seats)
        self.done, self.truncated = zeros(torch.bool), zeros(torch.bool)
        # Whether the seat to act is the learner's.
        self.own = ~zeros(torch.bool)
        self.has_opponents = envs.league_games > 0
        self.players = torch.as_tensor(envs.players, device=device)
        self.learners_seats = self.players.clone()
        self.learners_seats[: envs.league_games] = 1

    def store(self, t: int) -> None:
        envs, latest, game = self._envs, self._envs.latest, self._envs.batch.game
        self.observations[t], self.masks[t] = latest["observation"], latest["action_mask"]
        self.seats[t], self.rewards[t] = latest["seat"], latest["rewards"]
        self.shares[t], self.done[t] = latest["shares"], latest["done"]
        self.truncated[t] = latest["truncated"]
        if envs.league_games:
            self.own[t, : envs.league_games] = torch.as_tensor(envs.to_act() == LEARNER)
        if self.summary_size:
            own = self.own[t].nonzero()[:, 0]
            self.summaries[t, own] = envs.summaries(on_host(own)).to(self.summaries)
        head = self.summary_size + game.observation.head_size
        self.critic_inputs[t, :, :head] = self.inputs[t, :, :head]
        if self._config.critic_sees_all or self.secrets.numel():
            secrets = torch.as_tensor(envs.batch.secrets())
            for kept in (self.critic_inputs[t, :, head:], self.secrets[t]):
                kept.copy_(secrets[:, : kept.shape[1]])


def at(column: Tensor, rows: Tensor) -> Tensor:
    """Picks from a `[T, N, ...]` tensor by `t * N + game`."""
    return column.flatten(0, 1).index_select(0, rows)


class FeedForward:
    """Its samples are single decisions, numbered `t * N + game`."""

    def __init__(self, network: nn.Module, rollout: Rollout) -> None:
        self._network, self._rollout = network, rollout
        self._autocast = autocast(rollout.observations.device, rollout.observations.dtype)

    def priorities(self, of_decisions: Tensor) -> Tensor:
        return of_decisions.flatten()

    def play(self, t: int) -> Tensor:
        rollout, logits_of = self._rollout, functools.partial(self._logits, self._network)
        seen = rollout.inputs[t]
        if not isinstance(self._network, Actor):
            return logits_of(seen.clone())  # A user's model may write to its input.
        if not rollout.has_opponents:
            return logits_of(seen)
        own, logits = rollout.own[t].nonzero()[:, 0], torch.zeros_like(rollout.masks[t]).float()
        return logits.index_copy_(0, own, on_padded_rows(logits_of, seen.index_select(0, own)))

    def replay(self, network: nn.Module, samples: Tensor) -> tuple[Tensor, Tensor]:
        """The rows of the rollout that these samples hold, and that network's logits."""
        return samples, self._logits(network, at(self._rollout.inputs, samples))

    def _logits(self, network: nn.Module, observations: Tensor) -> Tensor:
        with self._autocast:
            return torch.as_tensor(network(observations)).float()


class Recurrent(FeedForward):
    """Its samples are whole games, through whose T steps the gradient flows."""

    def __init__(self, network: nn.Module, rollout: Rollout) -> None:
        super().__init__(network, rollout)
        self._seats = torch.arange(rollout.rewards.shape[2], device=rollout.rewards.device)
        self._states = self._first_states = self._blank(rollout.games).detach()

    def priorities(self, of_decisions: Tensor) -> Tensor:
        return of_decisions.any(dim=0).float()

    def play(self, t: int) -> Tensor:
        if t == 0:
            self._first_states = self._states
        blank = self._blank(self._rollout.games)
        logits, self._states = self._step(self._network, t, slice(None), self._states, blank)
        return logits

    def replay(self, network: nn.Module, samples: Tensor) -> tuple[Tensor, Tensor]:
        rollout, states, blank = (
            self._rollout,
            self._first_states[samples],
            self._blank(len(samples)),
        )
        all_logits = []
        for t in range(rollout.steps):
            logits, states = self._step(network, t, samples, states, blank)
            all_logits.append(logits)
        firsts = torch.arange(rollout.steps, device=samples.device) * rollout.games
        return (firsts[:, None] + samples).flatten(), torch.cat(all_logits)

    def _step(
        self, network: nn.Module, t: int, games: Tensor | slice, states: Tensor, blank: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`states` is `[games, seats, ...]`. A seat's advances when it has a choice to make."""
        rollout, seats = self._rollout, self._rollout.seats[t, games]
        states = _where(rollout.done[t, games], blank, states)
        before = states[torch.arange(len(seats), device=seats.device), seats]
        with self._autocast:
            logits, after = network(rollout.observations[t, games].clone(), before)
        chooses = rollout.own[t, games] & (rollout.masks[t, games].sum(dim=1) > 1)
        advances = (seats[:, None] == self._seats) & chooses[:, None]
        return logits.float(), _where(advances, after[:, None].to(states.dtype), states)

    def _blank(self, games: int) -> Tensor:
        states = initial_state(self._network, games * len(self._seats), self._seats.device)
        return states.reshape(games, len(self._seats), *states.shape[1:])


def _where(flags: Tensor, chosen: Tensor, others: Tensor) -> Tensor:
    return torch.where(flags.view(*flags.shape, *[1] * (others.ndim - flags.ndim)), chosen, others)
