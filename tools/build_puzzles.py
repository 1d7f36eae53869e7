"""Chooses the starter puzzles: `python tools/build_puzzles.py`.

In each, one move is the best and every other is at least a mistake, in several searches. Each
principle gets one, and the rest are positions to which none applies.
"""

import itertools
import uuid
from dataclasses import replace

import numpy as np

from kyuuri_agents import analyze, load
from kyuuri_env.app.profile.puzzles import STARTERS
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match import factory
from kyuuri_env.match.grading import broken_principle, choices_in, grade_of
from kyuuri_env.match.replay import Replay, write_replay
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.turns import TurnMatch

PUZZLES, OTHERS = 7, ["dog", "tiger", "owl"]
LEAST_LEFT, LAST_STEP = 0.15, 100


def played(game, seed):
    rng, match = np.random.default_rng(seed), factory.new_match(game, game.options(), seed)
    policies = [load(name, game) for name in ("owl", *OTHERS)]
    players = {seat: factory.new_player(game, each, rng) for seat, each in enumerate(policies)}
    MatchRunner(match, players).play_out()
    return Replay.of(match, ["", *OTHERS], [1, 2, 3], "local", 0)


def clear_best(view):
    """The moves from the best down, if three searches agree that there is no doubt."""
    for seed in range(3):
        analysis = analyze(view, samples=300 if seed else 60, seed=seed, opponents=OTHERS)
        best, *others = analysis.moves
        is_clear = all(grade_of(analysis, each.action) in ("mistake", "blunder") for each in others)
        if not is_clear or best.win_share < LEAST_LEFT or best.probability < 0.9:
            return None
    return [each.action for each in analysis.moves]


def puzzles_of(game):
    """The replay and the step of each, by its principle or else by its seed."""
    wanted, found = [each.name for each in game.search.principles], {}
    for seed in itertools.count():
        replay = played(game, seed)
        for step, view, _ in choices_in(replay.views(0)[:LAST_STEP]):
            has_room = len(found.keys() - wanted) < PUZZLES - len(wanted)
            missing = [each for each in game.search.principles if each.name not in found]
            count = len(view["legal_actions"])
            is_plain = has_room and count > 2
            may_fit = is_plain or any(0 < len(each.kept_by(view)) < count for each in missing)
            if may_fit and (moves := clear_best(view)):
                broken = (broken_principle(view, each, moves[0]) for each in moves[1:])
                principle = next(filter(None, broken), None)
                if principle in missing or (is_plain and principle is None):
                    found[principle.name if principle else seed] = replay, step
                    break
        if len(found) == PUZZLES:
            return [found[key] for key in (*wanted, *sorted(found.keys() - wanted))]


if __name__ == "__main__":
    STARTERS.mkdir(exist_ok=True)
    for path in STARTERS.glob("*.json"):
        path.unlink()
    for game in map(get_game, ("kyuuri", "black_janken")):
        for number, (replay, step) in enumerate(puzzles_of(game), 1):
            match = TurnMatch.resumed(game, game.options(), replay.log, step)
            match.play(0, {"type": "resign"}, 0)
            name = f"{number}-{game.name}-{step}"
            puzzle = Replay.of(match, replay.players, replay.programs, "local", 0)
            puzzle = replace(puzzle, id=uuid.uuid5(uuid.NAMESPACE_OID, name).hex)
            write_replay(STARTERS / f"{name}.json", puzzle)
            print(name, flush=True)
