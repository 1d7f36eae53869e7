"""OpenSpiel's RL agents as policies over its states. They are asked, and never taught."""

import contextlib
import copy
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pyspiel
from open_spiel.python.rl_environment import StepType, TimeStep

from kyuuri_env.core.errors import InputError
from kyuuri_env.openspiel.game import SpielGame, SpielState


def is_agent(player: Any) -> bool:
    """A bot has a `step` too. Not every agent derives from `rl_agent.AbstractAgent`."""
    step = getattr(player, "step", None)
    is_python = inspect.isfunction(getattr(step, "__func__", None))  # C++ has no signatures.
    return is_python and "is_evaluation" in inspect.signature(player.step).parameters


class AgentPolicy:
    def __init__(self, game: SpielGame, agent: Any, seat: int) -> None:
        self._game, self._agent, self._name = game, agent, type(agent).__name__
        if (own := getattr(agent, "player_id", getattr(agent, "_player_id", seat))) != seat:
            raise InputError(
                f"this {self._name} agent plays seat {own}, not seat {seat}: give a list with one"
                " agent for each seat, in order"
            )
        if getattr(agent, "_centralized", False) and game.num_players() > 1:
            raise InputError(f"a centralized {self._name} agent would read what every seat knows")
        if "actions" in inspect.signature(agent.step).parameters:
            raise InputError(f"a {self._name} agent needs simultaneous nodes, and ours are turns")
        self._tensor = self._tensor_it_reads()

    def action_probabilities(self, state: SpielState) -> dict[int, float]:
        seat, legal, seats = state.current_player(), state.legal_actions(), state.num_players()
        tensor = getattr(state, self._tensor)(seat)
        seen = _OnDemand(
            info_state=lambda: [tensor if each == seat else None for each in range(seats)],
            legal_actions=lambda: [legal if each == seat else [] for each in range(seats)],
            current_player=lambda: seat,
            serialized_state=lambda: pyspiel.serialize_game_and_state(self._game, state),
        )
        time_step = TimeStep(seen, [0.0] * seats, [1.0] * seats, StepType.MID)
        with _as_evaluated(self._agent) as agent:
            if hasattr(agent, "num_envs"):  # PPO plays several games at once.
                [output] = agent.step([time_step], is_evaluation=True)
            else:
                output = agent.step(time_step, is_evaluation=True)
        if output.probs is None or not len(output.probs):
            return {int(output.action): 1.0}
        return {action: float(output.probs[action]) for action in legal}

    def _tensor_it_reads(self) -> str:
        """An agent does not say. Given the other one, a Q table would silently play at random."""
        sizes = {
            "information_state_tensor": self._game.information_state_tensor_size(),
            "observation_tensor": self._game.observation_tensor_size(),
        }
        widths = _input_widths(self._agent)
        fitting = [name for name, size in sizes.items() if size in widths]
        # An agent of the user's own may prepare its inputs in any way.
        if widths and not fitting and type(self._agent).__module__.startswith("open_spiel."):
            information, observation = sizes.values()
            raise InputError(
                f"this {self._name} agent reads {widths[0]:,} numbers, so it is for another game or"
                f" other options: {self._game} has {information:,} in an information state and"
                f" {observation:,} in an observation"
            )
        return [*fitting, *sizes][0]


def _input_widths(agent: object) -> list[int]:
    """Of each of its torch networks, and of the tensors that its Q table has as keys."""
    widths = []
    for part in vars(agent).values():
        if hasattr(part, "named_parameters"):
            widths += [each.shape[1] for each in part.parameters() if each.ndim == 2][:1]
    key = str(next(iter(getattr(agent, "_q_values", ())), ""))
    if key.startswith("[") and not getattr(agent, "_info_state_to_string_override", None):
        widths.append(key.count(",") + 1)
    return widths


@contextlib.contextmanager
def _as_evaluated(agent: Any) -> Iterator[Any]:
    """Does what `is_evaluation=True` leaves undone."""
    if isinstance(getattr(agent, "_q_values", None), defaultdict):
        agent = copy.copy(agent)
        agent._q_values = _Unchanging(agent._q_values)
    if hasattr(agent, "temp_mode_as"):  # NFSP may be in the middle of a best response.
        modes = {each.name.lower(): each for each in type(agent._mode)}
        with agent.temp_mode_as(modes["average_policy"]):
            yield agent
    else:
        yield agent


class _Unchanging(dict[object, object]):
    """Reads a table that would otherwise gain a row for every state that it is asked about."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __missing__(self, key: object) -> object:
        table = self._table
        return self.setdefault(key, copy.copy(table.get(key, table.default_factory())))


class _OnDemand(Mapping[str, object]):
    """Few agents read the serialized state, which costs more than all else."""

    def __init__(self, **makers: Callable[[], object]) -> None:
        self._makers = makers

    def __getitem__(self, key: str) -> object:
        return self._makers[key]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)
