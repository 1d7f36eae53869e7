"""The local service's work on replays and positions: playing back, analyzing and grading."""

from collections.abc import Callable, Iterator
from pathlib import Path

from kyuuri_env.app.window.local_messages import Graded, Reviewed, Steps
from kyuuri_env.app.window.own_policies import stand_ins
from kyuuri_env.core.errors import BadFile, InputError
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import game_of, get_game
from kyuuri_env.core.types import View
from kyuuri_env.match import grading, stream
from kyuuri_env.match.coach import COACH, Analysis, Coach, has_coach
from kyuuri_env.match.replay import Replay, read_replay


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
