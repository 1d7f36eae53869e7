"""The local service's work on replays and positions: playing back, analyzing and grading."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from kyuuri_env.app.local.messages import Graded, Known, Reviewed, Steps, Thoughts
from kyuuri_env.app.local.policies import Policies
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION, resolved
from kyuuri_env.core.contract.policy import Policy, unaided
from kyuuri_env.core.contract.registry import game_of, get_game
from kyuuri_env.core.errors import BadFile, InputError
from kyuuri_env.core.types import View
from kyuuri_env.match import grading, stream
from kyuuri_env.match.coach import (
    NEW_COACH,
    Analysis,
    Coach,
    Opponents,
    TypicalLines,
    has_coach,
    others_of,
)
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.match.turns import TurnPlayer


def _opened(path: Path, seat: int) -> tuple[Replay, grading.Steps]:
    replay = read_replay(path)
    try:
        return replay, replay.views(seat)
    except InputError as error:
        raise BadFile(f"cannot open {path}: {error}", path, "damaged") from error


class LocalCoach:
    def __init__(self, policies: Policies) -> None:
        self._policies = policies

    def _coach(self, game: Game) -> Coach:
        new_coach: Callable[[Policy, Game], Coach] = resolved(NEW_COACH)
        return new_coach(self._policies.get(CHAMPION, game), game)

    def _opponents(self, game: Game, seat: int, known: Known) -> Opponents:
        names = others_of(seat, known)
        return [None if each is None else self._policies.get(each, game) for each in names]

    def analyze(self, view: View, known: Known) -> Analysis:
        game = game_of(view)
        return self._coach(game).analyze(view, self._opponents(game, view["seat"], known))

    def imagine(self, view: View, known: Known, played: int, better: int) -> TypicalLines:
        game = game_of(view)
        others = self._opponents(game, view["seat"], known)
        return self._coach(game).lines(view, others, played, better)

    def play_back(self, path: Path, seat: int, seated: Sequence[str]) -> Steps:
        (replay, views), steps, before = _opened(path, seat), [], None
        for view, action in views:
            steps.append((stream.changes(before, view), action))
            before = view
        game = get_game(replay.game_id)
        known = self._policies.known_in(replay, game, seated)
        return Steps(type="steps", steps=steps, known=known, has_coach=has_coach(game))

    def grade(self, path: Path, seat: int, seated: Sequence[str]) -> Iterator[Graded | Reviewed]:
        yield from self.review(*_opened(path, seat), seated)

    def review(
        self, replay: Replay, steps: grading.Steps, seated: Sequence[str]
    ) -> Iterator[Graded | Reviewed]:
        seat, decisions = steps[0][0]["seat"], []
        if has_coach(game := get_game(replay.game_id)):
            others = self._opponents(game, seat, self._policies.known_in(replay, game, seated))
            for decision, progress in grading.decisions_in(steps, self._coach(game), others):
                decisions.append(decision)
                yield Graded(type="decision", decision=decision, progress=progress)
        yield Reviewed(type="review", review=grading.Review.of(steps[-1][0], decisions))

    def think(self, path: Path, names: Known) -> Thoughts:
        """Each policy follows the game from its seat, as if that were the first of a series."""
        chances, game = {}, get_game(read_replay(path).game_id)
        for seat, name in enumerate(names):
            policy = None if name is None else self._policies.get(name, game)
            if policy is None or not hasattr(policy, "probabilities"):
                continue
            player = TurnPlayer(game, unaided(policy), np.random.default_rng(0))
            for step, (view, action) in enumerate(_opened(path, seat)[1]):
                player.see(view, 0)
                if action is not None:
                    chances[step] = player.chances(view)
        return Thoughts(type="thoughts", chances=chances)
