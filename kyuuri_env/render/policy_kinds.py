"""Each of Kyuuri's animals is two policies: `owl` is a network, and `scripted:owl` a heuristic."""

from collections.abc import Iterable

from kyuuri_env.render.words import Words

SCRIPTED = "scripted:"
_ANIMALS = ("frog", "catfish", "dog", "tiger", "owl", "elephant")


def kind_of(name: str) -> str | None:
    """None for a name that no other policy shares."""
    if name.removeprefix(SCRIPTED) not in _ANIMALS:
        return None
    return "heuristic" if name.startswith(SCRIPTED) else "network"


def kinds_note(names: Iterable[str], say: Words) -> str:
    """A line for a terminal, where names are printed as they are typed. Empty if none needs it."""
    kinds = {name: kind for name in names if (kind := kind_of(name))}
    return " ".join(say(f"kind.is_{kinds[name]}", name=name) for name in sorted(kinds))
