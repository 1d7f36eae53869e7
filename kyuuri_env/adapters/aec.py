"""PettingZoo's turn-by-turn interface.

The usual wrappers would cost several times a step, so their checks are made here instead.
"""

from typing import Any

from kyuuri_env.adapters.seats import Observation, SeatedEnv
from kyuuri_env.adapters.zoo import AECEnv
from kyuuri_env.core.errors import GameNotRunning, IllegalAction, shown
from kyuuri_env.core.record import NOBODY


class TurnEnv(SeatedEnv, AECEnv[str, Observation, Any]):
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._table.reset(seed, options)
        self._seat_agents()
        self._show()

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise GameNotRunning("no game is running; call reset()")
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if not self._table.started:
            raise GameNotRunning("call reset() first")
        return super().agent_iter(max_iter)

    def step(self, action: Any) -> None:
        table = self._table
        if table.to_act == NOBODY and self.agents:
            self._leave(action)
            return
        table.step(action)
        gathered = self._cumulative_rewards
        gathered[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.possible_agents, table.rewards.tolist(), strict=True))
        for agent, reward in self.rewards.items():
            gathered[agent] += reward
        self._pass_turn()
        self._show()

    def _leave(self, action: Any) -> None:
        if action is not None:
            raise IllegalAction(
                f"{self.agent_selection}: the game is over, so the only action is None,"
                f" not {shown(action)}"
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
        seat = self._table.to_act
        self.agent_selection = self.possible_agents[max(seat, 0)]
        if seat == NOBODY:
            truncated = bool(self._table.record.truncated)
            self.terminations = dict.fromkeys(self.agents, not truncated)
            self.truncations = dict.fromkeys(self.agents, truncated)
