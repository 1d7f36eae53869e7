"""PettingZoo's two interfaces: turn by turn, and with every agent asked on every step."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypedDict

import numpy as np
from gymnasium import spaces

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.conventions import never_empty, unit_box, warn_of_unknown
from kyuuri_env.adapters.pettingzoo_import import AECEnv, ParallelEnv
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import (
    GameNotRunning,
    IllegalAction,
    InputError,
    as_whole,
    flag,
    one_of,
    short_repr,
)
from kyuuri_env.core.types import Floats, Mask, ResetOptions, View


class Observation(TypedDict):
    observation: Floats
    action_mask: Mask


class SeatedEnv(ABC):
    # Whether one step takes the moves of all seats in a simultaneous game.
    _STEPS_BY_ROUND: ClassVar[bool]

    def __init__(self, episode: Episode, render_mode: str | None, nonempty_masks: bool) -> None:
        game = episode.game
        self._episode, self._nonempty_masks = episode, flag("nonempty_masks", nonempty_masks)
        self._renderer = rendering.Renderer(game, render_mode, steps_by_round=self._STEPS_BY_ROUND)
        self.render_mode = self._renderer.mode
        self.metadata: dict[str, Any] = {
            "name": f"{game.name}_v{game.version}",
            **self._renderer.metadata(),
            # `aec_to_parallel` would read each mask before its seat's turn, when it is all zero.
            "is_parallelizable": game.simultaneous and self._STEPS_BY_ROUND,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(episode.options.num_players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.state_space = unit_box(game.state_size)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(len(game.actions)) for agent in self.possible_agents
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=unit_box(game.observation.size),
                action_mask=spaces.Box(0, 1, (len(game.actions),), np.int8),
            )
            for agent in self.possible_agents
        }
        if episode.started:
            self._seat_agents()

    def __repr__(self) -> str:
        players = len(self.possible_agents)
        return f"<{type(self).__name__} of {self._episode.game.id} for {players} players>"

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self._seats)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self._seats)]

    def observe(self, agent: str) -> Observation:
        seat = self._seat(agent)
        mask = never_empty(self._mask(seat)) if self._nonempty_masks else self._mask(seat)
        return {"observation": self._episode.observe(seat), "action_mask": mask}

    def state(self) -> Floats:
        """The whole position, for a critic: player_0's observation, then what it cannot see."""
        return self._episode.state()

    def view(self, agent: str) -> View:
        """All that an agent may know, as a dict that can travel as JSON.

        Args:
            agent: Such as `"player_0"`.
        """
        seat = self._seat(agent)
        return self._episode.view(seat, self._mask(seat))

    def information_state(self, agent: str) -> str:
        """All that an agent has seen and done in this episode, as text with perfect recall.

        Args:
            agent: Such as `"player_0"`.
        """
        return self._episode.information_state(self._seat(agent))

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A new environment that looks the same to one agent, with all else drawn afresh.

        Args:
            agent: Whose knowledge is kept.
            seed: Draws the hidden cards, and all chance to come. None draws a fresh one.
        """
        episode = self._episode.resample(self._seat(agent), seed)
        return copy.deepcopy(self, {id(self._episode): episode})

    def render(self) -> rendering.Rendering:
        """Shows the view of the seat to act, or after the end that of player_0."""
        if self.render_mode is None:
            raise InputError(rendering.NO_MODE)
        episode = self._episode
        return self._renderer.render(lambda: episode.view(max(episode.to_act, 0)), self.render_mode)

    def close(self) -> None:
        rendering.close(self.render_mode)

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            return self._seats[one_of("agent", agent, self._seats)]

    def _start(self, seed: int | None, options: ResetOptions | None) -> None:
        if options is not None:
            warn_of_unknown(self._episode.game, options, stacklevel=4)
        self._episode.reset(seed, options)
        self._seat_agents()
        self._show()

    def _mask(self, seat: int) -> Mask:
        return self._episode.mask(seat)

    @abstractmethod
    def _seat_agents(self) -> None:
        """Sets PettingZoo's bookkeeping to match an episode that was just reset or rebuilt."""

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()


# The usual wrappers would cost several times a step, so their checks are made here instead.


