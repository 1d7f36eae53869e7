"""OpenSpiel's policies, bots and RL agents as our policies. They are asked, and never taught."""

import contextlib
import copy
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.rl_environment import StepType, TimeStep

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.errors import IllegalAction, InputError, is_list, listed, short_repr
from kyuuri_env.core.types import Floats, Ints, Mask, View
from kyuuri_env.openspiel.game import SpielGame, SpielState, checked_game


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


Histories = Sequence[tuple[View, list[int]]]


def from_openspiel(game: object, player: object, name: str | None = None) -> Policy:
    """An OpenSpiel policy, bot or RL agent as one of our policies, for `evaluate` and elsewhere.

    It is shown a state in which all that its seat cannot know has been drawn afresh. A bot must
    decide from that state alone, since it is asked about many episodes in turn. An agent
    plays as in evaluation, and does not learn.

    Args:
        game: The OpenSpiel game that it plays, such as `pyspiel.load_game("python_kyuuri")`.
        player: A policy, a bot, an agent, or a list with one for each seat.
        name: What results call it. By default, the name of its class.
    """
    loaded = checked_game(game)
    seats = loaded.num_players()
    by_seat = listed("player", player, seats, seats) if is_list(player) else [player] * seats
    name = name or type(by_seat[0]).__name__
    by_seat = [
        AgentPolicy(loaded, each, seat) if is_agent(each) else each
        for seat, each in enumerate(by_seat)
    ]
    if all(hasattr(each, "action_probabilities") for each in by_seat):
        return _FromPolicies(loaded, by_seat, name)
    if all(hasattr(each, "step") for each in by_seat):
        _check_bots(by_seat, is_list(player))
        return _FromBots(loaded, by_seat, name)
    raise InputError(
        "give an OpenSpiel policy, bot or RL agent, or a list of only bots or of no bots,"
        f" not {short_repr(player)}"
    )


def _check_bots(bots: list[Any], has_one_a_seat: bool) -> None:
    """OpenSpiel's C++ bots would crash the interpreter, and not raise."""
    for bot in bots:
        if isinstance(bot, pyspiel.MCTSBot | pyspiel.ISMCTSBot):
            raise InputError(
                "OpenSpiel's C++ search cannot play a Python game: take the bot from"
                " open_spiel.python.algorithms instead"
            )
        is_native = type(bot).__module__ == pyspiel.__name__
        if (is_native or hasattr(bot, "player_id")) and not has_one_a_seat:
            raise InputError("this bot may play only one seat: give a list with one for each seat")


class _FromBots:
    _needs_histories = True

    def __init__(self, game: SpielGame, by_seat: list[Any], name: str) -> None:
        self._spiel_game, self._by_seat, self.name = game, by_seat, name
        self.game: Game = game.ours

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        histories: Histories | None = None,
    ) -> Ints:
        actions = np.asarray(action_mask).argmax(axis=1)
        for row, state in self._choices(action_mask, histories):
            actions[row] = self._by_seat[state.current_player()].step(state)
        return np.asarray(actions)

    def _choices(self, mask: Mask, histories: Histories | None) -> Iterator[tuple[int, SpielState]]:
        if histories is None:
            raise InputError(f"{self.name} needs a whole episode: ask it through evaluate or env")
        for row in np.flatnonzero(np.sum(mask, axis=1) > 1).tolist():
            yield row, self._state(*histories[row])

    def _state(self, view: View, steps: list[int]) -> SpielState:
        game, own = self.game, self._spiel_game.root.options
        played = game.options.parse({**view["options"], "reward": own.reward})
        # Different options may make the same game, as deals=0 and deals=1 do for two players.
        if played != own and len({game.templates([each]).tobytes() for each in (played, own)}) > 1:
            others = [
                f"{key}={value!r}" for key, value in vars(played).items() if value != vars(own)[key]
            ]
            raise InputError(f"{self.name} plays {self._spiel_game}, not with {', '.join(others)}")
        with contextlib.suppress(IllegalAction):
            state = self._spiel_game.state_after(steps)
            if state.node.information_state(view["seat"]) == game.form.information_state(view):
                return state
        raise InputError(
            f"{self.name} cannot play from a start that no deal gives, as reset options fixed"
        )


class _FromPolicies(_FromBots):
    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        histories: Histories | None = None,
    ) -> Ints:
        return sample(self.probabilities(observation, action_mask, histories), rng)

    def probabilities(
        self, observation: Floats, action_mask: Mask, histories: Histories | None = None
    ) -> Floats:
        chances = np.array(action_mask, np.float32)
        for row, state in self._choices(action_mask, histories):
            found = self._by_seat[state.current_player()].action_probabilities(state)
            chances[row] = 0
            chances[row, list(found)] = list(found.values())
        return chances
