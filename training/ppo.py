"""Masked self-play PPO: one network plays every seat, and learns from them all.

An update plays T steps of N games, scans back through them for the advantages, and then takes
gradient steps on minibatches. It is the same on every device, and against any opponents.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from kyuuri_agents.checkpoint import Trained
from kyuuri_agents.critic import WinCritic
from kyuuri_agents.loose_parts import move
from kyuuri_agents.models import MLP
from kyuuri_agents.own_random import OwnRandom
from kyuuri_agents.parts import habits_of
from kyuuri_agents.tensor_file import Tensors
from kyuuri_agents.user_model import as_stored, is_recurrent, weights_of
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import get_game
from kyuuri_training import hardware, ranks
from kyuuri_training.averaging import Average
from kyuuri_training.config import Config
from kyuuri_training.critics import Critic, WinChances
from kyuuri_training.cuda_graphs import Graphed
from kyuuri_training.divergence import divergence
from kyuuri_training.helper import Helper
from kyuuri_training.league import League
from kyuuri_training.learner import Learner, check_fit
from kyuuri_training.migration import upgraded_state
from kyuuri_training.minibatches import Descent
from kyuuri_training.model import Actor, legal_logits, new_actor, sampled
from kyuuri_training.model_check import checked_model
from kyuuri_training.optimizer import GradientNotFinite, Optimizer
from kyuuri_training.rollout import Rollout, at
from kyuuri_training.running_statistics import catch_up
from kyuuri_training.settings import architecture_of, variants_of
from kyuuri_training.symmetry import tie_actor, tie_critic
from kyuuri_training.tables import Tables
from kyuuri_training.unrolling import FeedForward, Recurrent

# Of the mean, so that no decision is so rare that its weight makes the gradient noisy.
_LEAST_PRIORITY = 0.25


class SelfPlayPPO(Learner):
    def __init__(
        self,
        config: Config,
        rng: np.random.Generator,
        first_weights: Tensors | None = None,
        opponents: Sequence[Policy] = (),
    ) -> None:
        self.config, self._rng, game = config, rng, get_game(config.game)
        self.architecture = architecture_of(game, config.model, config.hidden)
        device = hardware.checked_device(config.device)
        actor_dtype, critic_dtype = hardware.product_dtypes(config, device)
        self._adapting: list[str] = []
        if config.model == MLP:
            self.actor = new_actor(game, self.architecture, config.seed, first_weights)
        else:
            self.actor, self._adapting = checked_model(config, first_weights)
        move(self.actor, device)
        if config.symmetric:
            assert isinstance(self.actor, Actor)
            tie_actor(self.actor, game, is_trained=bool(first_weights))
        self._average = None
        if config.averaging:  # Rebuilt, since a deep copy's closures would run the actor's layers.
            twin = new_actor(game, self.architecture, config.seed, weights_of(self.actor))
            self._average = Average(self.actor, move(twin, device), config.averaging)
        outputs = self.actor.sizes[-1] if isinstance(self.actor, Actor) else len(game.actions)
        self._optimizer = Optimizer(self.actor, outputs, config, critic_dtype)
        self._habit = habits_of(game).get(config.habit)

        self.league = League(config, super().policy(), opponents)
        self.tables = Tables(config, self.league, rng, device, critic_dtype)
        self.rollout = rollout = Rollout(config, self.tables, device, actor_dtype, critic_dtype)
        self._unrolled = (Recurrent if is_recurrent(self.actor) else FeedForward)(
            self.actor, rollout
        )
        with OwnRandom(config.seed ^ 1):
            self.critics = {} if config.critic_only else {"critic": Critic(config, rollout)}
            self.critics |= {"win_critic": WinChances(config, rollout)} if config.win_critic else {}
        self._critic, *_ = self.critics.values()
        if config.symmetric:
            for critic in self.critics.values():
                tie_critic(critic.network, game)

        # What changes between updates is written into tensors, where a CUDA graph finds it.
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        self._points, self._advantages = rollout.log_probs.new_zeros((2, *rollout.own[1:].shape))
        self._entropy_weight = rollout.log_probs.new_zeros(())
        self._helper = Helper(hardware.critics_threads(config, device, self.actor))
        # Opponents, habits and users' models may need the CPU in the middle of a step.
        is_plain = isinstance(self.actor, Actor) and not (self.tables.league_games or self._habit)
        graphed = device.type == "cuda" and is_plain and ranks.count() == 1
        self._collect: Callable[[], None] = Graphed(self._play, device) if graphed else self._play
        descent = functools.partial(Descent, config, rng, graphed)
        self._actors_descent = descent(self._optimizer, self._actor_terms)
        self._critics_descents = [
            descent(critic.optimizer, functools.partial(_critic_terms, name, critic))
            for name, critic in self.critics.items()
        ]

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        learning_rate, entropy_weight = self.schedule(fraction)
        self._entropy_weight.fill_(entropy_weight)
        self._points.uniform_(generator=self._generator)
        self.tables.meet_league()
        with self._helper, self._naming_the_cause():
            self._collect()
            for critic, descent in zip(self.critics.values(), self._critics_descents, strict=True):
                self._helper.start(descent.run, critic.lessons(), learning_rate)
            if not self.config.critic_only:
                priorities = self._unrolled.priorities(self._priorities())
                self._actors_descent.run(priorities, learning_rate)
            if self._average:
                self._average.update()
            if self._adapting and not self.config.critic_only:
                self._update_statistics()
            self._helper.wait()
            return int(self.rollout.own[:-1].sum()), self._metrics(learning_rate)

    @contextlib.contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except GradientNotFinite as error:
            raise divergence(self.config, self.rollout, self.actor, str(error)) from None

    def _update_statistics(self) -> None:
        samples = self._unrolled.priorities(self.rollout.own[:-1]).nonzero()[:, 0]
        for network in (self.actor, self._average.network) if self._average else (self.actor,):
            catch_up(network, self._adapting, self._unrolled.replay, samples)
            ranks.share(network.buffers())

    @torch.no_grad()
    def _play(self) -> None:
        rollout = self.rollout
        for t in range(rollout.steps + 1):
            rollout.record(t)
            for critic in self.critics.values():
                self._helper.start(critic.judge, t)
            if t < rollout.steps:
                chances = legal_logits(self._unrolled.play(t), rollout.masks[t]).softmax(dim=1)
                rollout.actions[t] = actions = sampled(chances, rollout.masks[t], self._points[t])
                rollout.log_probs[t] = chances.gather(1, actions[:, None])[:, 0].log()
                self.tables.play(actions)
        self._helper.wait()
        for critic in self.critics.values():
            critic.look_back()
        advantages = self._critic.returns[:, :, 0] - self._critic.values[:-1, :, 0]
        self._advantages.copy_(_standardized(advantages, rollout.own[:-1]))

    def _priorities(self) -> Tensor:
        """If only a share is drawn, mostly those decisions whose gradient is large."""
        own = self.rollout.own[:-1].float()
        if self.config.sample_share == 1:
            return own
        surprise = -self.rollout.log_probs[:-1].expm1()  # 1 less the chance of the action taken
        sizes: Tensor = own * self._advantages.abs() * surprise
        least = _LEAST_PRIORITY * sizes.sum() / own.sum().clamp(min=1) + 1e-4
        return sizes + own * least

    def _actor_terms(self, samples: Tensor, weights: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss of one minibatch, and figures about it."""
        rollout, config = self.rollout, self.config
        rows, logits = self._unrolled.replay(self.actor, samples)
        masks, advantages = at(rollout.masks, rows), at(self._advantages, rows)
        logits = legal_logits(logits, masks)
        # Softmax twice, since exp() is very slow where it underflows.
        chances, log_probs = logits.softmax(dim=1), logits.log_softmax(dim=1)
        taken = log_probs.gather(1, at(rollout.actions, rows)[:, None])[:, 0]
        log_ratio = taken - at(rollout.log_probs, rows)
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        terms = {
            "policy_loss": -torch.min(ratio * advantages, clipped * advantages),
            "entropy": -(chances * log_probs).sum(dim=1),
            "approx_kl": (ratio - 1 - log_ratio).detach(),
            "clip_fraction": (ratio != clipped).float(),
        }
        if config.barrier:
            terms["barrier"] = -(log_probs[:, : masks.shape[1]] * masks).sum(dim=1)
        if self._average and config.magnet:
            with torch.no_grad():
                _, averaged = self._unrolled.replay(self._average.network, samples)
            averaged = legal_logits(averaged, masks)
            # In this direction, it still pulls on an action that the actor has all but dropped.
            log_ratios = averaged.log_softmax(dim=1) - log_probs
            terms["magnet_kl"] = (averaged.softmax(dim=1) * log_ratios).sum(dim=1)
        if self._habit:
            seen = as_stored(at(rollout.observations, rows)), as_stored(masks.to(torch.int8))
            habitual = torch.as_tensor(self._habit.chances(*seen), device=rows.device)
            terms["habit"] = (chances[:, : masks.shape[1]] * habitual).sum(dim=1)
        weights = (at(rollout.own, rows).view(-1, len(samples)) * weights).flatten()
        weights = weights / weights.sum().clamp(min=1e-9)
        means = {name: term @ weights for name, term in terms.items()}
        loss = means["policy_loss"] - self._entropy_weight * means["entropy"]
        loss = loss + config.magnet * means.get("magnet_kl", 0)
        loss = loss + config.barrier * means.get("barrier", 0)
        return loss - config.habit_weight * means.get("habit", 0), means

    def _metrics(self, learning_rate: float) -> dict[str, float]:
        rollout, critic = self.rollout, self._critic
        figures: dict[str, float] = {}
        for descent in (self._actors_descent, *self._critics_descents):
            figures |= descent.means()
        if not np.isfinite([*figures.values()]).all():
            raise divergence(self.config, rollout, self.actor)
        returns, values, own = critic.returns[:, :, 0], critic.values[:-1, :, 0], rollout.own[:-1]
        unexplained = _variance(returns - values, own) / (_variance(returns, own) + 1e-12)
        figures |= {"explained_variance": 1 - float(unexplained), "learning_rate": learning_rate}
        return {f"train/{name}": value for name, value in figures.items()} | {
            "games/ended": float(rollout.done[1:].sum()),
            "games/truncated": float(rollout.truncated[1:].sum()),
        }

    def weights(self) -> Tensors:
        return weights_of(self._average.network if self._average else self.actor)

    def policy(self) -> Trained:
        policy, config = super().policy(), self.config
        if not config.win_critic:
            return policy
        weights, seats = weights_of(self.critics["win_critic"].network), self.tables.who.shape[1]
        critic = WinCritic(
            policy.game,
            weights,
            config.critic_hidden,
            config.critic_sees_all,
            seats,
            variants_of(config),
        )
        return replace(policy, critic=critic)

    def snapshot(self) -> Tensors:
        own = {name: as_stored(each) for name, each in self._state().items()}
        return own | self.league.snapshot()

    def restore(self, tensors: Tensors) -> None:
        fresh = self.snapshot()
        tensors = upgraded_state(tensors, fresh)
        if self.config.model != MLP:
            tensors = _for_an_edited_model(tensors, fresh)
        check_fit(tensors, fresh)
        for name, each in self._state().items():
            each.copy_(torch.tensor(tensors[name]))
        self.league.restore(tensors)

    def _state(self) -> dict[str, Tensor]:
        parts = {"actor": self.actor.state_dict(), "actor_optimizer": self._optimizer.state}
        if self._average:
            parts["average"] = self._average.state
        for name, critic in self.critics.items():
            parts |= {
                name: critic.network.state_dict(),
                f"{name}_optimizer": critic.optimizer.state,
            }
        return {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}


def _for_an_edited_model(stored: Tensors, fresh: Tensors) -> Tensors:
    """The weights are known to fit, but layers may have been frozen, thawed or cast since."""
    of_model = ("actor", "average/weights/", "league/")
    return {name: each for name, each in stored.items() if not name.startswith(of_model)} | {
        name: stored.get(name, each).astype(each.dtype)
        for name, each in fresh.items()
        if name.startswith(of_model)
    }


def _critic_terms(
    name: str, critic: Critic, rows: Tensor, _weights: Tensor
) -> tuple[Tensor, dict[str, Tensor]]:
    loss = critic.loss(rows)
    return loss, {"value_loss" if name == "critic" else "win_loss": loss}


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * (counted / counted.sum().clamp(min=1))).sum()


def _variance(values: Tensor, counted: Tensor) -> Tensor:
    return _mean((values - _mean(values, counted)).square(), counted)


def _standardized(values: Tensor, counted: Tensor) -> Tensor:
    return (values - _mean(values, counted)) / (_variance(values, counted).sqrt() + 1e-8)
