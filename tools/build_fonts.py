"""Cuts the two fonts in kyuuri_env/render/kit/fonts out of Noto CJK.

    python tools/build_fonts.py FOLDER

FOLDER holds the collections of Debian's fonts-noto-cjk and fonts-noto-cjk-extra.
"""

import contextlib
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

PACKAGE = Path(__file__).parents[1] / "kyuuri_env"
_JAPANESE_FACE = 0


def jis(last_row):
    """The characters of JIS X 0208 up to a row: 47 ends the common kanji, and 84 all of them."""
    for row in range(1, last_row + 1):
        for cell in range(1, 95):
            with contextlib.suppress(UnicodeDecodeError):
                yield bytes([0xA0 + row, 0xA0 + cell]).decode("euc_jp")


def cut(source, name, characters):
    font = TTFont(source, fontNumber=_JAPANESE_FACE)
    options = subset.Options(layout_features=[], hinting=False, notdef_outline=True, name_IDs=["*"])
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(characters))
    subsetter.subset(font)
    font.save(PACKAGE / "render" / "kit" / "fonts" / name)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    poems = (PACKAGE / "games/karuta/poems.tsv").read_text(encoding="utf-8")
    spans = (
        range(0x20, 0x250),
        range(0x1EA0, 0x1EFA),
        range(0x2010, 0x2027),
        range(0xFF01, 0xFFA0),
    )
    common = [*(chr(code) for span in spans for code in span), *poems, *"鯰梟✓▶◀"]
    cut(folder / "NotoSansCJK-Medium.ttc", "sans.otf", [*common, *jis(84)])
    cut(folder / "NotoSerifCJK-Bold.ttc", "serif.otf", [*common, *jis(47)])
