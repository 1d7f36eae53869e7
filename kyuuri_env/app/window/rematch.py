"""Another online match with the same people. To the server it is a private room like any other."""

from kyuuri_env.app.online.messages import Fill, PrivateRequest, RoomMessage
from kyuuri_env.core.registry import get_game
from kyuuri_env.match.replay import ReplayData


class Rematch:
    def __init__(self, replay: ReplayData, game_id: str, password: str) -> None:
        seats = list(enumerate(replay["players"]))
        self._people = [name for seat, name in seats if seat not in replay["programs"]]
        self._policies = [name for seat, name in seats if seat in replay["programs"]]
        # Whoever comes first sits first, so what held for one seat is kept only if it held for all.
        by_seat = get_game(game_id).options.BY_SEAT
        options = {
            name: value
            for name, value in replay["options"].items()
            if name not in by_seat or not isinstance(value, list) or value == value[:1] * len(value)
        }
        self.request = PrivateRequest(
            type="private", game=game_id, password=password, options=options
        )

    def awaited(self, room: RoomMessage) -> list[str]:
        return [name for name in self._people if name not in room["players"]]

    def fill(self, room: RoomMessage) -> Fill | None:
        """Once all the people are back, the host seats the same policies."""
        is_due = room["host"] and self._policies and not self.awaited(room)
        return Fill(type="fill", policies=self._policies) if is_due else None
