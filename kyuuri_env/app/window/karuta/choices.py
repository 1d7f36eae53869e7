"""What the menu's settings mean for a match or a drill."""

from collections.abc import Sequence

import numpy as np

from kyuuri_env.app.profile.poem_report import poem_report
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.voice.recordings import Recordings
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.app.window.ui.page import Labels
from kyuuri_env.core.types import OptionValues
from kyuuri_env.games.karuta.field import MOST_CARDS
from kyuuri_env.games.karuta.poems import DECKS, LEARNING_ORDER, POEM_COUNT
from kyuuri_env.match.karuta.reading import Reading, synthetic_reading
from kyuuri_env.render.karuta.lines import spelt
from kyuuri_env.render.words import Words

ALL, WEAKEST = "all", "weakest"
_WEAKEST_COUNT = 10


def deck_named(name: str, profile: Profile) -> list[int]:
    if name == WEAKEST:
        return [row["poem"] for row in poem_report(profile)[:_WEAKEST_COUNT]]
    return DECKS.get(name, LEARNING_ORDER)


def deck_key(name: str, deck: Sequence[int]) -> str:
    """Tells decks apart in personal bests. The weakest poems change, and so are listed."""
    return ",".join(map(str, sorted(deck))) if name == WEAKEST else name


def deck_labels(say: Words, in_letters: bool) -> Labels:
    groups: Labels = {
        sounds: say("deck.group", sounds=spelt(sounds, in_letters), count=len(deck))
        for sounds, deck in DECKS.items()
    }
    groups[next(iter(DECKS))] = say("deck.one_mora")
    return {ALL: say("deck.all"), **groups, WEAKEST: say("deck.weakest", count=_WEAKEST_COUNT)}


def size_labels(say: Words, deck: str) -> Labels:
    most = (_WEAKEST_COUNT if deck == WEAKEST else len(DECKS.get(deck, LEARNING_ORDER))) // 2
    return {
        count: say(
            f"cards_per_side.{'limited' if count > most else 'value'}", value=count, most=most
        )
        for count in range(1, MOST_CARDS + 1)
    }


def dealt_from(deck: Sequence[int], most_a_side: int) -> list[list[int]]:
    poems, count = np.random.default_rng().permutation(deck), min(most_a_side, len(deck) // 2)
    return [poems[:count].tolist(), poems[count : 2 * count].tolist()]


def karuta_options(settings: Settings, given: OptionValues | None = None) -> OptionValues:
    """From the menu's settings, under those that are `given`."""
    options = {name: settings[name] for name in ("cards_per_side", "memorize_seconds")} | {
        **(given or {})
    }
    cards = int(np.sum(np.resize(options["cards_per_side"], 2)))
    dead = {"none": 0, "half": cards // 2, "usual": None, "all": POEM_COUNT - cards}
    return {"dead_cards": dead[settings["dead_cards"]], **options}


def pace_option(settings: Settings, recordings: Recordings | None) -> OptionValues:
    """A recording cannot be slowed down."""
    return {} if recordings else {"mora_ms": settings["mora_ms"]}


def reading_of(settings: Settings, recordings: Recordings | None, cadence: str) -> Reading:
    if recordings:
        return recordings.reading(cadence)
    return synthetic_reading(settings["reader"], cadence)
