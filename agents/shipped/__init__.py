"""The trained policies that come with our games, by the names that load them."""

from pathlib import Path

FOLDER = Path(__file__).parent


def _files_in(subfolder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / subfolder).glob("*.safetensors"))}


def _with_champion_as(files: dict[str, Path], *names: str) -> dict[str, Path]:
    """A frozen name shares the champion's file until that gets new weights."""
    return files | dict.fromkeys(names, files["champion"])


KYUURI = _with_champion_as(_files_in("kyuuri"), "champion-0.2", "elephant")
BLACK_JANKEN = _with_champion_as(_files_in("black_janken"), "elephant")
KARUTA_V0 = _with_champion_as(_files_in("karuta-v0"), "champion-0.2")
KARUTA = _with_champion_as(KARUTA_V0 | _files_in("karuta-v1"), "champion-0.2")
