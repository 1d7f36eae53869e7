"""Games as arrays, with a row for each decision: from play or from replays, and into a file."""

import contextlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyuuri_agents.evaluation.threads import OnProgress
from kyuuri_agents.evaluation.win_share import MAX_GAMES
from kyuuri_agents.loading import OneOrEach, load_lineup
from kyuuri_env.core.contract.chance import as_seed, game_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import InputError, short_repr, suggesting_arguments, whole
from kyuuri_env.core.files import check_absent, input_path, opened_atomically
from kyuuri_env.core.seats.lineup import Lineup, Playout
from kyuuri_env.core.types import PathLike
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import Replay, checking_the_log, read_replay
from kyuuri_env.match.turns import positions

Decisions = dict[str, NDArray[Any]]


def no_decisions(game: Game) -> Decisions:
    """Every array, with no rows."""
    return {
        "observation": np.zeros((0, game.observation.size), np.float32),
        "action_mask": np.zeros((0, len(game.actions)), np.int8),
        "action": np.zeros(0, np.int64),
        "seat": np.zeros(0, np.int64),
        "episode": np.zeros(0, np.int64),
        "is_person": np.zeros(0, np.bool_),
        "win_share": np.zeros(0, np.float32),
    }


def joined(game: Game, parts: Iterable[Decisions]) -> Decisions:
    every = [empty := no_decisions(game), *parts]
    return {
        name: np.concatenate([part[name] for part in every], dtype=array.dtype)
        for name, array in empty.items()
    }


# A game that is evaluated on fewer episodes has longer ones, of which fewer fit in memory.
_PARTS_OF_AN_EVALUATION = 40


@suggesting_arguments
def record(
    game: GameOrName,
    policy: OneOrEach,
    games: int = 1000,
    seed: int | None = 0,
    *,
    on_progress: OnProgress | None = None,
    **options: object,
) -> Decisions:
    """Plays games, and gives a dict of arrays with a row for each unforced decision of every seat.

    The arrays are `observation`, `action_mask`, `action`, `seat`, `episode`, `is_person`, and
    `win_share`, which is that seat's at the end. Rows are in the order of play, episode by episode.

    Args:
        game: A registered name, such as `"kyuuri"`.
        policy: The policy for all seats, or a list with one for each.
        games: How many to play.
        seed: Seeds the deals and the policies. None draws a fresh one.
        on_progress: Is called now and then with the number of games that have just ended.
        **options: The game's own, such as `num_players=5`.
    """
    lineup = load_lineup(get_game(game), options, policy)
    return joined(lineup.game, recorded_parts(lineup, games, seed, on_progress))


