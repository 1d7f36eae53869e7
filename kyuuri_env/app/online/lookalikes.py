"""Which new names are blank, and which look like a taken one, by Unicode's UTS #39.

An account is still found by `protocol.name_key`, so whatever these tables come to say, one that
exists keeps working.
"""

import functools
import unicodedata

import regex
from confusable_homoglyphs.confusables import confusables_data

from kyuuri_env.app.online.protocol import Refusal, name_key

_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Fillers, and the symbols that are drawn as nothing. A font may give them a width or none.
_BLANK = regex.compile(
    r"[[\p{Default_Ignorable_Code_Point}&&\p{Letter}]\N{BRAILLE PATTERN BLANK}"
    r"\N{MUSICAL SYMBOL NULL NOTEHEAD}\N{OBJECT REPLACEMENT CHARACTER}]",
    regex.VERSION1,
)
_VISIBLE = regex.compile(r"[^\p{Default_Ignorable_Code_Point}\p{Mark}\p{Separator}]")


def check_visible(name: str) -> None:
    if _BLANK.search(name) or not _VISIBLE.search(name):
        rule = f"a name must be visible, and hold no blank character but the space, not {name!a}"
        raise Refusal("malformed", rule, "name")


def looks_of(name: str) -> set[tuple[str, str]]:
    """Two names that share one of these look the same, or would but for their case.

    The two are kept apart, since I passes for l and l is a small L, yet Ian is not Lan.
    """
    return {("as written", _skeleton(name)), ("folded", _skeleton(name_key(name)))}


def _skeleton(text: str) -> str:
    visible = _IGNORABLE.sub("", unicodedata.normalize("NFD", text))
    drawn = "".join(_prototypes().get(each, each) for each in visible)
    return " ".join(unicodedata.normalize("NFD", drawn).split())


@functools.cache
def _prototypes() -> dict[str, str]:
    """The table links each character with its prototype, both ways, so a prototype has most."""
    links = {
        _IGNORABLE.sub("", text): [_IGNORABLE.sub("", each["c"]) for each in alike]
        for text, alike in confusables_data.items()
    }
    return {
        text: max([text, *alike], key=lambda each: (len(links[each]), len(each), each))
        for text, alike in links.items()
    }
