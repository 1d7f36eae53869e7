"""A node of a game's tree, and the search for a step that a seat has not seen."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.state import NOBODY, copy_records
from kyuuri_env.core.engine.cpu.loops import loops_of
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.engine.recall import all_events, archived, imagined_history, recalled
from kyuuri_env.core.engine.tallies import SeatTallies
from kyuuri_env.core.engine.transition import build_transition
from kyuuri_env.core.errors import IllegalAction, short_repr
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.tree.explicit_chance import NextCard, replay_chance
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Mask, States, View


@functools.cache
def player_of(game: Game) -> Callable[[States, Ints, Mask, Bools], None]:
    """Plays an action in each record, and marks those in which chance comes next.

    It collects no rewards, so a record's `earned` holds the episode's returns.
    """
    play, is_chance = build_transition(game.rules).play, game.form.is_chance

    def play_rows(states: States, actions: Ints, masks: Mask, at_chance: Bools) -> None:
        for row in range(len(states)):
            state = states[row]
            play(state, actions[row], masks[row])
            at_chance[row] = state.to_act != NOBODY and is_chance(state)

    return kernel(play_rows)


def started(game: Game, options: Options) -> tuple[States, bool]:
    """The record after `start`, and whether chance must replace what the seed gave."""
    episode = Episode(game, options)
    episode.reset(0)
    return np.frombuffer(bytearray(episode.record.tobytes()), game.record), bool(
        game.form.is_chance(episode.record)
    )


def mask_of(game: Game, states: States) -> Mask:
    mask = np.empty(len(game.actions), np.int8)
    loops_of(game.rules).legal_one(states, int(states["to_act"][0]), mask)
    return mask


@dataclass(frozen=True, eq=False)
class History:
    """It never changes, so copies can share it."""

    game: Game
    options: Options
    states: States  # One record. While chance draws, it still holds the seed's cards.
    archive: bytes | None = b""
    next_card: NextCard | None = None
    drawn: tuple[int, ...] = ()  # since the last move
    before_chance: "History | None" = None  # where that move was made

    @classmethod
    def root(cls, game: Game, options: Options) -> Self:
        states, is_chance = started(game, options)
        root = cls(game, options, states)
        return root._drawing(()) if is_chance else root

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @functools.cached_property
    def to_act(self) -> int:
        return int(self.states["to_act"][0])

    @functools.cached_property
    def mask(self) -> Mask:
        return mask_of(self.game, self.states)

    @functools.cached_property
    def legal_steps(self) -> list[int]:
        if self.next_card:
            return [card for card, _ in self.next_card.outcomes]
        return list(self.mask.nonzero()[0].tolist())

    def returns(self) -> Doubles:
        return np.array(self.states["earned"][0, : self.options.num_players], np.float64)

    def child(self, step: int) -> Self:
        if step not in self.legal_steps:
            if self.next_card:
                raise IllegalAction(
                    f"chance can draw {self.legal_steps} now, not {short_repr(step)}"
                )
            raise self.game.illegal(step, self.mask, f"player_{self.to_act}")
        if self.next_card:
            return self._drawing((*self.drawn, step))
        states, at_chance = copy_records(self.states), np.empty(1, bool)
        player_of(self.game)(states, np.array([step]), self.mask[None].copy(), at_chance)
        child = type(self)(self.game, self.options, states, archived(self.archive, states))
        return replace(child, before_chance=self)._drawing(()) if at_chance[0] else child

    def view(self, seat: int) -> View:
        return self.game.view(self.states[0], seat, self.options, self.mask * (seat == self.to_act))

    def recalled_view(self, seat: int) -> View:
        return recalled(self.game, self.view(seat), self.states, self.archive)

    def event_rows(self) -> NDArray[np.integer]:
        self.game.events.check(self.states[0])
        return all_events(self.archive, self.states)

    def information_state(self, seat: int) -> str:
        return self.game.form.information_state(self.recalled_view(seat))

    def observe(self, seat: int) -> Floats:
        observation = np.empty(self.game.observation.size, np.float32)
        loops_of(self.game.rules).observe_one(self.states, seat, observation)
        return observation

    def imagined_steps(self, seat: int, seed: int) -> list[int]:
        """The steps of a history that `seat` cannot tell from this one."""
        return imagined_history(self.game, self.states, self.recalled_view(seat), seed)

    def _drawing(self, drawn: tuple[int, ...]) -> Self:
        states = copy_records(self.states)
        if next_card := replay_chance(self.game.form, states[0], drawn):
            return replace(self, next_card=next_card, drawn=drawn)
        return type(self)(self.game, self.options, states, self.archive)


def summary_after(root: History, steps: Sequence[int]) -> Floats:
    """Of the seat that is then to act, in the first episode of a series, as a batch of one."""
    nodes = list(itertools.accumulate(steps, History.child, initial=root))
    decisions, seat = [node for node in nodes if not node.next_card], nodes[-1].to_act
    tallies = SeatTallies(root.game, seat, root.options.num_players)
    for before, after in itertools.pairwise(decisions):
        first = int(before.states["event_count"][0])
        events = root.game.events.read(after.states[0])
        tallies.follow(before.observe(seat), (each for each in events if each["number"] >= first))
    return tallies.summary(nodes[-1].observe(seat)[None])


_NODES_TRIED = 200


def unseen_step(root: History) -> History | None:
    """A node at which two steps make different positions that look alike, if play finds one."""
    rng, node = np.random.default_rng(0), root
    for _ in range(_NODES_TRIED):
        children = [node.child(step) for step in rng.permutation(node.legal_steps)[:2].tolist()]
        if len(children) == 2 and _look_alike(*map(_next_decision, children)):
            return node
        node = children[0] if children and children[0].to_act != NOBODY else root
    return None


def _next_decision(node: History) -> History:
    while node.next_card:
        node = node.child(node.legal_steps[0])
    return node


def _look_alike(one: History, other: History) -> bool:
    seat = one.to_act
    if seat == NOBODY or one.states.tobytes() == other.states.tobytes():
        return False
    return one.recalled_view(seat) == other.recalled_view(seat)
