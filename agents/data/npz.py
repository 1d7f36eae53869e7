"""Writes decisions to an `.npz` file as they come, so that they need never all be in memory."""

import contextlib
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kyuuri_agents.data.decisions import Decisions, no_decisions
from kyuuri_env.core.files import opened_atomically
from kyuuri_env.core.game import Game
from kyuuri_env.core.outputs import check_absent

FORMAT_VERSION = 1


def write_decisions(path: Path, game: Game, parts: Iterable[Decisions]) -> int:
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
