"""The local service's work on replays and positions: playing back, analyzing and grading."""

from collections.abc import Callable, Iterator
from pathlib import Path

from kyuuri_env.app.local.messages import Graded, Reviewed, Steps
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION, resolved
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.registry import game_of, get_game
from kyuuri_env.core.errors import BadFile, InputError
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import View
from kyuuri_env.match import grading, stream
from kyuuri_env.match.coach import COACH, Analysis, Coach, has_coach
from kyuuri_env.match.replay import Replay, read_replay


def own_policies(game: Game) -> list[str]:
    policies = [RandomPolicy.name, *map(name_of, resolved(game.baselines))]
    return list(dict.fromkeys([*game.ladder, *policies, *resolved(game.checkpoints)]))


def stand_ins(game: Game, replay: Replay) -> list[str]:
    """Who plays on in each seat. A name in a replay must never open a file or import a module."""
    known = own_policies(game)
    return [
        name if seat in replay.programs and name in known else CHAMPION
        for seat, name in enumerate(replay.players)
    ]


def _opened(path: Path, seat: int) -> tuple[Replay, grading.Steps]:
    replay = read_replay(path)
    try:
        return replay, replay.views(seat)
    except InputError as error:
        raise BadFile(f"cannot open {path}: {error}", path, "damaged") from error


def play_back(path: Path, seat: int) -> Steps:
    (replay, views), steps, before = _opened(path, seat), [], None
    for view, action in views:
        steps.append((stream.changes(before, view), action))
        before = view
    game = get_game(replay.game_id)
    players = stand_ins(game, replay) if has_coach(game) else []
    return {"type": "steps", "steps": steps, "stand_ins": players}


class LocalCoach:
    def __init__(self, load: Callable[[str, str], Policy]) -> None:
        self._load = load
        self._coaches: dict[str, Coach] = {}

    def analyze(self, view: View) -> Analysis:
        game_id = game_of(view).full_id
        if game_id not in self._coaches:
            coach = self._load(COACH, game_id)
            assert isinstance(coach, Coach)
            self._coaches[game_id] = coach
        return self._coaches[game_id].analyze(view)

    def grade(self, path: Path, seat: int) -> Iterator[Graded | Reviewed]:
        (replay, steps), decisions = _opened(path, seat), []
        choices = grading.choices_in(steps) if has_coach(get_game(replay.game_id)) else []
        for step, view, action in choices:
            decisions.append(grading.Decision(step, action, self.analyze(view)))
            yield Graded(type="decision", decision=decisions[-1], count=len(choices))
        yield Reviewed(type="review", review=grading.Review.of(steps[-1][0], decisions))
