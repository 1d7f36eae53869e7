"""Our policies as OpenSpiel's policies and bots."""

import functools
from collections.abc import Iterator
from typing import cast

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy as SpielPolicy

from kyuuri_env.adapters.opponents import Opponent, pool_of
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.policy import has_memory
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import (
    Positions,
    Visitor,
    ask,
    ask_behaviour,
    with_probabilities,
)
from kyuuri_env.core.seats.population import Population
from kyuuri_env.core.tree.history import History, summary_after
from kyuuri_env.openspiel.game import SpielGame, SpielState, checked_game


def openspiel_policy(game: pyspiel.Game, policy: Opponent) -> SpielPolicy:
    """One of our policies as an OpenSpiel policy, for every seat.

    Args:
        game: As `pyspiel.load_game("python_kyuuri")` gives it.
        policy: One with `probabilities`, or its name or file.
    """
    return _Policy(checked_game(game), policy)


def openspiel_bot(game: pyspiel.Game, policy: Opponent, seed: int | None = None) -> pyspiel.Bot:
    """One of our policies as an OpenSpiel bot, which moves for whichever seat is to act.

    Args:
        game: As `pyspiel.load_game("python_kyuuri")` gives it.
        policy: Any policy, or its name or file.
        seed: Seeds its choices. None draws a fresh one.
    """
    return _Bot(checked_game(game), policy, as_seed(seed))


class _Policy(SpielPolicy):  # type: ignore[misc]
    def __init__(self, game: SpielGame, policy: Opponent) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._policy = with_probabilities(pool_of([policy], game.ours)[0])
        if isinstance(self._policy, Population):
            raise InputError(
                "a mixture keeps its member for the episode: give its members to OpenSpiel's"
                " PolicyAggregator, or use openspiel_bot"
            )

    def action_probabilities(
        self, state: SpielState, player_id: int | None = None
    ) -> dict[int, float]:
        state = _decision(self.game, state)
        node = state.node
        with Visitor(self._policy, node.game, 1, np.random.default_rng(0)) as visitor:
            for positions in _decisions(state, 0, has_memory(self._policy), visitor):
                [chances] = ask_behaviour(self._policy, node.game, positions)
        return {action: float(chances[action]) for action in node.legal_steps}


class _Bot(pyspiel.Bot):  # type: ignore[misc]
    def __init__(self, game: SpielGame, policy: Opponent, seed: int) -> None:
        super().__init__()
        self._game = game
        self._policy, self._rng = pool_of([policy], game.ours)[0], np.random.default_rng(seed)
        # By seat: its episode, and the history at its last decision.
        self._episodes: dict[int, tuple[Visitor, list[int]]] = {}

    def restart(self) -> None:
        while self._episodes:
            self._episodes.popitem()[1][0].leave()

    def restart_at(self, state: SpielState) -> None:
        self.restart()

    def step(self, state: SpielState) -> int:
        state = _decision(self._game, state)
        node, steps = state.node, state.history()
        visitor, seen = self._episodes.get(node.to_act) or (None, steps)
        since = len(seen) + 1
        if visitor is None or len(seen) >= len(steps) or steps[: len(seen)] != seen:
            if visitor is not None:
                visitor.leave()
            visitor, since = Visitor(self._policy, node.game, 1, self._rng), 0
        self._episodes[node.to_act] = visitor, steps
        for positions in _decisions(state, since, has_memory(self._policy), visitor):
            [action] = ask(self._policy, node.game, positions, self._rng)
        return int(action)


def _decision(game: SpielGame, state: pyspiel.State) -> SpielState:
    is_theirs = isinstance(state, pyspiel.State) and not isinstance(state, SpielState)
    if is_theirs and str(state.get_game()) == f"cached_tree(game={game})":
        state = game.state_after(state.history())
    is_deciding = isinstance(state, SpielState) and state.current_player() >= 0
    if is_deciding and state.node.game.full_id == game.ours.full_id:
        return cast(SpielState, state)
    raise InputError("a policy needs a state of its own game, in which a seat is to act")


def _decisions(
    state: SpielState, since: int, remembers: bool, visitor: Visitor
) -> Iterator[Positions]:
    """The present one. A policy with memory is first shown its seat's others from that step on."""
    node = root = state.get_game().root
    steps = state.history()
    for number, step in enumerate(steps if remembers else ()):
        is_own = not node.next_card and node.to_act == state.node.to_act
        if is_own and number >= since and len(node.legal_steps) > 1:
            yield _positions(node, root, steps[:number], visitor)
        node = node.child(step)
    yield _positions(state.node, root, steps, visitor)


def _positions(node: History, root: History, steps: list[int], visitor: Visitor) -> Positions:
    seat = node.to_act
    return visitor.positions(
        node.observe(seat)[None],
        node.mask[None],
        lambda: [node.view(seat)],
        lambda: [node.recalled_view(seat)],
        node.states.copy,
        functools.partial(summary_after, root, steps),
    )
