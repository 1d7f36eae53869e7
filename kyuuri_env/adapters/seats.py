"""What PettingZoo's two kinds of environment have in common: agents, spaces and views."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from kyuuri_env.adapters import rendering
from kyuuri_env.core.errors import one_of
from kyuuri_env.core.table import Table
from kyuuri_env.core.types import Floats, Mask, View

Observation = dict[str, Any]


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (size,), np.float32)


class SeatedEnv(ABC):
    def __init__(self, table: Table, render_mode: str | None = None) -> None:
        game = table.game
        self._table = table
        self.render_mode = rendering.checked_mode(render_mode)
        self.metadata: dict[str, Any] = {
            "name": f"{game.name}_v{game.version}",
            **rendering.metadata(game),
            "is_parallelizable": game.simultaneous,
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

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self._seats)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self._seats)]

    def observe(self, agent: str) -> Observation:
        seat = self._seat(agent)
        return {"observation": self._table.observe(seat), "action_mask": self._mask(seat)}

    def state(self) -> Floats:
        """The whole position, for a critic: player_0's observation, then what it cannot see."""
        return self._table.state()

    def view(self, agent: str) -> View:
        """All that `agent` may know, as a JSON-ready dict."""
        seat = self._seat(agent)
        return self._table.view(seat, self._mask(seat))

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A new environment that is the same to `agent`, with all else drawn afresh."""
        table = self._table.resample(self._seat(agent), seed)
        return copy.deepcopy(self, {id(self._table): table})

    def render(self) -> Any:
        view = self._table.view(max(self._table.to_act, 0))
        return rendering.render(self._table.game, view, self.render_mode)

    def close(self) -> None:
        rendering.close(self.render_mode)

    def _seat(self, agent: str) -> int:
        return self._seats[one_of("agent", agent, self._seats)]

    def _mask(self, seat: int) -> Mask:
        return self._table.mask(seat)

    @abstractmethod
    def _seat_agents(self) -> None:
        """Sets PettingZoo's bookkeeping to match a table that was just reset or rebuilt."""

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
