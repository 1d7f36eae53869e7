"""What happens behind the window: local matches, the coach, and going through replays.

It runs in a process of its own, so that no frame waits while a policy loads or thinks.
"""

import ctypes
import signal
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from multiprocessing.connection import Connection
from uuid import UUID, uuid4

import numpy as np

from kyuuri_env.app.local.coach import LocalCoach
from kyuuri_env.app.local.messages import Answer, Failure, Graded, Request, Reviewed, Setup, SoFar
from kyuuri_env.app.local.policies import Loader, Policies, PolicyFailed, lasting_name, own_policies
from kyuuri_env.app.online.messages import End, MatchMessage
from kyuuri_env.app.online.protocol import error_message, now_ms
from kyuuri_env.app.problems import Problem, problem_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import name_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import IllegalAction, InputError
from kyuuri_env.core.seats.familiarity import Unfamiliar, unfamiliar
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.match import coach, factory
from kyuuri_env.match.base import NEVER, Match, Player
from kyuuri_env.match.format import MatchFormat, format_of
from kyuuri_env.match.replay import Replay, checking_the_log
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.turns import TurnMatch, remark_on


class Stopwatch:
    """The clock of a match, which stands still while it is paused."""

    def __init__(self) -> None:
        self.paused_at: float | None = None
        self.lost = 0.0

    def read(self, now: float) -> float:
        return (now if self.paused_at is None else self.paused_at) - self.lost

    def set(self, paused: bool, now: float) -> None:
        self.lost = now - self.read(now)
        self.paused_at = now if paused else None


def _problem_of(error: Exception, otherwise: str) -> Problem:
    cause, name = error, ""
    if isinstance(error, PolicyFailed) and isinstance(error.__cause__, Exception):
        cause, otherwise, name = error.__cause__, "problem.policy", str(error)
    if not isinstance(cause, InputError | OSError):
        traceback.print_exception(cause)
    return problem_of(cause, otherwise, name)


def _match_of(
    setup: Setup, game: Game, options: Options, form: MatchFormat, players: Mapping[int, Player]
) -> Match:
    if setup.resumed:
        return TurnMatch.resumed(game, options, setup.resumed.log, setup.resumed.step)
    if not setup.continued:
        return form.new_match(game, options, setup.seed, setup.fixed, trusting=True)
    with checking_the_log():
        match = form.continued(game, options, setup.continued.log)
    # Policies that learn from the game are shown all that has happened in it.
    for seat, player in players.items() if isinstance(match, TurnMatch) else ():
        for view, _ in form.play_back(game, options, setup.continued.log, seat):
            player.see(view, 0)
    return match


