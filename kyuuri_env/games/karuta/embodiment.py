"""A body outside the environment: in the window or an online client, it is told only by views."""

from dataclasses import replace
from typing import cast

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.engine.cpu.loops import loops_of
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.types import Floats, Mask, States
from kyuuri_env.games.karuta import body, match_rules, rules
from kyuuri_env.games.karuta.field import TICK_MS, TRAIL_TICKS
from kyuuri_env.games.karuta.geometry import turned
from kyuuri_env.games.karuta.options import KarutaOptions
from kyuuri_env.games.karuta.poems import MORAE
from kyuuri_env.games.karuta.touch_limit import counted
from kyuuri_env.games.karuta.view import KarutaView, Stroke, restore_field, row_of, stroke_of


@kernel
def _attend(states: States, seat: int) -> None:
    state = states[0]
    rules.withdraw_hands(state)
    match_rules.follow_cards(state.field)
    body.attend(state.bodies[seat], state.field)


@kernel
def _tick(states: States, seat: int, action: int) -> None:
    states[0].choices[seat] = action
    match_rules.follow_cards(states[0].field)  # `follow` may have brought the rival's touches.
    rules.tick(states[0], seat, seat + 1)


class Embodiment:
    def __init__(self, game: Game, view: KarutaView, own_body: Body | None, seed: int) -> None:
        """`own_body` replaces the one that the view's options give this seat, unless it is None."""
        self._game, self.seat = game, view["seat"]
        options = cast(KarutaOptions, game.options.parse(view["options"]))
        bodies = list(options.bodies)
        bodies[self.seat] = own_body or bodies[self.seat]
        self._states = game.templates([replace(options, bodies=bodies)])
        state = self._states[0]
        self._field, self._body = state.field, state.bodies[self.seat]
        self._body.key = seed
        self._field.memorized = options.memorize_seconds / sum(options.cards_per_side)
        self._touches, self._trail = self._field.touches, self._field.trail
        self.ms = 0  # into the verse
        # Where each of the rival's touches is kept, in the order in which it made them.
        self._rival_slots: list[int] = []
        self._rival_hand = [0, 0]

    @property
    def is_busy(self) -> bool:
        return body.is_busy(self._body, self._field)

    @property
    def hand(self) -> list[int]:
        return list(self._trail[self.ms // TICK_MS % TRAIL_TICKS, self.seat].tolist())

    def look(self, view: KarutaView) -> None:
        """Takes in the cards, between poems or as one begins."""
        restore_field(self._field, view)

    def begin_poem(self, view: KarutaView) -> None:
        self.look(view)
        self.ms = self._field.now = self._field.heard = self._field.touch_count = 0
        self._rival_slots = []
        _attend(self._states, self.seat)

    def follow(self, view: KarutaView) -> None:
        """Notes the morae and the rival's touches. They reach the body at their own times."""
        field, heard = self._field, len(view["heard"])
        field.morae[:heard] = [MORAE.index(mora) for mora in view["heard"]]
        field.onsets[:heard], field.heard = view["onsets"], heard
        self._rival_hand = view["hands"][1 - self.seat]
        rivals = counted(each for each in view["touches"] if each["seat"] != self.seat)
        for number, touch in enumerate(rivals):
            if number == len(self._rival_slots):
                self._rival_slots.append(int(field.touch_count))
                field.touch_count += 1
            slot, stroke = self._rival_slots[number], row_of(touch)
            if self._touches[slot].tolist() != stroke:  # It is new, or has become a sweep.
                self._touches[slot] = stroke
                self._body.touches_seen &= ~(1 << slot)

    def perceived(self) -> tuple[Floats, Mask]:
        observation = np.empty(self._game.observation.size, np.float32)
        mask = np.empty(len(self._game.actions), np.int8)
        loops_of(self._game.rules).observe_one(self._states, self.seat, observation)
        loops_of(self._game.rules).legal_one(self._states, self.seat, mask)
        return observation, mask

    def tick(self, action: int) -> Stroke | None:
        """Lets 50 ms of the poem pass, and returns the touch that landed in them."""
        before = int(self._field.touch_count)
        self.ms += TICK_MS
        self._trail[self.ms // TICK_MS % TRAIL_TICKS, 1 - self.seat] = self._rival_hand
        _tick(self._states, self.seat, action)
        if self._field.touch_count == before:
            return None
        return stroke_of(self._touches[before].tolist())

    def place_of(self, action: int) -> int:
        """The place that an action between poems points at."""
        return int(turned(action - body.TOUCH, self.seat))

    def poem_at(self, place: int) -> int:
        return int(self._field.cards[place])

    def place_next(self, place: int) -> int:
        """Lays the next held card in its own mind, and returns its poem."""
        match_rules.place_card(self._states[0], self.seat, place)
        return self.poem_at(place)
