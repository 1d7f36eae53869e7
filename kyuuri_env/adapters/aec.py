"""PettingZoo's turn-by-turn interface.

The usual wrappers would cost several times a step, so their checks are made here instead.
"""

from typing import Any

from kyuuri_env.adapters.zoo import AECEnv
from kyuuri_env.adapters.zoo_base import Observation, SeatedEnv
from kyuuri_env.core.errors import GameNotRunning, IllegalAction, as_whole, shown
from kyuuri_env.core.record import NOBODY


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
        if not self._table.started:
            raise GameNotRunning("call reset() first")
        return super().agent_iter(max_iter)

    def step(self, action: object) -> None:
        table = self._table
        # A wrapper may end the episode too, by setting these.
        if self.agents and (
            self.terminations[self.agent_selection] or self.truncations[self.agent_selection]
        ):
            self._leave(action)
            return
        if table.started and not self.agents:
            raise GameNotRunning("the game is over; call reset() to start another")
        try:
            table.step(action)
            gathered = self._cumulative_rewards
            gathered[self.agent_selection] = 0.0
            self.rewards = dict(zip(self.possible_agents, table.rewards.tolist(), strict=True))
            for agent, reward in self.rewards.items():
                gathered[agent] += reward
            self._pass_turn()
        except (IllegalAction, GameNotRunning):
            raise  # A refusal changes nothing.
        except BaseException:
            table.abandon()
            raise
        self._show()

    def _leave(self, action: object) -> None:
        # With nonempty_masks, the last mask has offered action 0.
        if action is not None and not (self._nonempty_masks and as_whole(action) == 0):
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