class LocalService:
    """Each request has a ticket, and so do the answers to it.

    One match runs at a time. Replays are graded while nothing else waits, the newest request first.
    """

    def __init__(self, load: Loader, answer: Callable[[int, Answer], None]) -> None:
        self._policies, self._answer = Policies(load), answer
        self._warm: set[str] = set()
        self._noted: set[Unfamiliar] = set()
        self._coach = LocalCoach(self._policies)
        self._gradings: dict[int, Iterator[Graded | Reviewed]] = {}
        self._runner: MatchRunner | None = None
        self._ticket, self._seat, self._watch = 0, 0, Stopwatch()
        self._replay: Callable[[], Replay]
        self._has_moved, self._lines_kept = False, 0
        # Of the last match that was no practice.
        self._table: tuple[UUID, list[Player]] | None = None

    @property
    def wake_at(self) -> float:
        return -NEVER if self._may_grade else self._match_wakes_at

    @property
    def _match_wakes_at(self) -> float:
        running = self._runner and self._watch.paused_at is None
        return self._runner.wake_at + self._watch.lost if running and self._runner else NEVER

    @property
    def _may_grade(self) -> bool:
        is_real_time = self._runner and not isinstance(self._runner.match, TurnMatch)
        return bool(self._gradings) and not is_real_time and self._match_wakes_at == NEVER

    def handle(self, ticket: int, request: Request, now: float) -> None:
        self._guarded(ticket, lambda: self._handle(ticket, request, now))

    def advance(self, now: float) -> None:
        if self._may_grade:
            ticket = next(reversed(self._gradings))
            self._guarded(ticket, lambda: self._grade(ticket))
        elif self.wake_at <= now:
            self._guarded(self._ticket, lambda: self._advance(now))

    def _guarded(self, ticket: int, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # A user's policy may raise anything, and the window goes on.
            problem = _problem_of(
                error, "problem.match" if ticket == self._ticket else "problem.other"
            )
            if ticket == self._ticket:
                self._runner = None
            self._answer(ticket, Failure(type="failure", problem=problem))

    def _handle(self, ticket: int, request: Request, now: float) -> None:
        if request["type"] == "start":
            self._start(ticket, request["setup"])
        elif request["type"] == "check":
            self._policies.fresh(request["policy"], get_game(request["game"]))
            self._answer(ticket, {"type": "checked"})
        elif request["type"] == "analyze":
            analysis = self._coach.analyze(request["view"], request["known"])
            self._answer(ticket, {"type": "analysis", "analysis": analysis})
        elif request["type"] == "imagine":
            moves = request["played"], request["better"]
            lines = self._coach.imagine(request["view"], request["known"], *moves)
            self._answer(ticket, {"type": "imagined", "lines": lines})
        elif request["type"] == "think":
            self._answer(ticket, self._coach.think(request["path"], request["policies"]))
        elif request["type"] == "play_back":
            steps = self._coach.play_back(request["path"], request["seat"], request["seated"])
            self._answer(ticket, steps)
        elif request["type"] == "grade":
            self._gradings[ticket] = self._coach.grade(
                request["path"], request["seat"], request["seated"]
            )
        elif request["type"] == "hurry" and ticket in self._gradings:
            self._gradings[ticket] = self._gradings.pop(ticket)
        elif ticket != self._ticket or self._runner is None:
            return
        elif request["type"] == "pause":
            self._watch.set(request["paused"], request["at"])
        elif request["type"] == "lag":
            self._runner.match.lags[self._seat] = request["ms"]
        elif request["type"] == "close":
            self._runner = None
        elif request["type"] == "move":
            try:
                self._runner.play(self._seat, request["move"], self._watch.read(now))
            except IllegalAction as error:
                self._answer(ticket, error_message("illegal", str(error)))
            self._has_moved = True
            self._report()

    def _start(self, ticket: int, setup: Setup) -> None:
        game, first = factory.offered_game(setup.game_id), int(not setup.watching)
        policies = [self._policies.fresh(name, game) for name in setup.policies]
        given = {"num_players": setup.seats, **setup.options}
        options = Lineup.of(game, given, policies, people=first).options
        if game.full_id not in self._warm:
            factory.warm_up(game)
            self._warm.add(game.full_id)
        rng = np.random.default_rng(setup.seed)
        match_format = setup.match_format or format_of(game)
        programs = self._staying(setup) or [
            match_format.new_player(game, policy, rng) for policy in policies
        ]
        if not setup.resumed and not match_format.REAL_TIME:
            self._table = setup.table, programs
        mode, seat = ("policies", None) if setup.watching else ("local", setup.seat)
        others = [each for each in range(setup.seats) if each != seat]
        players = dict(zip(others, [*programs, *setup.other_players.values()], strict=True))
        named = dict(zip(others, [*setup.policies, *setup.other_players], strict=True))
        names = [named.get(each, "") for each in range(setup.seats)]
        match = _match_of(setup, game, options, match_format, players)
        match_id = uuid4().hex  # Also if it is continued, as another window may be playing it.
        self._replay = lambda: replace(Replay.of(match, names, players, mode, seat), id=match_id)
        self._has_moved, self._lines_kept = False, len(match.log)
        self._ticket, self._seat, self._watch = ticket, setup.seat, Stopwatch()
        about: MatchMessage = {
            "type": "match",
            "id": "",
            "game": game.id,
            "mode": mode,
            "seat": setup.seat,
            "players": names,
            "programs": list(players),
            "coach": coach.has_coach(game),
        }
        self._answer(ticket, about)
        # The game's own opponents are the window's choice, and not the person's concern.
        brought = [
            each for each in policies if name_of(each).split("@")[0] not in own_policies(game)
        ]
        if notes := [
            each for each in unfamiliar(game, options, brought) if each not in self._noted
        ]:
            self._noted.update(notes)
            self._answer(ticket, {"type": "unfamiliar", "notes": notes})
        self._runner = MatchRunner(match, players, lambda _, message: self._answer(ticket, message))
        self._runner.follow(setup.seat)

    def _staying(self, setup: Setup) -> list[Player]:
        """The programs that go on with their series, if the person plays again."""
        return self._table[1] if self._table and self._table[0] == setup.table else []

    def _advance(self, now: float) -> None:
        if self._runner:
            self._runner.advance(self._watch.read(now) + 1e-6)
        self._report()

    def _report(self) -> None:
        """The end of the match, or else all that is needed to go on with it."""
        if self._runner is None:
            return
        match = self._runner.match
        if not match.over:
            if match.CAN_BE_CONTINUED and self._has_moved and len(match.log) > self._lines_kept:
                so_far, self._lines_kept = self._replay(), len(match.log)
                own = own_policies(match.game)
                lasting = [each if each in own else lasting_name(each) for each in so_far.players]
                self._answer(
                    self._ticket, SoFar(type="so_far", replay=replace(so_far, players=lasting))
                )
        else:
            remark, self._runner = remark_on(self._seat, self._runner.players), None
            replay = self._replay().as_dict()
            ending = End(type="end", replay=replay, paid=0, earned=0, rating_change=0)
            if remark and replay["seat"] is not None:
                ending["remark"] = remark
            self._answer(self._ticket, ending)

    def _grade(self, ticket: int) -> None:
        """One decision, so that a request need not wait for a whole game."""
        answers = self._gradings.pop(ticket)
        self._answer(ticket, answer := next(answers))
        if answer["type"] != "review":
            self._gradings[ticket] = answers


def run(connection: Connection, load: Loader, busy_since: ctypes.c_double) -> None:
    """Serves the window until that closes its end, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    service = LocalService(load, lambda ticket, message: connection.send((ticket, message)))
    try:
        while True:
            busy_since.value = NEVER
            is_asked = connection.poll(min(max(service.wake_at - now_ms(), 0) / 1000, 60))
            busy_since.value = now_ms()
            if is_asked:
                ticket, request = connection.recv()
                service.handle(ticket, request, now_ms())
            else:
                service.advance(now_ms())
    except (EOFError, OSError):
        return
