"""What PettingZoo's two kinds of environment have in common: agents, spaces and views."""

import copy
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self, TypedDict

import numpy as np
from gymnasium import spaces

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.reset_options import warn_of_unknown
from kyuuri_env.adapters.spaces import never_empty, unit_box
from kyuuri_env.core.errors import InputError, flag, one_of
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import Floats, Mask, ResetOptions, View


class Observation(TypedDict):
    observation: Floats
    action_mask: Mask


class SeatedEnv(ABC):
    # Whether one step takes the moves of all seats in a simultaneous game.
    _STEPS_BY_ROUND: ClassVar[bool]

    def __init__(self, table: Table, render_mode: str | None, nonempty_masks: bool) -> None:
        game = table.game
        self._table, self._nonempty_masks = table, flag("nonempty_masks", nonempty_masks)
        self._renderer = rendering.Renderer(game, render_mode, steps_by_round=self._STEPS_BY_ROUND)
        self.render_mode = self._renderer.mode
        self.metadata: dict[str, Any] = {
            "name": f"{game.name}_v{game.version}",
            **self._renderer.metadata(),
            # `aec_to_parallel` would read each mask before its seat's turn, when it is all zero.
            "is_parallelizable": game.simultaneous and self._STEPS_BY_ROUND,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(table.options.num_players)]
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
        if table.started:
            self._seat_agents()

    def __repr__(self) -> str:
        players = len(self.possible_agents)
        return f"<{type(self).__name__} of {self._table.game.id} for {players} players>"

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self._seats)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self._seats)]

    def observe(self, agent: str) -> Observation:
        seat = self._seat(agent)
        mask = never_empty(self._mask(seat)) if self._nonempty_masks else self._mask(seat)
        return {"observation": self._table.observe(seat), "action_mask": mask}

    def state(self) -> Floats:
        """The whole position, for a critic: player_0's observation, then what it cannot see."""
        return self._table.state()

    def view(self, agent: str) -> View:
        """All that an agent may know, as a dict that can travel as JSON.

        Args:
            agent: Such as `"player_0"`.
        """
        seat = self._seat(agent)
        return self._table.view(seat, self._mask(seat))

    def information_state(self, agent: str) -> str:
        """All that an agent has seen and done in this episode, as text with perfect recall.

        Args:
            agent: Such as `"player_0"`.
        """
        return self._table.information_state(self._seat(agent))

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A new environment that looks the same to one agent, with all else drawn afresh.

        Args:
            agent: Whose knowledge is kept.
            seed: Draws the hidden cards, and all chance to come. None draws a fresh one.
        """
        table = self._table.resample(self._seat(agent), seed)
        return copy.deepcopy(self, {id(self._table): table})

    def render(self) -> rendering.Rendering:
        """Shows the view of the seat to act, or after the end that of player_0."""
        if self.render_mode is None:
            raise InputError(rendering.NO_MODE)
        table = self._table
        return self._renderer.render(lambda: table.view(max(table.to_act, 0)), self.render_mode)

    def close(self) -> None:
        rendering.close(self.render_mode)

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            return self._seats[one_of("agent", agent, self._seats)]

    def _start(self, seed: int | None, options: ResetOptions | None) -> None:
        if options is not None:
            warn_of_unknown(self._table.game, options, stacklevel=4)
        self._table.reset(seed, options)
        self._seat_agents()
        self._show()

    def _mask(self, seat: int) -> Mask:
        return self._table.mask(seat)

    @abstractmethod
    def _seat_agents(self) -> None:
        """Sets PettingZoo's bookkeeping to match a table that was just reset or rebuilt."""

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
