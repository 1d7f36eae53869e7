"""What a seat learns of the others in a series: a forecast of each one's sign, and their ways."""

import copy

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.parts import Notice, Summary
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats
from kyuuri_env.games.black_janken.forecast import (
    CUES,
    INDIFFERENT,
    LAST_SHOWN,
    MODEL,
    ODDS,
    SECOND_GUESS,
    WEIGHTS,
    Choice,
    chance_of,
    choice_of,
    learn,
    likings,
    tie_for,
)
from kyuuri_env.games.black_janken.observation import BLACK_CARD, HAND, RIVAL_SIZE, SIZES
from kyuuri_env.games.black_janken.odds import duel_result, opponent_of, rival_steps
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    DUEL,
    LAID,
    NAME,
    PUSHED,
    SEATS,
    SIGN_NAMES,
    SIGNS,
)
from kyuuri_env.games.black_janken.soundness import of_naming, of_pushing, of_showing

# Each is counted beside what a player who chooses by chance would do.
HABITS = (*SIGN_NAMES, "odds", "repeats", "hunts", "names_me", "pushes")
_PLAYS_ODDS, _REPEATS, _HUNTS, _NAMES_ME, _PUSHES = range(SIGNS, len(HABITS))
_TIMES, _OCCASIONS, _EXPECTED, _VARIANCE = range(4)
_COUNTS = 4

TALLY = copy.deepcopy(MODEL)
_DUELS = TALLY.add("duels", 1, "How many it has fought")
_SKILL = TALLY.add("skill", 2, "The forecast's gain in log-likelihood: long, and of late")
_HABITS = TALLY.add("habits", len(HABITS) * _COUNTS, "By habit: four counts")
_SOUNDNESS = TALLY.add("soundness", 1, "The log-odds that it is a sound player, and no casual one")
_MOST_SURE = 6.0  # So that a few games undo what a bait has built up.
_SKILL_SPANS = (60.0, 8.0)  # in duels
# A rate begins as if this many occasions had shown nothing.
_DOUBT = 8.0

WAYS = (
    "how much has been seen",
    "the forecast's skill",
    "its skill of late",
    "the weight of the odds",
    "that of second-guessing",
    "the size of the other weights",
    "naming the leader",
    "naming the observer",
    "pushing",
    "how sound its play looks",
)
_WAYS, _OTHERS = len(WAYS), SEATS - 1
LAYOUT = Layout()
_FORECASTS = LAYOUT.add(
    "forecasts",
    _OTHERS * SIGNS,
    "By other seat: how much likelier than by chance it is to show each sign to the observer",
)
_EDGES = LAYOUT.add(
    "edges", _OTHERS * SIGNS, "By other seat: each sign's edge over that forecast, times its skill"
)
_GAINS = LAYOUT.add("gains", _OTHERS, "By other seat: what the forecast adds to the best sign held")
_THEIR_WAYS = LAYOUT.add("ways", _OTHERS * _WAYS, f"By other seat: {', '.join(WAYS)}")
_RIVAL_FORECAST = LAYOUT.add("rival_forecast", SIGNS, "The forecast for the duel opponent, again")
_RIVAL_EDGES = LAYOUT.add("rival_edges", SIGNS, "The edges over it, again")
_RIVAL_WAYS = LAYOUT.add("rival_ways", _WAYS, "Its ways, again")
# Far more depends on these than on any other input, and a network heeds a large one sooner.
_TABLE_GAIN = 5
_TABLE_WAYS = LAYOUT.add("table_ways", _WAYS, f"The mean of the others' ways, times {_TABLE_GAIN}")


