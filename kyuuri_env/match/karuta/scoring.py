"""Times that show skill. A guess, a foul or a card left lying costs more than any honest take."""

from collections.abc import Sequence

from kyuuri_env.games.karuta.referee import VERSE_MS
from kyuuri_env.match.karuta.types import LiveVerdict, PoemResult, delay_ms

# Nobody reacts to a sound quicker than this, so an earlier hand had already set off.
LEAST_REACTION_MS = 100
PENALTY_MS = VERSE_MS


def is_reaction(ms: int | None) -> bool:
    """Whether a time after the kimariji can have been an answer to it."""
    return ms is not None and ms >= LEAST_REACTION_MS


def has_guessed(verdict: LiveVerdict, seat: int) -> bool:
    """Whether the seat touched any card before it could know which."""
    own = (each["ms"] for each in verdict["touches"] if each["seat"] == seat)
    return not all(is_reaction(ms - verdict["decided_ms"]) for ms in own)


def fouls_of(verdict: LiveVerdict, seat: int) -> int:
    return sum(who == seat for who, _ in verdict["fouls"])


def first_try_ms(result: PoemResult, seat: int, touched_at: Sequence[int]) -> int | None:
    """The time of the seat's take, if its first touch made it, and was no guess."""
    tries = [ms for ms in touched_at if ms <= (result["ms"] or 0)]
    is_earned = len(tries) == 1 and is_reaction(tries[0] - result["decided_ms"])
    return delay_ms(result) if result["taker"] == seat and is_earned else None


def earned_ms(verdict: LiveVerdict, seat: int) -> int | None:
    own = [each["ms"] for each in verdict["touches"] if each["seat"] == seat]
    return first_try_ms(verdict, seat, own)


def clean_ms(verdict: LiveVerdict, seat: int) -> int | None:
    """As `earned_ms`, but only with a hand on the read card itself, and no foul."""
    hits = [each["hit"] for each in verdict["touches"] if each["seat"] == seat]
    is_clean = hits and verdict["place"] in hits[0] and not fouls_of(verdict, seat)
    return earned_ms(verdict, seat) if is_clean else None


def charged_ms(has_card: bool, take_ms: int | None, fouls: int) -> int:
    """What one poem adds to a time against the clock."""
    taking = take_ms if take_ms is not None and is_reaction(take_ms) else PENALTY_MS
    return has_card * taking + fouls * PENALTY_MS


def mistaken_place(verdict: LiveVerdict, seat: int) -> int | None:
    """The card that the seat went for instead of the read one, if it did."""
    first = next((each for each in verdict["touches"] if each["seat"] == seat), None)
    if first is None or verdict["place"] in (*first["hit"], *first["swept"]):
        return None
    return first["hit"][0]
