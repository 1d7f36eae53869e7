"""The games that the learner plays, and who sits in them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kyuuri_agents.networks.checkpoint import Trained
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_env.adapters.opponents import LEARNER, seated_options
from kyuuri_env.core.contract.policy import may_skip_forced
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.cuda.batch import CudaBatch, on_host
from kyuuri_env.core.engine.cuda.launcher import Launcher
from kyuuri_env.core.seats.asking import ask
from kyuuri_env.core.seats.seated import SeatedPolicies
from kyuuri_env.core.types import Bools, Ints
from kyuuri_training.config import Config
from kyuuri_training.league import League
from kyuuri_training.ppo.networks import actor_of, autocast, on_padded_rows, sampled
from kyuuri_training.settings import network_to_start_from, variants_of


class Envs:
    """The first games are the league's, in which opponents have all seats but one.

    In the others the learner has every seat. `latest` holds the latest step as tensors.
    """

    def __init__(
        self,
        config: Config,
        league: League,
        rng: np.random.Generator,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self._config, self._league, self._rng, self._dtype = config, league, rng, dtype
        skips_forced = may_skip_forced(league.policies) and not config.summary
        self.batch = _new_batch(config, rng, device, skips_forced)
        self._variants, self._step = list(self.batch.variants), self.batch.reset()
        self.latest = {name: torch.as_tensor(each) for name, each in vars(self._step).items()}
        self.players = self.batch.num_players
        self.league_games = round(config.league_share * config.num_envs) if league.policies else 0
        # For each seat of the league's games: its opponent's index, or LEARNER.
        self.who: Ints = np.full((config.num_envs, self.batch.max_players), LEARNER)
        self.batch.keep_tallies(league.policies, self.who, learner=config.summary)
        # Without a summary, a series means nothing in self-play.
        self._in_series = np.arange(config.num_envs if config.summary else self.league_games)
        self._seated = SeatedPolicies(self.batch, league.policies, config.series)
        # Our perceptrons play in torch where that is quicker than NumPy.
        is_native = device.type == "cpu" and dtype == torch.bfloat16
        self._plays_in_torch = is_native or isinstance(self.batch, CudaBatch)
        self._actors: dict[Trained, nn.Module] = {}
        self._seat(np.arange(self.league_games))

    def sync_opponents(self) -> None:
        """Takes up the league's policies as they are now."""
        policies, device = self._league.policies, self.latest["seat"].device
        if self._plays_in_torch:
            self._actors = {
                network: self._actors.get(network) or actor_of(network).to(device)
                for network in map(network_to_start_from, policies)
                if isinstance(network, NetworkPolicy)
            }
        if self.league_games and isinstance(self.batch, Batch):
            self.batch.automate(policies, self.who)

    def to_act(self) -> Ints:
        """Who is to act in each of the league's games."""
        games = np.arange(self.league_games)
        return np.asarray(self.who[games, on_host(self.latest["seat"])[games]])

    def summaries(self, games: Ints) -> Tensor:
        """Of the seats to act in these games."""
        assert self.batch.tallies
        seats, seen = (on_host(self.latest[name])[games] for name in ("seat", "observation"))
        return torch.as_tensor(self.batch.tallies.summaries(games, seats, seen))

    def step(self, actions: Tensor) -> None:
        """Plays the learner's actions where it is to act, and the opponents' elsewhere."""
        actions = actions.to(self.latest["seat"].device, copy=True)
        if self.league_games:
            to_act = self.to_act()
            for index in np.unique(to_act[to_act != LEARNER]).tolist():
                games = np.flatnonzero(to_act == index)
                actions[games] = self._opponents_actions(index, games)
        if isinstance(self.batch, CudaBatch):
            self.batch.step_unchecked(actions, self._step)
        else:
            self.batch.step(actions.numpy(), out=self._step)
        if len(self._in_series):
            self._score(on_host(self.latest["done"][: len(self._in_series)]))

    def _opponents_actions(self, index: int, games: Ints) -> Tensor:
        policy, device = self._league.policies[index], self.latest["seat"].device
        rows = torch.as_tensor(games, device=device)
        seats, observation, mask = (
            self.latest[name].index_select(0, rows)
            for name in ("seat", "observation", "action_mask")
        )
        if (network := network_to_start_from(policy)) and network in self._actors:
            if network.needs_summary:
                observation = torch.cat([self.summaries(games).to(device), observation], dim=1)
            with autocast(device, self._dtype):
                logits = on_padded_rows(self._actors[network], observation).float()
            logits = logits.masked_fill(mask == 0, -torch.inf)
            if network.greedy:
                return torch.argmax(logits, dim=1)
            points = torch.as_tensor(self._rng.random(len(games), np.float32), device=device)
            return sampled(logits.softmax(dim=1), mask != 0, points)
        positions = self._seated.positions(index, games, *map(on_host, (seats, observation, mask)))
        return torch.tensor(ask(policy, self.batch.game, positions, self._rng), device=device)

    def _score(self, done: Bools) -> None:
        """Tells the league how its games ended, and seats new players where a series has."""
        if len(games := np.flatnonzero(done[: self.league_games])):
            who = self.who[games]
            shares = on_host(self.latest["shares"])[games, who.argmin(axis=1)]
            alike = ((who == who.max(axis=1, keepdims=True)) | (who == LEARNER)).all(axis=1)
            self._league.record(who.max(axis=1)[alike], shares[alike], self.players[games][alike])
        over = self._seated.after_step(self._in_series, done, self.who)
        if self._config.summary:
            over = np.union1d(over, self._cut_short(np.setdiff1d(np.flatnonzero(done), over)))
        self._seat(over[over < self.league_games])

    def _cut_short(self, games: Ints) -> Ints:
        """A series reaches its k-th episode with the chance 1 / k, so a blank summary is common."""
        over = games[self._rng.random(len(games)) * (self._seated.played[games] + 1) < 1]
        self._seated.end_series(over)
        return np.asarray(over)

    def _seat(self, games: Ints) -> None:
        if not len(games):
            return
        self.who[games] = self._league.draw(len(games), self._rng)[:, None]
        if share := self._config.mixed_share:
            mixed, seats = games[self._rng.random(len(games)) < share], self.who.shape[1]
            self.who[mixed] = self._league.draw(len(mixed) * seats, self._rng).reshape(-1, seats)
        self.who[games, self._rng.integers(self.players[games])] = LEARNER
        if self.batch.game.options.BY_SEAT:
            given = [self._variants[game % len(self._variants)].as_dict() for game in games]
            variants = [
                seated_options(self.batch.game, options, self._league.policies, who)
                for options, who in zip(given, self.who[games], strict=True)
            ]
            self.batch.redeal(games, variants)
            dealt = self.batch.current(games)
            for name in ("seat", "observation", "action_mask"):
                self.latest[name][games] = torch.as_tensor(getattr(dealt, name))


def _new_batch(
    config: Config, rng: np.random.Generator, device: torch.device, skip_forced: bool
) -> Batch | CudaBatch:
    """Forced moves are skipped where possible, since they teach nothing."""
    games: Any = get_game(config.game), config.num_envs, variants_of(config), rng.integers(2**63)
    if launcher := launcher_for(device):
        return CudaBatch(*games, launcher=launcher, skip_forced=skip_forced)
    return Batch(*games, skip_forced=skip_forced)


def launcher_for(device: torch.device) -> Launcher | None:
    return Launcher(device) if device.type == "cuda" else None
