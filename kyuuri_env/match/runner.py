"""Runs a match: asks the policies in it, and writes the messages for the other seats."""

from collections.abc import Callable, Mapping

from kyuuri_env.core.types import View
from kyuuri_env.match import stream
from kyuuri_env.match.base import NEVER, Match, Player, is_shown_every_move
from kyuuri_env.match.types import ViewMessage


class MatchRunner:
    """It reads no clock and does no I/O, so a window, a server and a test can all drive it."""

    def __init__(
        self,
        match: Match,
        players: Mapping[int, Player],
        tell: Callable[[int, ViewMessage], None] = lambda *_: None,
    ) -> None:
        self.match, self.players, self._tell = match, players, tell
        self._told: dict[int, View | None] = {}

    @property
    def wake_at(self) -> float:
        if self.match.changed:
            return -NEVER
        if self.match.over:
            return NEVER
        return min([self.match.wake_at, *(each.wake_at for each in self.players.values())])

    def follow(self, seat: int) -> None:
        """From now on `tell` is called with this seat's views, beginning with a whole one."""
        self._told[seat] = None
        self.match.changed.add(seat)

    def play(self, seat: int, move: object, now: float) -> None:
        self.match.play(seat, move, now)
        self._publish(now)

    def advance(self, now: float) -> None:
        """Gives each policy at most one turn, so that a long run of them blocks nothing else."""
        self.match.advance(now)
        self._publish(now)
        for seat, player in self.players.items():
            for move in player.moves(now) if player.wake_at <= now else ():
                if not self.match.over:
                    self.play(seat, move, now)

    def play_out(self) -> None:
        """Plays a match between policies to its end, on a clock that skips all waiting."""
        now = 0.0
        while not self.match.over:
            now = max(now, self.wake_at)
            self.advance(now)

    def _publish(self, now: float) -> None:
        while self.match.changed:
            seat = self.match.changed.pop()
            is_told, player = seat in self._told, self.players.get(seat)
            is_concerned = self.match.over or seat in self.match.waiting_for
            if not (is_told or (player and (is_concerned or is_shown_every_move(player)))):
                continue
            view = self.match.view(seat) if is_told else self.match.program_view(seat)
            if player:
                player.see(view, now)
            if is_told:
                changed, self._told[seat] = stream.changes(self._told[seat], view), view
                # A seat may be asked twice running with nothing new to see.
                if changed or view["legal_actions"]:
                    self._tell(seat, {"type": "view", "changes": changed})
