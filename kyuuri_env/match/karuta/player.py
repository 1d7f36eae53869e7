"""Programs that take a seat in a match of Karuta, and the clock that each player keeps."""

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.seats.seated import SeatedPolicy
from kyuuri_env.games.karuta.embodiment import Embodiment
from kyuuri_env.games.karuta.geometry import SIDE
from kyuuri_env.games.karuta.layout import HomePlaces, bunched
from kyuuri_env.games.karuta.view import Card
from kyuuri_env.match.base import NEVER
from kyuuri_env.match.karuta.types import HandMove, HandMoveType, LiveView, Place, Send, Signal
from kyuuri_env.match.types import Move


class VerseClock:
    """Touches are timed from the start of the player's own playback, however late that is."""

    def __init__(self) -> None:
        self._of: tuple[str, int] | None = None
        self.start = 0.0  # of the upper verse, or the end of memorizing

    def see(self, view: LiveView, arrived: float) -> bool:
        """True if this view opens a poem or a countdown."""
        if view["stage"] not in ("reading", "memorize"):
            return False
        of, start = (view["stage"], len(view["read"])), arrived - view["ms"]
        is_new, self._of = of != self._of, of
        # The message that came quickest sets the clock, until the verse is under way.
        if is_new or (not view["heard"] and start < self.start):
            self.start = start
        return is_new


_THINKING_MS = 900  # before it sends or places a card, so that a person can follow


class Bystander:
    """Lays out, sends and places its cards, and never reaches for one."""

    def __init__(self) -> None:
        self._view: LiveView  # Nothing is asked of it before it has seen one.
        self.rejoin()

    def rejoin(self) -> None:
        self._answered: tuple[str, int, int] | None = None
        self._answer_at = NEVER

    @property
    def wake_at(self) -> float:
        return self._answer_at

    def see(self, view: LiveView, now: float) -> None:
        self._view, seat = view, view["seat"]
        # A view may repeat a question whose answer is still on its way.
        positions = (view["stage"], len(view["read"]), view["sends_left"])
        places = view["phase"] != "send" and self._held()
        is_asked = view["sender"] == seat or places or seat in view["unready"]
        if is_asked and view["to_act"] is not None and positions != self._answered:
            self._answered = positions
            self._answer_at = now + _THINKING_MS * (view["stage"] == "between")

    def moves(self, now: float) -> list[Move]:
        if now < self._answer_at:
            return []
        self._answer_at = NEVER
        if self._view["sender"] == self._view["seat"]:
            return [Send(type="send", poem=self._card_to_send())]
        return [*(self._placing() if self._held() else []), Signal(type="ready")]

    def _own_cards(self) -> list[Card]:
        return list(self._view["territories"][self._view["seat"]])

    def _held(self) -> int:
        return sum(card["place"] is None for card in self._own_cards())

    def _card_to_send(self) -> int:
        return self._own_cards()[0]["poem"]

    def _placing(self) -> list[Move]:
        return []  # `ready` puts held cards in their usual places.


class BodyPlayer(Bystander):
    """A policy in a body, as in training: it decides every 50 ms on what the body has perceived."""

    def __init__(
        self,
        game: Game,
        policy: Policy,
        rng: np.random.Generator,
        body: Body | None = None,
        homes: HomePlaces | None = None,
    ) -> None:
        """With `homes`, cards go by those, and the policy is not asked where to put them."""
        super().__init__()
        self._game, self._rng, self._own_body, self._homes = game, rng, body, homes
        self._policy = SeatedPolicy(policy, game, rng)
        self._body: Embodiment

    def rejoin(self) -> None:
        super().rejoin()
        self._clock = VerseClock()
        self._has_body = self._reaching = False

    @property
    def wake_at(self) -> float:
        return self._clock.start + self._body.ms if self._reaching else super().wake_at

    def see(self, view: LiveView, now: float) -> None:
        if not self._has_body:
            seed = int(self._rng.integers(2**63))
            self._body, self._has_body = Embodiment(self._game, view, self._own_body, seed), True
        super().see(view, now)
        is_new, reading = self._clock.see(view, now), view["stage"] == "reading"
        if is_new and reading:
            self._body.begin_poem(view)
        self._reaching = reading and self._body.is_busy
        if self._reaching:
            self._body.follow(view)
        if view["to_act"] is None:
            self._policy.end_episode()

    def moves(self, now: float) -> list[Move]:
        moves: list[Move] = []
        while self._reaching and self.wake_at <= now:
            moves += self._tick()
        return moves + super().moves(now)

    def _tick(self) -> list[Move]:
        body, index = self._body, len(self._view["read"])

        def move(kind: HandMoveType, ms: int, x: int, y: int) -> HandMove:
            return {"type": kind, "index": index, "ms": ms, "x": x, "y": y}

        before, touch = body.hand, body.tick(self._choose())
        self._reaching = body.is_busy
        moves: list[Move] = []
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
        return self._policy.action(observation[None], mask[None])

    def _card_to_send(self) -> int:
        self._body.look(self._view)
        return self._body.poem_at(self._body.place_of(self._choose()))

    def _placing(self) -> list[Move]:
        cards = self._at_home(self._homes) if self._homes else self._as_the_policy_chooses()
        return [Place(type="place", cards=cards)]

    def _at_home(self, homes: HomePlaces) -> list[list[int]]:
        places = {card["poem"]: card["place"] for card in self._own_cards()}
        held = [poem for poem in homes if poem in places and places[poem] is None]
        laid = bunched(held, homes, [at % SIDE for at in places.values() if at is not None])
        return [[poem, self._view["seat"] * SIDE + place] for poem, place in laid.items()]

    def _as_the_policy_chooses(self) -> list[list[int]]:
        self._body.look(self._view)
        cards = []
        for _ in range(self._held()):
            place = self._body.place_of(self._choose())
            cards.append([self._body.place_next(place), place])
        return cards
