"""Which card a drill brings up next. Weak ones come more often."""

from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from kyuuri_env.app.profile.analysis import Row, drill_record, drill_tries
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.games.karuta.poems import POEMS, SHARED

_REMEMBERED_TRIES = 4
_UNTRIED, _MISSED, _SLOW = 2.0, 12.0, 3.0
# A card that was not taken has no time, and counts as slow. A dead poem counts only by a foul.
_IN_MATCHES = """SELECT poem, fouls = 0 AS correct, take_ms AS ms FROM poems
    WHERE place IS NOT NULL OR fouls ORDER BY rowid"""


def tomofuda(poem: int) -> list[int]:
    """The poems that share its opening, the closest first."""
    return sorted((each for each in POEMS if SHARED[poem, each]), key=lambda p: -SHARED[poem, p])


def _weakness(tries: Sequence[Row]) -> dict[int, float]:
    """From each card's last tries: the part that was missed, and the part slower than usual."""
    times = [each["ms"] for each in tries if each["ms"] is not None]
    usual, by_poem = median(times) if times else 0, dict[int, list[Row]]()
    for each in tries:
        by_poem.setdefault(each["poem"], []).append(each)
    return {
        poem: fmean(
            _SLOW * (each["ms"] is None or each["ms"] > usual) if each["correct"] else _MISSED
            for each in own[-_REMEMBERED_TRIES:]
        )
        for poem, own in by_poem.items()
    }


class Practice:
    def __init__(self, profile: Profile, drill: str, rng: np.random.Generator) -> None:
        self.drill, self._rng, self._tries = drill, rng, drill_tries(profile, drill)
        self._in_matches = _weakness(profile.rows(_IN_MATCHES))
        self._poems = [poem for poem in POEMS if drill == "flash" or SHARED[poem].any()]
        self._last = 0
        self.record = drill_record(drill, self._tries)

    def note(self, poem: int, correct: bool, ms: int | None) -> None:
        self._tries.append({"poem": poem, "correct": correct, "ms": ms})
        self.record = drill_record(self.drill, self._tries)

    def chances(self) -> dict[int, float]:
        drilled = _weakness(self._tries)
        weights = {
            poem: 1 + drilled.get(poem, _UNTRIED) + self._in_matches.get(poem, 0) / 2
            for poem in self._poems
            if poem != self._last
        }
        total = sum(weights.values())
        return {poem: weight / total for poem, weight in weights.items()}

    def next_poem(self) -> int:
        chances = self.chances()
        self._last = int(self._rng.choice(list(chances), p=list(chances.values())))
        return self._last
