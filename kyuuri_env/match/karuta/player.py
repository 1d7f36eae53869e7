"""Programs that take a seat in a match of Karuta."""

from typing import Any

import numpy as np

from kyuuri_env.core.asking import ask
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.types import View
from kyuuri_env.games.karuta import GAME
from kyuuri_env.games.karuta.embodiment import Embodiment
from kyuuri_env.match.base import NEVER, Message
from kyuuri_env.match.karuta.clock import VerseClock

_THINKING_MS = 900  # before it sends or places a card, so that a person can follow


class Bystander:
    """Lays out, sends and places its cards, and never reaches for one."""

    def __init__(self) -> None:
        self._view: View = {}
        self._answered: Any = None
        self._answer_at = NEVER

    @property
    def wake_at(self) -> float:
        return self._answer_at

    def see(self, view: View, now: float) -> None:
        self._view, seat = view, view["seat"]
        # A view may repeat a question whose answer is still on its way.
        question = (view["stage"], len(view["read"]), view["sends_left"])
        places = view["phase"] != "send" and self._held()
        is_asked = view["sender"] == seat or places or seat in view["unready"]
        if is_asked and view["to_act"] is not None and question != self._answered:
            self._answered = question
            self._answer_at = now + _THINKING_MS * (view["stage"] == "between")

    def moves(self, now: float) -> list[Message]:
        if now < self._answer_at:
            return []
        self._answer_at = NEVER
        if self._view["sender"] == self._view["seat"]:
            return [{"type": "send", "poem": self._card_to_send()}]
        return [*(self._placing() if self._held() else []), {"type": "ready"}]

    def _own_cards(self) -> list[Message]:
        return list(self._view["territories"][self._view["seat"]])

    def _held(self) -> int:
        return sum(card["place"] is None for card in self._own_cards())

    def _card_to_send(self) -> int:
        return int(self._own_cards()[0]["poem"])

    def _placing(self) -> list[Message]:
        return []  # `ready` puts held cards in their usual places.


class BodyPlayer(Bystander):
    """A policy in a body, as in training: it decides every 50 ms on what the body has perceived."""

    def __init__(self, policy: Policy, rng: np.random.Generator, body: Any = None) -> None:
        super().__init__()
        self._policy, self._rng, self._own_body = policy, rng, body
        self._clock = VerseClock()
        self._body: Embodiment
        self._reaching = False

    @property
    def wake_at(self) -> float:
        return self._clock.start + self._body.ms if self._reaching else super().wake_at

    def see(self, view: View, now: float) -> None:
        if not self._view:
            seed = int(self._rng.integers(2**63))
            self._body = Embodiment(view, self._own_body, seed)
        super().see(view, now)
        is_new, reading = self._clock.see(view, now), view["stage"] == "reading"
        if is_new and reading:
            self._body.begin_poem(view)
        self._reaching = reading and self._body.is_busy
        if self._reaching:
            self._body.follow(view)

    def moves(self, now: float) -> list[Message]:
        moves: list[Message] = []
        while self._reaching and self.wake_at <= now:
            moves += self._tick()
        return moves + super().moves(now)

    def _tick(self) -> list[Message]:
        body, index = self._body, len(self._view["read"])

        def move(kind: str, ms: int, x: int, y: int) -> Message:
            return {"type": kind, "index": index, "ms": ms, "x": x, "y": y}

        before, touch = body.hand, body.tick(self._choose())
        self._reaching = body.is_busy
        moves = []
        if touch:
            moves.append(move("touch", touch["ms"], touch["x"], touch["y"]))
        if touch and touch["end_ms"] > touch["ms"]:
            moves.append(move("sweep", touch["end_ms"], touch["end_x"], touch["end_y"]))
        if body.hand != before:
            moves.append(move("hand", body.ms, *body.hand))
        return moves

    def _choose(self) -> int:
        observation, mask = self._body.perceived()
        if np.count_nonzero(mask) == 1:
            return int(mask.argmax())
        return int(ask(self._policy, GAME, observation[None], mask[None], self._rng)[0])

    def _card_to_send(self) -> int:
        self._body.look(self._view)
        return self._body.poem_at(self._body.place_of(self._choose()))

    def _placing(self) -> list[Message]:
        self._body.look(self._view)
        cards = []
        for _ in range(self._held()):
            place = self._body.place_of(self._choose())
            cards.append([self._body.place_next(place), place])
        return [{"type": "place", "cards": cards}]
