"""A browser at a server, which asks of the service what any other client does."""

import secrets
from collections.abc import Sequence

from websockets.asyncio.server import ServerConnection

from kyuuri_env.app.online.messages import End, ServerMessage
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.online.protocol import Refusal, password_key
from kyuuri_env.app.online.service import Service, log_failure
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

    def _lobby(self, game: Game) -> Lobby:
        return lobby_of(self._offers, game)

    def send(self, message: ServerMessage) -> None:
        """A fault in drawing must not reach the match, which other people may be playing."""
        try:
            self._take(message)
        except Exception as error:
            log_failure(f"the page of {self.name!r}", error)
            self.screens.close()
            self.screens.tell(self.screens.say("refusal.server"), final=True)

    def _take(self, message: ServerMessage) -> None:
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

    def requests_off_the_table(self, message: Unchecked) -> Sequence[Unchecked]:
        kind, screens = message["type"], self.screens
        if kind == "return":
            self._return(was_playing=bool(message.get("was_playing")))
            return []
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

    def _return(self, was_playing: bool) -> None:
        if self._match:
            return
        if self._endings:
            self.screens.show_result(self._endings[-1])
        else:
            self.screens.show_lobby(self.screens.say("page.gone") if was_playing else "")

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
        room = {"password": screens.password, "options": {"num_players": players}}
        return {"type": "private", **asked, **room}

    def _moving_on(self, *requests: Unchecked) -> list[Unchecked]:
        seen, self._endings = self._endings, []
        return [*({"type": "received", "id": each["replay"]["id"]} for each in seen), *requests]
