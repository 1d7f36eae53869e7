"""The server's end of a page's connection."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from websockets.asyncio.server import ServerConnection

from kyuuri_env.app.online.peer import Peer
from kyuuri_env.app.web.screens import Screens, Venue
from kyuuri_env.core.contract.game import Game
from kyuuri_env.match.types import Unchecked
from kyuuri_env.render.words import Words


class Browser(Peer, ABC):
    """It is sent screens in place of the protocol's messages, which hold replays."""

    DOZES = True

    def __init__(
        self, socket: ServerConnection, address: str, say: Words, game: Game, venue: Venue
    ) -> None:
        super().__init__(socket, address)
        self.screens = Screens(self.post, say, game, venue)

    async def measure_round_trips(self) -> None:
        """Only a game in real time needs them."""

    def requests_in(self, message: Unchecked) -> Sequence[Unchecked]:
        if message["type"] == "beat":  # A script cannot see pings, and would miss a silent drop.
            self.post({"type": "beat"})
            return []
        if message["type"] == "resign":
            return [{"type": "move", "move": {"type": "resign"}}]
        if message["type"] == "action":
            if self.screens.seat:
                self.screens.seat.note_card(message.get("card"))
            return [{"type": "move", "move": {"type": "action", "action": message.get("action")}}]
        return self.requests_off_the_table(message)

    @abstractmethod
    def requests_off_the_table(self, message: Unchecked) -> Sequence[Unchecked]: ...
