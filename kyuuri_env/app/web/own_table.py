"""A person's own table in a browser. The service behind the window plays it, for their profile."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from kyuuri_env.app.local.messages import Answer, Request, Setup
from kyuuri_env.app.local.policies import Loader, lasting_name, own_policies
from kyuuri_env.app.local.service import LocalService
from kyuuri_env.app.online import protocol
from kyuuri_env.app.online.match_session import Clock
from kyuuri_env.app.online.messages import End, MatchMessage, ServerMessage
from kyuuri_env.app.online.protocol import Refusal, now_ms
from kyuuri_env.app.online.server import refuse
from kyuuri_env.app.problems import problem_of
from kyuuri_env.app.profile.puzzles import keep_review
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.profile.unfinished import drop_unfinished, keep_unfinished, unfinished
from kyuuri_env.app.web.browser import Browser
from kyuuri_env.app.web.lobby import Lobby, game_named
from kyuuri_env.app.web.reviews import Reviewed, Reviews
from kyuuri_env.app.web.screens import Screens, Venue
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import OptionValues, View
from kyuuri_env.match import stream
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.types import Unchecked
from kyuuri_env.render.words import Words


class _Owner(Browser):
    def send(self, message: ServerMessage) -> None:
        self.screens.take(message)

    def requests_off_the_table(self, message: Unchecked) -> Sequence[Unchecked]:
        return [message]


class OwnTable:
    """There is one, and the browser that came last sits at it. No clock runs."""

    def __init__(
        self, load: Loader, profile: Profile, game: Game, options: OptionValues, first: Setup | None
    ) -> None:
        """The `options` are those of `game`. With a `first` match, the page opens at its table."""
        self._profile, self.game, self._options, self._first = profile, game, options, first
        self._service, self._reviews = LocalService(load, self._answer), Reviews(load)
        # Compiling, thinking and saving happen here.
        self._thread, self._loop = ThreadPoolExecutor(1), asyncio.get_running_loop()
        self._tickets, self._ticket = itertools.count(1), 0
        self._owner: _Owner | None = None
        # The match, until the person leaves its result, for a browser that comes back.
        self._setup: Setup | None = None
        self._about: MatchMessage | None = None
        self._view: View | None = None
        self._ending: tuple[End, str | None] | None = None
        self._can_save = True

    def begin(self) -> None:
        """The lobby comes first if a game with those opponents was left, and may go on."""
        if first := self._first:
            left = self.lobby(self.game).unfinished
            names = [lasting_name(each) for each in first.policies]
            if (
                first.seed is not None
                or not left
                or [lasting_name(each) for each in Setup.continuing(left).policies] != names
            ):
                self._start(first)

    def close(self) -> None:
        self._reviews.close()
        self._thread.shutdown(cancel_futures=True)

    def lobby(self, game: Game) -> Lobby:
        is_named, first = game is self.game, self._first
        featured = list(dict.fromkeys(first.policies)) if first and is_named else []
        usual = self._profile.open_opponents(game) or own_policies(game)
        players = game.options.parse(self._options if is_named else {}).num_players
        left = (each for each in unfinished(self._profile) if each.game == game.name)
        return Lobby(
            game=game,
            featured=featured,
            offered=list(dict.fromkeys([*featured, *usual])),
            players=first.seats if first and is_named else players,
            is_shared=False,
            unfinished=next(left, None),
        )

    async def admit(self, socket: ServerConnection, say: Words, game: Game) -> None:
        if older := self._owner:
            older.refuse("replaced", "the table has been opened somewhere else")
        self._owner = owner = _Owner(socket, "", say, game, Venue(self.lobby, self._review, Clock))
        try:
            async for frame, _ in owner.frames():
                try:
                    for request in owner.requests_in(protocol.decode(frame)):
                        if owner is self._owner:
                            self._handle(owner.screens, request)
                except InputError as error:
                    refuse(owner, error)
        except Refusal as error:
            refuse(owner, error)
        except ConnectionClosed:
            pass
        finally:
            owner.screens.close()
            self._owner = None if self._owner is owner else self._owner

    def _handle(self, screens: Screens, request: Unchecked) -> None:
        kind, is_playing = request["type"], self._setup and not self._ending
        if kind == "move":
            self._ask(cast(Request, request))
        elif kind == "hello":
            pass
        elif kind == "return" or is_playing:
            self._show_all(screens)
        elif kind == "play":
            self._start(self._setup_in(request))
        elif kind == "go_on" and (so_far := self.lobby(game_named(request.get("game"))).unfinished):
            self._start(Setup.continuing(so_far))
        elif kind == "rematch" and self._setup:
            self._start(self._setup.again())
        elif kind == "leave":
            self._setup = self._ending = None
            screens.show_lobby()
        else:
            raise Refusal("malformed", f"a page cannot ask for {short_repr(kind)} now")

    def _setup_in(self, request: Unchecked) -> Setup:
        lobby = self.lobby(game_named(request.get("game")))
        names = lobby.opponents(request.get("policies", []), request.get("players"))
        options = self._options if lobby.game is self.game else {}
        return Setup(lobby.game.full_id, names, {**options, "num_players": len(names) + 1})

    def _show_all(self, screens: Screens) -> None:
        if self._ending:
            screens.show_result(*self._ending)
        elif self._about and self._view and self._setup:
            screens.take(self._about)
            screens.take({"type": "view", "changes": stream.changes(None, self._view)})
        elif self._setup:
            screens.show_preparing()
            if self._about:
                screens.take(self._about)
        else:
            screens.show_lobby()

    def _start(self, setup: Setup) -> None:
        self._setup, self._ticket = setup, next(self._tickets)
        self._about = self._view = self._ending = None
        self._tell(Screens.show_preparing)
        self._ask({"type": "start", "setup": setup})

    def _ask(self, request: Request) -> None:
        def work(ticket: int) -> None:
            self._service.handle(ticket, request, now_ms())
            while self._service.wake_at <= now_ms():
                self._service.advance(now_ms())

        self._thread.submit(work, self._ticket)

    def _answer(self, ticket: int, answer: Answer) -> None:
        """On the thread. A match is kept before its result is shown."""
        unlocked, continued = None, self._setup.continued if self._setup else None
        try:
            if answer["type"] == "so_far" and self._can_save:
                keep_unfinished(self._profile, answer["replay"], continued)
            elif answer["type"] == "end":
                _, unlocked = self._profile.record(finished := Replay.parse(answer["replay"]))
                drop_unfinished(self._profile, finished, continued)
        except (InputError, OSError) as error:
            self._can_save = False  # One notice for each move would be too many.
            problem = problem_of(error)
            self._soon(self._tell, lambda screens: screens.tell(problem.told(screens.say)))
        self._soon(self._take, answer, unlocked)

    def _soon(self, call: Callable[..., None], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The program is ending.
            self._loop.call_soon_threadsafe(call, *arguments)

    def _take(self, answer: Answer, unlocked: str | None) -> None:
        if answer["type"] == "end":
            self._ending, self._can_save = (answer, unlocked), True
            self._tell(lambda screens: screens.show_result(answer, unlocked))
        elif answer["type"] == "failure":
            self._setup = None
            self._tell(lambda screens: screens.show_lobby(answer["problem"].told(screens.say)))
        elif answer["type"] in ("match", "view", "error"):
            if answer["type"] == "match":
                self._about = answer
            elif answer["type"] == "view":
                self._view = stream.merged(self._view, answer["changes"])
            self._tell(lambda screens: screens.take(answer))

    def _tell(self, show: Callable[[Screens], None]) -> None:
        if self._owner:
            show(self._owner.screens)

    async def _review(self, replay: Replay) -> Reviewed:
        found = await self._reviews.of(replay, self._setup.policies if self._setup else ())
        path = self._profile.replays / replay.file_name
        self._thread.submit(keep_review, self._profile, path, replay.seat or 0, found.review)
        return found
