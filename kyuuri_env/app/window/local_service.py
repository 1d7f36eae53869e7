"""What happens behind the window: local matches, the coach, and going through replays.

It runs in a process of its own, so that no frame waits while a policy loads or thinks.
"""

import contextlib
import signal
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from kyuuri_env.app.online.protocol import error_message, now_ms
from kyuuri_env.core.errors import IllegalAction, InputError, UnknownPolicy
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import View
from kyuuri_env.match import coach, factory, stream
from kyuuri_env.match.base import NEVER, Message, Player
from kyuuri_env.match.karuta.player import Bystander
from kyuuri_env.match.karuta.reading import Reading
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.match.runner import MatchRunner

# (name, game). It must be importable by its name, since another process calls it.
Loader = Callable[[str, str], Policy]
COACH = "champion"


@dataclass(frozen=True)
class Setup:
    """A local match. The person has seat 0, unless they only watch."""

    game: str
    policies: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)
    watching: bool = False
    seed: int | None = None
    fixed: Mapping[str, Any] | None = None
    reading: Reading | None = None
    # For lessons: a rival who never reaches for a card.
    bystander: bool = False

    @property
    def seats(self) -> int:
        return len(self.policies) + (not self.watching) + self.bystander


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


class LocalService:
    """Each request has a ticket, and so do the answers to it. One match runs at a time."""

    def __init__(self, load: Loader, answer: Callable[[int, Message], None]) -> None:
        self._load, self._answer = load, answer
        self._warm: set[str] = set()
        self._coaches: dict[str, Policy] = {}
        self._runner: MatchRunner | None = None
        self._ticket, self._watch = 0, Stopwatch()
        self._replay: Callable[[], Replay]

    @property
    def wake_at(self) -> float:
        running = self._runner and self._watch.paused_at is None
        return self._runner.wake_at + self._watch.lost if running and self._runner else NEVER

    def handle(self, ticket: int, request: Message, now: float) -> None:
        self._guarded(ticket, lambda: self._handle(ticket, request, now))

    def advance(self, now: float) -> None:
        if self.wake_at <= now:
            self._guarded(self._ticket, lambda: self._advance(now))

    def _guarded(self, ticket: int, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # A user's policy may raise anything, and the window goes on.
            expected = isinstance(error, InputError | OSError)
            if not expected:
                traceback.print_exc()
            if ticket == self._ticket:
                self._runner = None
            text = str(error) if expected else f"{type(error).__name__}: {error}"
            self._answer(ticket, error_message("failed", text))

    def _handle(self, ticket: int, request: Message, now: float) -> None:
        kind = request["type"]
        if kind == "start":
            self._start(ticket, request["setup"])
        elif kind == "check":
            self._answer(ticket, self._check(request["policy"], request["game"]))
        elif kind == "advise":
            self._answer(ticket, {"type": "advice", "advice": self._advice(request["view"])})
        elif kind == "play_back":
            self._play_back(ticket, request["path"], request["seat"])
        elif ticket != self._ticket or self._runner is None:
            return
        elif kind == "pause":
            self._watch.set(request["paused"], request["at"])
        elif kind == "lag":
            self._runner.match.lags[0] = request["ms"]
        elif kind == "close":
            self._runner = None
        else:
            try:
                self._runner.play(0, request["move"], self._watch.read(now))
            except IllegalAction as error:
                self._answer(ticket, error_message("illegal", str(error)))
            self._end_if_over()

    def _check(self, policy: str, game: str) -> Message:
        try:
            self._load(policy, game)
        except UnknownPolicy as error:
            return error_message("unknown", str(error))
        return {"type": "checked"}

    def _start(self, ticket: int, setup: Setup) -> None:
        game, first = get_game(setup.game), int(not setup.watching)
        policies = [self._load(name, game.name) for name in setup.policies]
        lineup = [None] * first + policies
        options = game.options.for_lineup({"num_players": setup.seats, **setup.options}, lineup)
        if game.name not in self._warm:
            factory.warm_up(game)
            self._warm.add(game.name)
        rng = np.random.default_rng(setup.seed)
        players: dict[int, Player] = {
            seat: factory.new_player(game, policy, rng)
            for seat, policy in enumerate(policies, first)
        }
        players |= {1: Bystander()} if setup.bystander else {}
        match = factory.new_match(
            game, options, setup.seed, setup.fixed, setup.reading, trusting=True
        )
        names = [""] * first + [*setup.policies] + ["bystander"] * setup.bystander
        mode, seat = ("policies", None) if setup.watching else ("local", 0)
        self._replay = lambda: Replay.of(match, names, players, mode, seat)
        self._ticket, self._watch = ticket, Stopwatch()
        about = {"game": game.name, "mode": mode, "seat": 0}
        self._answer(
            ticket, {"type": "match", **about, "players": names, "programs": list(players)}
        )
        self._runner = MatchRunner(match, players, lambda _, message: self._answer(ticket, message))
        self._runner.follow(0)

    def _advance(self, now: float) -> None:
        if self._runner:
            self._runner.advance(self._watch.read(now) + 1e-6)
        self._end_if_over()

    def _end_if_over(self) -> None:
        if self._runner and self._runner.match.over:
            self._runner = None
            self._answer(self._ticket, {"type": "end", "replay": self._replay().as_dict()})

    def _advice(self, view: View) -> coach.Advice:
        game = view["game"]
        if game not in self._coaches:
            self._coaches[game] = self._load(COACH, game)
        return coach.advise(self._coaches[game], get_game(game), view)

    def _play_back(self, ticket: int, path: Path, seat: int) -> None:
        steps, before = [], dict[str, Any]()
        for view, action in read_replay(path).views(seat):
            advice = None
            if action is not None and len(view["legal_actions"]) > 1:
                with contextlib.suppress(InputError):  # A replay needs no coach.
                    advice = self._advice(view)
            steps.append((stream.changes(before, view), advice, action))
            before = view
        self._answer(ticket, {"type": "steps", "steps": steps})


def run(connection: Connection, load: Loader) -> None:
    """Serves the window until that closes its end, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    service = LocalService(load, lambda ticket, message: connection.send((ticket, message)))
    try:
        while True:
            if connection.poll(min(max(service.wake_at - now_ms(), 0) / 1000, 60)):
                ticket, request = connection.recv()
                service.handle(ticket, request, now_ms())
            else:
                service.advance(now_ms())
    except (EOFError, OSError):
        return