@jitable
def note(tallies: Floats, seat: int, seen: Floats, event: NDArray[np.integer]) -> None:
    """A card counts only once the duel's event shows it, so never while it is sealed."""
    kind, actor, players = event[0], wide(event[1]), len(tallies)
    if kind == DUEL:
        for own, other in ((1, 3), (3, 1)):
            player, rival, winner = wide(event[own]), wide(event[other]), wide(event[5])
            if player != seat:
                tally, steps = tallies[player], (player - seat) % players
                opposite = (rival - seat) % players
                choice = choice_of(tally, seen, steps, opposite)
                _weigh(tally, of_showing(seen, steps, opposite, wide(event[own + 1])))
                shown, met = wide(event[own + 1]) % SIGNS, wide(event[other + 1]) % SIGNS
                _count_sign(tally, choice, shown)
                result = 0 if winner == NOBODY else 1 if winner == player else -1
                learn(tally, choice, shown, met, result)
    elif kind == NAME and actor != seat:
        steps, named = (actor - seat) % players, (event[2] - seat) % players
        _count_name(tallies[actor], seen, players, steps, named)
        _weigh(tallies[actor], of_naming(seen, players, steps, named))
    elif (kind == PUSHED or (kind == LAID and event[2] // SIGNS == BLACK)) and actor != seat:
        _count(tallies[actor], _PUSHES, kind == PUSHED, 0.5)
        if seen[BLACK_CARD] or seen[BLACK_CARD + 1] or seen[BLACK_CARD + 2]:  # It had the choice.
            loser = opponent_of(seen, (actor - seat) % players)
            _weigh(tallies[actor], of_pushing(seen, loser, kind == PUSHED))


@jitable
def _weigh(tally: Floats, evidence: float) -> None:
    tally[_SOUNDNESS] = min(max(tally[_SOUNDNESS] + evidence, -_MOST_SURE), _MOST_SURE)


@jitable
def _count(tally: Floats, habit: int, is_shown: bool, chance: float) -> None:
    at = _HABITS + habit * _COUNTS
    tally[at + _TIMES] += is_shown
    tally[at + _OCCASIONS] += 1
    tally[at + _EXPECTED] += chance
    tally[at + _VARIANCE] += chance * (1 - chance)


@jitable
def _count_sign(tally: Floats, choice: Choice, shown: int) -> None:
    cues, forecast = choice.cues, chance_of(choice, likings(tally, choice), shown)
    gain = np.log((forecast + 0.02) / (chance_of(choice, INDIFFERENT, shown) + 0.02))
    tally[_DUELS] += 1
    for index, span in enumerate(_SKILL_SPANS):
        tally[_SKILL + index] += (gain - tally[_SKILL + index]) / min(span, tally[_DUELS] + _DOUBT)
    for sign in range(SIGNS):
        chance = chance_of(choice, INDIFFERENT, sign)
        _count(tally, sign, sign == shown, chance)
        others = max(cues[(sign + 1) % SIGNS][ODDS], cues[(sign + 2) % SIGNS][ODDS])
        if cues[sign][ODDS] > others + 0.01:
            _count(tally, _PLAYS_ODDS, sign == shown, chance)
        if tally[LAST_SHOWN + sign]:
            _count(tally, _REPEATS, sign == shown, chance)


@jitable
def _count_name(tally: Floats, seen: Floats, players: int, namer: int, named: int) -> None:
    smallest, leaders = 0.0, 0
    for steps in range(players):
        smallest = max(smallest, seen[SIZES + steps] * (steps != namer))
    for steps in range(players):
        leaders += steps != namer and seen[SIZES + steps] == smallest
    if leaders < players - 1:
        _count(tally, _HUNTS, seen[SIZES + named] == smallest, leaders / (players - 1))
    _count(tally, _NAMES_ME, named == 0, 1 / (players - 1))


@jitable
def write(tallies: Floats, seat: int, seen: Floats, out: Floats) -> None:
    gain = _TABLE_GAIN / (len(tallies) - 1)
    for steps in range(1, len(tallies)):
        tally, place = tallies[(seat + steps) % len(tallies)], steps - 1
        _write_forecast(tally, seen, steps, out)
        _write_ways(tally, out[_THEIR_WAYS + place * _WAYS :])
        for way in range(_WAYS):
            out[_TABLE_WAYS + way] += gain * out[_THEIR_WAYS + place * _WAYS + way]
    if seen[RIVAL_SIZE]:
        place = rival_steps(seen) - 1
        for sign in range(SIGNS):
            out[_RIVAL_FORECAST + sign] = out[_FORECASTS + place * SIGNS + sign]
            out[_RIVAL_EDGES + sign] = out[_EDGES + place * SIGNS + sign]
        for way in range(_WAYS):
            out[_RIVAL_WAYS + way] = out[_THEIR_WAYS + place * _WAYS + way]


@jitable
def _write_forecast(tally: Floats, seen: Floats, steps: int, out: Floats) -> None:
    choice, tie, at = choice_of(tally, seen, steps, 0), -tie_for(seen, steps), (steps - 1) * SIGNS
    liked, trust = likings(tally, choice), np.tanh(4 * max(tally[_SKILL], 0.0))
    forecast = chance_of(choice, liked, 0), chance_of(choice, liked, 1), chance_of(choice, liked, 2)
    for sign in range(SIGNS):
        out[_FORECASTS + at + sign] = forecast[sign] - chance_of(choice, INDIFFERENT, sign)
    best = best_by_chance = -1.0
    for sign in range(SIGNS):
        edge = gain = 0.0
        for other in range(SIGNS):
            edge += duel_result(sign, other, tie) * forecast[other]
            gain += duel_result(sign, other, tie) * out[_FORECASTS + at + other]
        out[_EDGES + at + sign] = trust * edge
        if seen[HAND + sign] or seen[HAND + SIGNS + sign] or seen[HAND + 2 * SIGNS + sign]:
            best, best_by_chance = max(best, edge), max(best_by_chance, edge - gain)
    out[_GAINS + steps - 1] = np.tanh(best - best_by_chance)


@jitable
def _write_ways(tally: Floats, out: Floats) -> None:
    squares = 0.0
    for cue in range(SECOND_GUESS + 1, CUES):
        squares += tally[WEIGHTS + cue] ** 2
    out[0] = tally[_DUELS] / (tally[_DUELS] + 20)
    out[1], out[2] = np.tanh(3 * tally[_SKILL]), np.tanh(2 * tally[_SKILL + 1])
    out[3], out[4] = np.tanh(tally[WEIGHTS + ODDS] / 8), np.tanh(tally[WEIGHTS + SECOND_GUESS] / 5)
    out[5] = squares / (squares + 6)
    for index, habit in enumerate((_HUNTS, _NAMES_ME, _PUSHES)):
        at = _HABITS + habit * _COUNTS
        excess = tally[at + _TIMES] - tally[at + _EXPECTED]
        out[6 + index] = excess / (tally[at + _OCCASIONS] + _DOUBT)
    out[9] = np.tanh(tally[_SOUNDNESS] / 3)


# Those that a person is told of, and what to call one that is shown less often than by chance.
_TOLD = (*SIGN_NAMES, "odds", "repeats", "hunts")
_OPPOSITES = {"repeats": "switches", "hunts": "spares"}
# In standard deviations. It is high, since several habits are tried after every game.
_CLEAR = 3.3


def notice(tally: Floats) -> Notice | None:
    """The plainest habit that is clear. Whoever loves a sign also repeats it."""
    counts = tally[TALLY["habits"]].reshape(-1, _COUNTS)
    for habit in _TOLD:
        times, occasions, expected, variance = counts[HABITS.index(habit)].tolist()
        surprise = (times - expected) / (variance + 0.5) ** 0.5
        if surprise >= _CLEAR:
            # A player who soon runs out of rocks may love them, but the count would not show it.
            is_plain = SIGNS * times > occasions
            return Notice(habit, round(times), round(occasions)) if is_plain else None
        if surprise <= -_CLEAR and habit in _OPPOSITES:
            return Notice(_OPPOSITES[habit], round(occasions - times), round(occasions))
    return None


SUMMARY = Summary(TALLY, LAYOUT, note, write, notice)
