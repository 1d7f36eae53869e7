"""The trained policies that come with our games, by the names that load them."""

from pathlib import Path

FOLDER = Path(__file__).parent


def _files_in(subfolder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / subfolder).glob("*.safetensors"))}


KYUURI = _files_in("kyuuri") | {"elephant": FOLDER / "kyuuri" / "champion.safetensors"}
BLACK_JANKEN = _files_in("black_janken")
KARUTA_V0 = _files_in("karuta-v0")
KARUTA = KARUTA_V0 | _files_in("karuta-v1")
