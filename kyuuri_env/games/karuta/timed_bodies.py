"""The bodies of `POLICY@700ms`: one for every speed from an expert's to a first-day beginner's."""

from dataclasses import astuple, fields

import numpy as np

from kyuuri_env.core.errors import whole
from kyuuri_env.games.karuta.traits import PRESETS, Traits

FASTEST_MS, SLOWEST_MS = 200, 5000

# Beyond the novice, a body recalls few cards and must search for the rest. It also needs more of
# the poem to be sure, and is slow to commit its hand.
LADDER = (
    PRESETS["expert"],
    PRESETS["club"],
    PRESETS["novice"],
    Traits(900, 0.3, 6.0, 260, 450, 0.9, 0.07, 800, 500),
    Traits(1500, 0.18, 10.0, 220, 1800, 0.4, 0.08, 2000, 900),
    Traits(1500, 0.14, 14.0, 300, 2000, 0.15, 0.07, 2000, 900),
)
# The champion's time at each of these heights on the ladder, from `benchmarks/karuta.py ladder`.
_TAKE_MS_AT = {
    0.5: 138,
    0.75: 187,
    1: 288,
    1.3: 474,
    1.6: 823,
    2: 1364,
    2.5: 1926,
    3: 2750,
    3.5: 3658,
    4: 4408,
    4.5: 4730,
    5: 4864,
}


def body_at(height: float) -> dict[str, float]:
    """Between two rungs of the ladder, each trait changes by equal ratios."""
    logs = np.log([astuple(each) for each in LADDER])
    return {
        trait.name: round(float(np.exp(np.interp(height, range(len(LADDER)), column))), 4)
        for trait, column in zip(fields(Traits), logs.T, strict=True)
    }


def body_taking(ms: int) -> dict[str, float]:
    """The body in which the champion takes cards about that long after the kimariji."""
    ms = whole("a body's milliseconds", ms, FASTEST_MS, SLOWEST_MS)
    times = np.log(list(_TAKE_MS_AT.values()))
    return body_at(float(np.interp(np.log(ms), times, list(_TAKE_MS_AT))))