class TurnEnv(SeatedEnv, AECEnv[str, Observation, Any]):
    """`kyuuri_env.env` makes one."""

    _STEPS_BY_ROUND = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed, options)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise GameNotRunning("no game is running; call reset()")
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        ends = self.terminations[agent], self.truncations[agent]
        return seen, self._cumulative_rewards[agent], *ends, self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if not self._episode.started:
            raise GameNotRunning("call reset() first")
        return super().agent_iter(max_iter)

    def step(self, action: object) -> None:
        episode = self._episode
        # A wrapper may end the episode too, by setting these.
        if self.agents and (
            self.terminations[self.agent_selection] or self.truncations[self.agent_selection]
        ):
            self._leave(action)
            return
        if episode.started and not self.agents:
            raise GameNotRunning("the game is over; call reset() to start another")
        try:
            episode.step(action)
            gathered = self._cumulative_rewards
            gathered[self.agent_selection] = 0.0
            self.rewards = dict(zip(self.possible_agents, episode.rewards.tolist(), strict=True))
            for agent, reward in self.rewards.items():
                gathered[agent] += reward
            self._pass_turn()
        except (IllegalAction, GameNotRunning):
            raise  # A refusal changes nothing.
        except BaseException:
            episode.abandon()
            raise
        self._show()

    def _leave(self, action: object) -> None:
        # With nonempty_masks, the last mask has offered action 0.
        if action is not None and not (self._nonempty_masks and as_whole(action) == 0):
            raise IllegalAction(
                f"{self.agent_selection}: the game is over, so the only action is None,"
                f" not {short_repr(action)}"
            )
        self._was_dead_step(None)

    def _seat_agents(self) -> None:
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        vars(self).pop("_skip_agent_selection", None)  # Left behind by `_was_dead_step`.
        self._pass_turn()

    def _pass_turn(self) -> None:
        seat = self._episode.to_act
        self.agent_selection = self.possible_agents[max(seat, 0)]
        if seat == NOBODY:
            truncated = bool(self._episode.record.truncated)
            self.terminations = dict.fromkeys(self.agents, not truncated)
            self.truncations = dict.fromkeys(self.agents, truncated)


# An agent whose mask is all zero has no move now. It needs no action, and one given is ignored.


Infos = dict[str, dict[str, Any]]


class RoundEnv(SeatedEnv, ParallelEnv[str, Observation, Any]):
    """`kyuuri_env.parallel_env` makes one."""

    _STEPS_BY_ROUND = True

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._start(seed, options)
        return self._observations(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, object]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        episode, agents = self._episode, self.possible_agents
        episode.check_running()
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {short_repr(actions)}")
        for agent in actions:
            self._seat(agent)
        # All are checked before any is played, so that a refusal changes nothing.
        masks = {seat: self._mask(seat) for seat in self._movers()}
        moves = [episode.checked(actions.get(agents[seat]), seat, masks[seat]) for seat in masks]
        if moves[1:] and not any(
            mask[move] for mask, move in zip(masks.values(), moves, strict=True)
        ):
            episode.end_level()  # All forfeit at once, so the order of the seats must not decide.
        rewards = 0 * episode.rewards
        try:
            for move in moves:
                if episode.to_act != NOBODY:
                    episode.step(move)
                    rewards += episode.rewards
            self._seat_agents()
        except BaseException:
            episode.abandon()
            raise

        over = episode.to_act == NOBODY
        truncated = over and bool(episode.record.truncated)
        self._show()
        return (
            self._observations(),
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, over and not truncated),
            dict.fromkeys(agents, truncated),
            {agent: {} for agent in agents},
        )

    def _movers(self) -> range:
        seat = self._episode.to_act
        if seat == NOBODY:
            return range(0)
        return (
            range(len(self.possible_agents))
            if self._episode.game.simultaneous
            else range(seat, seat + 1)
        )

    def _mask(self, seat: int) -> Mask:
        return self._episode.mask_on_turn(seat) if seat in self._movers() else super()._mask(seat)

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.possible_agents}

    def _seat_agents(self) -> None:
        self.agents = [] if self._episode.to_act == NOBODY else list(self.possible_agents)
