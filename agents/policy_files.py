"""Finds the file that a name means, and tells its format by its content."""

import os
import re
from pathlib import Path

from kyuuri_agents.checkpoint import LATEST, STATE, Trained, load_checkpoint
from kyuuri_agents.sb3_zip import load_sb3_zip
from kyuuri_agents.tensor_file import check_size
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game

_SAFETENSORS = re.compile(rb".{4}\0{4}\{", re.DOTALL)
# A pickle's protocol number, or the first member of the archive that `torch.save` writes.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04.{26}[^/\0]*/data\.pkl", re.DOTALL)
_PICKLE_SUFFIXES = (".pt", ".pth", ".ckpt", ".pkl", ".pickle")
_HEAD_BYTES = 512


def find_path(name: str) -> Path | None:
    """As in Stable-Baselines3, `model` also finds `model.zip`."""
    # pathlib would raise on an unknown user and on a name that is too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    found = [each for each in (path, f"{path}.zip") if name and os.path.exists(each)]  # noqa: PTH110
    return Path(found[0]) if found else None


def load_file(path: Path, name: str, game: Game | None) -> Trained:
    path = _file_of_folder(path) if path.is_dir() else path
    check_size(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if _SAFETENSORS.match(head):
        return load_checkpoint(path, name, game)
    is_zip, suffix = head.startswith(b"PK"), path.suffix.lower()
    if _PICKLE.match(head) or (suffix in _PICKLE_SUFFIXES and head and not is_zip):
        raise InputError(_conversion_advice(path, game))
    return (load_sb3_zip if is_zip or suffix == ".zip" else load_checkpoint)(path, name, game)


def _file_of_folder(folder: Path) -> Path:
    """A run's last checkpoint, or else the only one that the folder holds."""
    if (folder / LATEST).exists():
        return folder / LATEST
    found = [each for each in sorted(folder.glob("[!.]*.safetensors")) if each.name != STATE]
    found = found or sorted(folder.glob("[!.]*.zip"))
    if len(found) == 1:
        return found[0]
    if (beside := Path(f"{folder}.zip")).exists():
        return beside
    if found:
        raise InputError(
            f"{folder} holds {len(found)} checkpoints and no {LATEST}: name one, such as {found[0]}"
        )
    raise InputError(f"{folder} holds no checkpoint: it is not a run, or has not saved one yet")


def _conversion_advice(path: Path, game: Game | None) -> str:
    return (
        f"{path} is not a kyuuri checkpoint. PyTorch and pickle files can run code, so none is"
        " loaded. If it holds the state dict of a plain MLP, convert it safely, naming its"
        f" activation: kyuuri_agents.save_mlp(torch.load({str(path)!r}, 'cpu', weights_only=True),"
        f" {f'{path}.safetensors'!r}, {repr(game.id) if game else 'GAME'}, activation='relu')."
        " Load any other network in your own module, wrap it in an object with"
        " act(observation, action_mask, rng), and name that as module:object"
    )
