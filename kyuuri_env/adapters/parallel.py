"""PettingZoo's interface in which every agent is asked on every step.

An agent whose mask is all zero has no move now. It needs no action, and one given is ignored.
"""

from collections.abc import Mapping
from typing import Any

from kyuuri_env.adapters.zoo import ParallelEnv
from kyuuri_env.adapters.zoo_base import Observation, SeatedEnv
from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.record import NOBODY
from kyuuri_env.core.types import Mask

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
        table, agents = self._table, self.possible_agents
        table.check_running()
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {shown(actions)}")
        for agent in actions:
            self._seat(agent)
        # All are checked before any is played, so that a refusal changes nothing.
        masks = {seat: self._mask(seat) for seat in self._movers()}
        moves = [table.checked(actions.get(agents[seat]), seat, masks[seat]) for seat in masks]
        if moves[1:] and not any(
            mask[move] for mask, move in zip(masks.values(), moves, strict=True)
        ):
            table.end_level()  # All forfeit at once, so the order of the seats must not decide.
        rewards = 0 * table.rewards
        try:
            for move in moves:
                if table.to_act != NOBODY:
                    table.step(move)
                    rewards += table.rewards
            self._seat_agents()
        except BaseException:
            table.abandon()
            raise

        over = table.to_act == NOBODY
        truncated = over and bool(table.record.truncated)
        self._show()
        return (
            self._observations(),
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, over and not truncated),
            dict.fromkeys(agents, truncated),
            {agent: {} for agent in agents},
        )

    def _movers(self) -> range:
        seat = self._table.to_act
        if seat == NOBODY:
            return range(0)
        return (
            range(len(self.possible_agents))
            if self._table.game.simultaneous
            else range(seat, seat + 1)
        )

    def _mask(self, seat: int) -> Mask:
        return self._table.mask_on_turn(seat) if seat in self._movers() else super()._mask(seat)

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.possible_agents}

    def _seat_agents(self) -> None:
        self.agents = [] if self._table.to_act == NOBODY else list(self.possible_agents)
