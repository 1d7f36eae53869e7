"""All that one browser is shown. It follows the protocol's messages, as a window does."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from kyuuri_env.app.online.match_session import Clock
from kyuuri_env.app.online.messages import End, RoomMessage, ServerMessage
from kyuuri_env.app.online.service import log_failure
from kyuuri_env.app.problems import refusal
from kyuuri_env.app.web.lobby import Lobby, check_for_the_page
from kyuuri_env.app.web.markup import pictures_in, render
from kyuuri_env.app.web.messages import Notice, Screen, Update
from kyuuri_env.app.web.result import Result
from kyuuri_env.app.web.reviews import Reviewed
from kyuuri_env.app.web.seat import Seat
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.core.types import View
from kyuuri_env.match.coach import has_coach
from kyuuri_env.match.replay import Replay
from kyuuri_env.render.kit.characters import avatar_of
from kyuuri_env.render.words import Words

_AT_THE_TABLE, _AT_THE_RESULT = {"type": "return", "was_playing": True}, {"type": "return"}
# Most programs answer within this, and then their moves go along.
_PROGRAMS_SECONDS = 0.02
_FINAL_CODES = ("replaced", "too_fast")


class Venue(NamedTuple):
    """What the screens ask of the server, or of the person's own machine."""

    lobby: Callable[[Game], Lobby]
    review: Callable[[Replay], Awaitable[Reviewed]]
    clock: Callable[[], Clock]


class Screens:
    def __init__(
        self, post: Callable[[Update | Notice], None], say: Words, game: Game, venue: Venue
    ) -> None:
        """`game` is the one whose lobby comes next."""
        self._post, self.say, self.game, self._venue = post, say, game, venue
        self.seat: Seat | None = None
        # For the room that is being asked for: its password, and whom the host had picked.
        self.password, self.picked = "", list[str]()
        self.was_invited = False
        self._place: Mapping[str, object] | None = None
        self._waiting: list[Screen] = []
        self._has_pictures: set[str] = set()
        self._sending: asyncio.Handle | None = None
        self._ending: asyncio.Task[None] | None = None

    def take(self, message: ServerMessage) -> None:
        with self._guarded():
            self._take(message)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """A fault in drawing must not reach the match, which other people may be playing."""
        try:
            yield
        except Exception as error:
            log_failure("drawing a page", error)
            self.close()
            self.tell(self.say("refusal.server"), final=True)

    def _take(self, message: ServerMessage) -> None:
        if message["type"] == "room":
            self._show_room(message)
        elif message["type"] == "preparing":
            self.show_preparing()
        elif message["type"] == "match":
            self.game = check_for_the_page(get_game(stored_id(message["game"])))
            self._go_to(_AT_THE_TABLE)
            self.seat = Seat(message, self.say)
        elif message["type"] == "view" and self.seat:
            self._show(*self.seat.follow(message["changes"]))
        elif message["type"] == "absent" and self.seat:
            self.seat.absent = message["seats"]
            self._show()
        elif message["type"] == "error":
            self._refuse(message["code"], message.get("reason"), message["message"])

    def show_lobby(self, notice: str = "") -> None:
        self._go_to(None)
        if notice:
            self.tell(notice)
        self._show(Screen(html=self._venue.lobby(self.game).html(self.say)))
        self._send()  # The connection may be about to close.

    def show_preparing(self) -> None:
        self._go_to(_AT_THE_TABLE)
        self._show(Screen(html=render("preparing.html", self.say, game=self.game)))

    def show_result(self, ending: End, unlocked: str | None = None) -> None:
        last = self.seat.view if self.seat else None
        self._go_to(_AT_THE_RESULT)
        self._ending = asyncio.create_task(self._end(ending, last, unlocked))

    def tell(self, text: str, *, final: bool = False) -> None:
        self._post(Notice(type="notice", text=text, final=final))

    def close(self) -> None:
        self._go_to(None)

    def _go_to(self, place: Mapping[str, object] | None) -> None:
        if self._ending:
            self._ending.cancel()
        self._place, self.seat, self._ending = place, None, None

    def _refuse(self, code: str, reason: str | None, message: str) -> None:
        text = self.say.get(f"page_refusal.{code}") or refusal(code, reason, message).told(self.say)
        was_waiting = code == "no_rematch" and self._place is not _AT_THE_RESULT
        if code in _FINAL_CODES:
            self.tell(text, final=True)
        elif self._place is None or was_waiting or code == "failed":
            self.show_lobby(text)
        elif code != "no_match":  # A move may cross with the end.
            self.tell(text)

    def _show_room(self, room: RoomMessage) -> None:
        self.game, players = get_game(stored_id(room["game"])), room["options"]["num_players"]
        invitation = {"password": self.password, "players": players}
        link = f"?{urlencode({'game': self.game.name})}#{urlencode(invitation)}"
        if rematch := room.get("rematch"):
            asked: dict[str, object] = {"type": "rematch", "id": rematch["id"]}
        else:
            asked = {"type": "join", "game": self.game.name, "policies": self.picked, **invitation}
            asked["was_invited"] = self.was_invited
        self._go_to({"type": "return", "was_waiting": asked})
        lobby = self._venue.lobby(self.game)
        values = {"lobby": lobby, "link": link, "password": self.password, "picked": self.picked}
        html = render("room.html", self.say, room=room, was_invited=self.was_invited, **values)
        self._show(Screen(html=html, spoken=self._here(room["players"])))

    def _here(self, names: Sequence[str]) -> str:
        return self.say("page.here", names=self.say("common.comma").join(names))

    async def _end(self, ending: End, last: View | None, unlocked: str | None) -> None:
        try:
            replay = Replay.parse(ending["replay"])
            self.game = check_for_the_page(get_game(replay.game_id))
            if last is None or last["to_act"] is not None:  # It ended while the person was away.
                *_, (last, _) = await asyncio.to_thread(replay.views, replay.seat or 0)
            result = Result(
                ending, last, self.say, avatar_of(unlocked, self.say) if unlocked else None
            )
        except Exception as error:
            log_failure("a result", error)
            self.show_lobby(self.say("refusal.server"))
            return
        if not has_coach(self.game):
            self._show(result.screen())
            return
        self._show(result.screen(self.say("review.thinking")))
        try:
            self._show(result.reviewed(await self._venue.review(replay)))
        except Exception as error:
            log_failure(f"the review of match {replay.id}", error)
            self._show(result.screen(self.say("page.no_review")))

    def _show(self, *screens: Screen) -> None:
        """All that happens at once goes in one message, with only the last position at rest."""
        self._waiting += screens
        loop = asyncio.get_running_loop()
        if self.seat and self.seat.awaits_a_program:
            self._sending = self._sending or loop.call_later(_PROGRAMS_SECONDS, self._send)
            return
        if self._sending:
            self._sending.cancel()
        self._sending = loop.call_soon(self._send)

    def _send(self) -> None:
        if self._sending:
            self._sending.cancel()
        screens, self._waiting, self._sending = self._waiting, [], None
        seat = self.seat
        if seat and seat.view:
            with self._guarded():
                screens.append(seat.at_rest())
        shown = pictures_in("".join(each["html"] for each in screens))
        pictures = {name: shown[name] for name in shown.keys() - self._has_pictures}
        self._has_pictures |= pictures.keys()
        seconds, pauses = self._venue.clock() if seat else Clock()
        self._post(
            Update(
                type="screens",
                screens=screens,
                pictures=pictures,
                place=self._place,
                seconds=seconds,
                pauses=pauses,
            )
        )
