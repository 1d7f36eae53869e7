"""How well the person knows each of Karuta's poems, from their matches and drills together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from kyuuri_env.app.profile.store import Profile, Row
from kyuuri_env.games.karuta.geometry import SIDE
from kyuuri_env.games.karuta.poems import LEARNING_ORDER, kimariji
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.match.karuta.scoring import PENALTY_MS, is_reaction

_REMEMBERED_TRIES, _TIMES_SHOWN = 4, 10
# A card lost in the rival's territory says less about the poem than one lost at home.
_MISSED_MS, _LOST_AT_HOME_MS, _LOST_AWAY_MS = 2 * PENALTY_MS, PENALTY_MS, 4000
# In these, a time runs from the kimariji. In the others, from the sight of the card.
_BY_EAR = ("match", "branching", "layout")
# A dead poem counts only by a foul.
_IN_MATCHES = """SELECT played_at, 'match' AS drill, poem, place, fouls, fouls = 0 AS correct,
    coalesce(take_ms, ms) AS ms FROM poems LEFT JOIN lost_races USING (match, poem)
    JOIN matches ON match = id WHERE place IS NOT NULL OR fouls ORDER BY poems.rowid"""
_IN_DRILLS = "SELECT *, NULL AS place, 0 AS fouls FROM drills ORDER BY rowid"
_TO_THE_SECOND = len("2026-01-01T00:00:00")


def tries_by_poem(profile: Profile) -> dict[int, list[Row]]:
    """The oldest first."""
    tries, by_poem = profile.rows(_IN_MATCHES) + profile.rows(_IN_DRILLS), defaultdict(list)
    for each in sorted(tries, key=lambda row: row["played_at"][:_TO_THE_SECOND]):
        by_poem[each["poem"]].append(each)
    return by_poem


def _cost_ms(attempt: Row) -> int | None:
    """None for a lucky guess, which says nothing."""
    if not attempt["correct"]:
        return _MISSED_MS
    if attempt["ms"] is None:
        return _LOST_AWAY_MS if (attempt["place"] or 0) >= SIDE else _LOST_AT_HOME_MS
    return min(attempt["ms"], PENALTY_MS) if is_reaction(attempt["ms"]) else None


def weakness_ms(tries: Sequence[Row]) -> int | None:
    """The mean cost of a poem's last tries."""
    costs = [cost for cost in map(_cost_ms, tries) if cost is not None]
    return round(fmean(costs[-_REMEMBERED_TRIES:])) if costs else None


def poem_report(profile: Profile) -> list[Row]:
    """The weakest poem first, and those that have not been tried last."""
    tries, confusions = tries_by_poem(profile), defaultdict[int, Counter[int]](Counter)
    for row in profile.rows("SELECT * FROM confusions"):
        confusions[row["poem"]][row["taken_for"]] += 1
    rows = [_row(poem, tries[poem], confusions[poem]) for poem in LEARNING_ORDER]
    return sorted(rows, key=lambda row: (row["weakness_ms"] or 0, row["tries"]), reverse=True)


def _row(poem: int, tries: Sequence[Row], confusions: Counter[int]) -> Row:
    clean = (each["ms"] for each in tries if each["correct"] and each["drill"] in _BY_EAR)
    times = list(filter(is_reaction, clean))
    recent = times[-_TIMES_SHOWN:]
    half = len(recent) // 2
    return {
        "poem": poem,
        "kimariji": kimariji(poem, written=True),
        "romaji": romaji(kimariji(poem)),
        "tries": len(tries),
        "takes": len(times),
        "take_ms": round(fmean(times)) if times else None,
        "trend_ms": round(fmean(recent[-half:]) - fmean(recent[:half])) if half else None,
        "recent_ms": recent,
        "fouls": sum(each["fouls"] for each in tries),
        "misses": sum(not each["correct"] for each in tries if each["drill"] != "match"),
        "confused_with": [other for other, _ in confusions.most_common()],
        "weakness_ms": weakness_ms(tries),
    }
