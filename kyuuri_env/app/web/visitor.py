"""A browser at a server, which asks of the service what any other client does."""

import secrets
from collections.abc import Sequence

from websockets.asyncio.server import ServerConnection

from kyuuri_env.app.online.messages import End, ServerMessage
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.online.protocol import Refusal, password_key
from kyuuri_env.app.online.service import Service
from kyuuri_env.app.web.browser import Browser
from kyuuri_env.app.web.lobby import Lobby, game_named
from kyuuri_env.app.web.reviews import Reviews
from kyuuri_env.app.web.screens import Venue
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import short_repr
from kyuuri_env.match.types import Unchecked
from kyuuri_env.render.words import Words

# Easy to read out and to type into a window. Twelve of them hold 59 bits.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def _new_password() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))


def lobby_of(offers: Offers, game: Game) -> Lobby:
    counts, usual = game.options.PLAYERS, game.options.parse({}).num_players
    return Lobby(
        game=game,
        featured=offers.own(game),
        offered=offers.names(game),
        players=min(max(usual, 2), counts[-1]),
        is_shared=True,
    )


class Visitor(Browser):
    def __init__(
        self,
        socket: ServerConnection,
        address: str,
        say: Words,
        game: Game,
        service: Service,
        reviews: Reviews,
    ) -> None:
        self._offers = service.offers
        super().__init__(
            socket,
            address,
            say,
            game,
            Venue(self._lobby, reviews.of, lambda: service.clock_of(self)),
        )
        # Results stay unconfirmed until the person moves on, so that a reload shows the last again.
        self._endings: list[End] = []
        self._match: str | None = None  # in progress
        self._last_match: object = None
        self._has_returned = False

    def _lobby(self, game: Game) -> Lobby:
        return lobby_of(self._offers, game)

    def send(self, message: ServerMessage) -> None:
        if message["type"] == "welcome":
            self._match = message["match"]
        elif message["type"] == "preparing":
            self._match = message["id"]
        elif message["type"] == "end":
            self._endings.append(message)
            self._last_match = message["replay"]["id"]
            if self._last_match == self._match:
                self._match = None
                self.screens.show_result(message)
        elif message["type"] == "error" and message["code"] == "failed":
            self._match = None
        if message["type"] == "welcome" and self._match:
            self.screens.show_preparing()
        self.screens.take(message)

    def hear_of_rematch(self, asker: str) -> None:
        if self._endings:
            self.screens.tell(self.screens.say("page.asks_rematch", name=asker))

    def requests_off_the_table(self, message: Unchecked) -> Sequence[Unchecked]:
        kind, screens = message["type"], self.screens
        if kind == "return" and not self._has_returned:
            self._has_returned = True
            return self._return(message)
        if kind == "fill":
            lobby = self._lobby(screens.game)
            names = lobby.picked(message.get("policies")) or lobby.usual
            return [{"type": "fill", "policies": names[: lobby.counts[-1] - 1]}]
        if kind in ("play", "invite", "join"):
            return self._moving_on(self._seat_request(message))
        if kind == "rematch":
            self._last_match = message.get("id", self._last_match)
            return self._moving_on({"type": "rematch", "id": self._last_match})
        if kind == "leave" and not self._match:
            screens.show_lobby()
            return self._moving_on({"type": "decline", "id": self._last_match}, {"type": "leave"})
        raise Refusal("malformed", f"a page cannot ask for {short_repr(kind)} now")

    def _return(self, place: Unchecked) -> Sequence[Unchecked]:
        """What has happened meanwhile comes before the room that the person was waiting in."""
        screens, waiting = self.screens, place.get("was_waiting")
        if self._match:
            pass
        elif self._endings:
            screens.show_result(self._endings[-1])
        elif isinstance(waiting, dict) and waiting.get("type") in ("join", "rematch"):
            return self.requests_off_the_table(waiting)
        else:
            screens.show_lobby(screens.say("page.gone") if place.get("was_playing") else "")
        return []

    def _seat_request(self, message: Unchecked) -> Unchecked:
        lobby, screens = self._lobby(game_named(message.get("game"))), self.screens
        picked, players = message.get("policies", []), message.get("players", lobby.players)
        asked = {"game": lobby.game.full_id}
        if message["type"] == "play":
            names = lobby.opponents(picked, players)
            options = {"num_players": len(names) + 1}
            return {"type": "play", **asked, "policies": names, "options": options}
        is_new = message["type"] == "invite"
        screens.password = _new_password() if is_new else password_key(message.get("password"))
        screens.picked = lobby.picked(picked)
        screens.was_invited = bool(message.get("was_invited", not is_new))
        room = {"password": screens.password, "options": {"num_players": players}}
        return {"type": "private", **asked, **room}

    def _moving_on(self, *requests: Unchecked) -> list[Unchecked]:
        seen, self._endings = self._endings, []
        return [*({"type": "received", "id": each["replay"]["id"]} for each in seen), *requests]
