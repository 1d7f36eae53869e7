"""The decisions in saved matches, of people and programs alike."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kyuuri_agents.data.decisions import Decisions, joined
from kyuuri_env.core.errors import InputError, shown
from kyuuri_env.core.game import Game
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import PathLike
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import Replay, read_replay
from kyuuri_env.match.turns import positions


def read_replays(paths: PathLike | Iterable[PathLike]) -> Decisions:
    """Gives the arrays of `record` from replays, which must all be of one game in turns.

    `episode` is a replay's index among the files, and `is_person` marks the moves of people.

    Args:
        paths: A replay or several. A folder stands for its `.json` files, in the order of their
            names.
    """
    files = list(_files(paths))
    if not files:
        raise InputError(f"there are no replays in {shown(paths)}")
    game, parts = get_game(read_replay(files[0]).game_id), []
    for episode, path in enumerate(files):
        replay = read_replay(path)
        if format_of(get_game(replay.game_id)).REAL_TIME:
            raise InputError(
                f"{path} is a replay of {replay.game_id}, which holds timed touches and no actions;"
                " record() gives a policy's decisions in that game"
            )
        if replay.game_id != game.full_id:
            raise InputError(
                f"{path} is of {replay.game_id} and {files[0]} of {game.full_id}, whose"
                " observations and actions cannot share an array; read one game at a time"
            )
        try:
            replay.views(0)  # This checks its log.
        except InputError as error:
            raise InputError(f"cannot read {path}: {error}") from error
        parts.append(_decisions_in(game, replay, episode))
    return joined(game, parts)


def _files(paths: object) -> Iterator[Path]:
    for each in paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"a replay is named by its path, not by {shown(each)}")
        path = Path(each).expanduser()
        yield from sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]


def _decisions_in(game: Game, replay: Replay, episode: int) -> Decisions:
    observations, masks, actions, seats = [], [], [], []
    for table, _, action in positions(game, game.options.parse(replay.options), replay.log, 0):
        if action is not None and np.count_nonzero(mask := table.mask(table.to_act)) > 1:
            observations.append(table.observe(table.to_act))
            masks.append(mask)
            actions.append(action)
            seats.append(table.to_act)
    seat = np.array(seats, np.int64)
    return {
        "observation": np.array(observations, np.float32).reshape(-1, game.observation.size),
        "action_mask": np.array(masks, np.int8).reshape(-1, len(game.actions)),
        "action": np.array(actions, np.int64),
        "seat": seat,
        "episode": np.full(len(seat), episode),
        "is_person": ~np.isin(seat, replay.programs),
        "win_share": table.record.shares[seat],
    }
