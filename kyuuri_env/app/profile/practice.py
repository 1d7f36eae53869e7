"""Which card a drill brings up next. Weak ones come more often."""

from collections.abc import Sequence

import numpy as np

from kyuuri_env.app.profile.analysis import drill_record, drill_tries
from kyuuri_env.app.profile.poem_report import tries_by_poem, weakness_ms
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.games.karuta.poems import POEMS, SHARED

_UNTRIED_MS, _LEAST_WEIGHT_MS = 2000, 1000


def tomofuda(poem: int) -> list[int]:
    """The poems that share its opening, the closest first."""
    return sorted((each for each in POEMS if SHARED[poem, each]), key=lambda p: -SHARED[poem, p])


class Practice:
    def __init__(
        self, profile: Profile, drill: str, rng: np.random.Generator, deck: Sequence[int] = ()
    ) -> None:
        """Branching Cards needs tomofuda, and takes all poems if the deck has too few with any."""
        self.drill, self._rng, self._tries = drill, rng, drill_tries(profile, drill)
        self._by_poem = tries_by_poem(profile)
        usable = [poem for poem in POEMS if drill == "flash" or SHARED[poem].any()]
        chosen = [poem for poem in usable if poem in deck]
        self._poems = chosen if len(chosen) > 1 else usable
        self._last = 0
        self.record = drill_record(drill, self._tries)

    def note(self, poem: int, correct: bool, ms: int | None) -> None:
        self._tries.append({"poem": poem, "correct": correct, "ms": ms, "place": None})
        self._by_poem[poem].append(self._tries[-1])
        self.record = drill_record(self.drill, self._tries)

    def chances(self) -> dict[int, float]:
        weights = {
            poem: _LEAST_WEIGHT_MS + (weakness_ms(self._by_poem[poem]) or _UNTRIED_MS)
            for poem in self._poems
            if poem != self._last
        }
        total = sum(weights.values())
        return {poem: weight / total for poem, weight in weights.items()}

    def next_poem(self) -> int:
        chances = self.chances()
        self._last = int(self._rng.choice(list(chances), p=list(chances.values())))
        return self._last
