"""Local games that were left in the middle. Each is a file, which is rewritten as it goes on."""

from pathlib import Path

from kyuuri_env.app.profile.store import Profile
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import BadFile
from kyuuri_env.core.files import damaged_name, remove_partial_files
from kyuuri_env.match.replay import UNFINISHED, Replay, read_replay, write_replay


def _path_of(profile: Profile, match_id: str) -> Path:
    return profile.folder / "unfinished" / f"{match_id}.json"


def keep_unfinished(profile: Profile, so_far: Replay, earlier: Replay | None = None) -> None:
    """In the place of the `earlier` one that it goes on from."""
    path = _path_of(profile, so_far.id)
    path.parent.mkdir(exist_ok=True)
    write_replay(path, so_far, UNFINISHED)
    drop_unfinished(profile, earlier)


def drop_unfinished(profile: Profile, *games: Replay | None) -> None:
    for each in filter(None, games):
        _path_of(profile, each.id).unlink(missing_ok=True)


def unfinished(profile: Profile) -> list[Replay]:
    """Those that can go on now, the latest first. One that cannot be read is set aside."""
    folder, found = _path_of(profile, "").parent, []
    remove_partial_files(folder)
    for path in filter(Path.is_file, folder.glob("[0-9a-f]" * 32 + ".json")):
        try:
            so_far = read_replay(path, UNFINISHED)
        except BadFile as error:
            if error.fault == "damaged":
                raise BadFile(str(error), path.replace(damaged_name(path)), "damaged") from error
            continue
        # A kill may have come between keeping its replay and dropping this.
        if profile.rows("SELECT 1 FROM matches WHERE id = ?", so_far.id):
            drop_unfinished(profile, so_far)
        elif get_game(so_far.game_id).is_newest:
            found.append(so_far)
    return sorted(found, key=lambda each: each.time, reverse=True)