def recorded_parts(
    lineup: Lineup,
    games: int,
    seed: int | None,
    on_progress: OnProgress | None,
    on_truncated: OnProgress | None = None,
) -> Iterator[Decisions]:
    """Some whole episodes at a time."""
    games, rng = whole("games", games, 1, MAX_GAMES), np.random.default_rng(as_seed(seed))
    at_once = -(-lineup.game.evaluation_games // _PARTS_OF_AN_EVALUATION)
    for first in range(0, games, at_once):
        seeds = game_seeds(int(rng.integers(2**63)), min(at_once, games - first))
        playout = lineup.playout(seeds, rng)
        part = _decisions_of(playout)
        part["episode"] += first
        if on_progress:
            on_progress(len(seeds))
        if on_truncated:
            on_truncated(int(playout.truncated.sum()))
        yield part


def _decisions_of(playout: Playout) -> Decisions:
    steps = []
    for live, step, actions in playout.turns():
        chooses = np.count_nonzero(step.action_mask, axis=1) > 1
        seen = step.rows(chooses)
        steps.append(
            {
                "observation": seen.observation,
                "action_mask": seen.action_mask,
                "action": actions[chooses],
                "seat": seen.seat,
                "episode": live[chooses],
                "is_person": np.zeros(len(seen.seat), bool),
                "win_share": np.zeros(len(seen.seat), np.float32),
            }
        )
    rows = joined(playout.batch.game, steps)
    rows["win_share"] = playout.shares[rows["episode"], 0, rows["seat"]]
    order = np.argsort(rows["episode"], kind="stable")
    return {name: array[order] for name, array in rows.items()}


def read_replays(paths: PathLike | Iterable[PathLike], game: GameOrName | None = None) -> Decisions:
    """Gives the arrays of `record` from replays, which must all be of one game in turns.

    `episode` is a replay's index among the files, and `is_person` marks the moves of people.

    Args:
        paths: A replay or several. A folder stands for its `.json` files, in the order of their
            names.
        game: Read only the replays of this game, and pass over the others.
    """
    files, only = list(_files(paths)), None if game is None else get_game(game)
    game, parts = only, []
    for episode, path in enumerate(files):
        replay = read_replay(path)
        if only and replay.game_id != only.full_id:
            continue
        game = game or get_game(replay.game_id)
        if format_of(get_game(replay.game_id)).REAL_TIME:
            raise InputError(
                f"{path} is a replay of {replay.game_id}, which holds timed touches and no actions;"
                " record() gives a policy's decisions in that game"
            )
        if replay.game_id != game.full_id:
            raise InputError(
                f"{path} is of {replay.game_id} and {files[0]} of {game.full_id}, whose"
                " observations and actions cannot share an array; choose one with game="
            )
        try:
            parts.append(_decisions_in(game, replay, episode))
        except InputError as error:
            raise InputError(f"cannot read {path}: {error}") from error
    if game is None or not parts:
        raise InputError(
            f"there are no replays{f' of {only.id}' if only else ''} in {short_repr(paths)}"
        )
    return joined(game, parts)


def _files(paths: object) -> Iterator[Path]:
    for each in paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"a replay is named by its path, not by {short_repr(each)}")
        path = input_path(each)
        yield from sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]


def _decisions_in(game: Game, replay: Replay, episode: int) -> Decisions:
    observations, masks, actions, seats = [], [], [], []
    with checking_the_log():
        for played, _, action in positions(game, game.options.parse(replay.options), replay.log, 0):
            if action is not None and np.count_nonzero(mask := played.mask(played.to_act)) > 1:
                observations.append(played.observe(played.to_act))
                masks.append(mask)
                actions.append(action)
                seats.append(played.to_act)
    replay.check_end(played.view(0))
    seat = np.array(seats, np.int64)
    return {
        "observation": np.array(observations, np.float32).reshape(-1, game.observation.size),
        "action_mask": np.array(masks, np.int8).reshape(-1, len(game.actions)),
        "action": np.array(actions, np.int64),
        "seat": seat,
        "episode": np.full(len(seat), episode),
        "is_person": ~np.isin(seat, replay.programs),
        "win_share": played.record.shares[seat],
    }


FORMAT_VERSION = 1


def write_decisions(
    path: Path, game: Game, parts: Iterable[Decisions], *, overwrite: bool = False
) -> int:
    """Returns the number of rows. An array's header needs that, so its rows wait in a file."""
    empty, rows = no_decisions(game), 0
    with contextlib.ExitStack() as stack:
        waiting = {
            name: stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for name in empty
        }
        for part in parts:
            rows += len(part["action"])
            for name, array in part.items():
                waiting[name].write(array.tobytes())
        if not overwrite:
            check_absent(path)  # Another program may have made it meanwhile.
        file = stack.enter_context(opened_atomically(path))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = f"kyuuri decisions {FORMAT_VERSION} {game.full_id}".encode()
            for name, array in empty.items():
                header = np.lib.format.header_data_from_array_1_0(array)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    shape = (rows, *array.shape[1:])
                    np.lib.format.write_array_header_1_0(member, {**header, "shape": shape})
                    waiting[name].seek(0)
                    shutil.copyfileobj(waiting[name], member)
    return rows
