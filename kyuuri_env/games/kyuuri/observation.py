"""What a seat sees of Kyuuri, as numbers. Seats count on from the observer, who is 0."""

import numpy as np

from kyuuri_env.core.contract.layout import Layout, add_scaled, write_scaled
from kyuuri_env.core.contract.state import NOBODY, seat_after, steps_to
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, State
from kyuuri_env.games.kyuuri.rules import ACE, LIMIT, RANKS, SEATS, SUITS, TRICKS, TWO

PER_RANK = np.float32(1 / ACE)
PER_SUIT = np.float32(1 / SUITS)
PER_POINT = np.float32(1 / (LIMIT - 1 + ACE))
PER_SEAT = np.float32(1 / SEATS)
_ONE = np.float32(1)
# [rank]: 1 for each action that plays that rank or a higher one.
_AT_LEAST = (np.arange(TWO, ACE + 1) >= np.arange(ACE + 1)[:, None]).astype(np.int8)
# [ranks]: 1 for each rank that such a pack has.
_IN_PACK = (np.arange(RANKS) < np.arange(RANKS + 1)[:, None]).astype(np.int8)
_ONE_IN_EACH_BYTE = wide(0x0101_0101_0101)

OBSERVATION = Layout()
HAND = OBSERVATION.add("hand", RANKS, "Own cards of each rank, 2 to A, / 4")
SORTED_HAND = OBSERVATION.add("sorted_hand", TRICKS, "Own ranks from the lowest up, / 14")
UNSEEN = OBSERVATION.add("unseen", RANKS, "Cards of each rank neither held nor played, / 4")
TAKING = OBSERVATION.add("taking", RANKS, "1 for each rank that would now top the trick")
TO_MATCH = OBSERVATION.add("to_match", 1, "The rank to match, / 14; 0 before the lead")
TRICK = OBSERVATION.add(
    "trick", TRICKS, "The current trick, one-hot. The one that scores is always sixth"
)
FOLLOW_PREVIOUS = OBSERVATION.add("follow_previous", 1, '1 with `follow="previous"`')
PLAYERS_IN = OBSERVATION.add("players_in", 1, "Players still in, / 7")
YET_TO_PLAY = OBSERVATION.add("yet_to_play", 1, "Others who have yet to play to this trick, / 7")
BEST_RIVAL = OBSERVATION.add("best_rival", 1, "The lowest score of the others, / 43")
WORST_RIVAL = OBSERVATION.add("worst_rival", 1, "The highest score of the others still in, / 43")
PLAYING = OBSERVATION.add("playing", SEATS, "By seat: 1 if still in")
SCORES = OBSERVATION.add("scores", SEATS, "By seat: the score, / 43")
FLOORS = OBSERVATION.add("floors", SEATS, "By seat: the rank proved to be its lowest, / 14")
OPENER = OBSERVATION.add("opener", SEATS, "Who led the first trick, one-hot")
TO_ACT = OBSERVATION.add("to_act", SEATS, "Who is to play, one-hot")
TAKER = OBSERVATION.add("taker", SEATS, "Who holds the trick so far, one-hot")
PLAYED = OBSERVATION.add(
    "played", SEATS * TRICKS, "By seat, then by trick: the rank played in this deal, / 14"
)

SECRETS = Layout()
OTHER_HANDS = SECRETS.add(
    "other_hands", (SEATS - 1) * TRICKS, "By other seat: its ranks from the lowest up, / 14"
)


@jitable
def observe(state: State, seat: int, out: Floats) -> None:
    write_scaled(out, HAND, state.hands[seat], RANKS, PER_SUIT)
    write_scaled(out, UNSEEN, _IN_PACK[state.ranks], RANKS, np.float32(state.suits) * PER_SUIT)
    add_scaled(out, UNSEEN, state.hands[seat], RANKS, -PER_SUIT)
    add_scaled(out, UNSEEN, state.seen, RANKS, -PER_SUIT)
    write_scaled(out, TAKING, _AT_LEAST[state.highest], RANKS, _ONE)
    _write_sorted(state, seat, out, SORTED_HAND)
    out[TO_MATCH] = state.to_match * PER_RANK
    out[FOLLOW_PREVIOUS] = state.follow_previous
    trick = min(state.trick, TRICKS - 1)
    out[TRICK + trick] = 1

    players_in = yet_to_play = worst_rival = 0
    best_rival = LIMIT
    for steps in range(state.players):
        other = seat_after(state, seat, steps)
        playing, score = state.playing[other], state.scores[other]
        out[PLAYING + steps] = playing
        out[SCORES + steps] = score * PER_POINT
        out[FLOORS + steps] = state.floors[other] * PER_RANK
        write_scaled(out, PLAYED + steps * TRICKS, state.played[other], TRICKS, PER_RANK)
        players_in += playing
        if steps > 0:
            yet_to_play += playing & (state.played[other, trick] == 0)
            best_rival = min(best_rival, score)
            worst_rival = max(worst_rival, score * playing)
    out[PLAYERS_IN] = players_in * PER_SEAT
    out[YET_TO_PLAY] = yet_to_play * PER_SEAT
    out[BEST_RIVAL] = best_rival * PER_POINT
    out[WORST_RIVAL] = worst_rival * PER_POINT

    out[OPENER + steps_to(state, seat, state.opener)] = 1
    if state.to_act != NOBODY:
        out[TO_ACT + steps_to(state, seat, state.to_act)] = 1
    out[TAKER + steps_to(state, seat, max(state.taker, 0))] = state.taker != NOBODY


@jitable
def secrets(state: State, seat: int, out: Floats) -> None:
    for steps in range(1, state.players):
        _write_sorted(
            state, seat_after(state, seat, steps), out, OTHER_HANDS + (steps - 1) * TRICKS
        )


@jitable
def _write_sorted(state: State, seat: int, out: Floats, offset: int) -> None:
    # The card in place i is as high as the number of ranks whose running count is at most i. Each
    # byte of `tallies` counts that for one place: a loop over the cards would mispredict its end.
    count = tallies = 0
    for card in range(RANKS):
        count += wide(state.hands[seat, card])
        tallies += _ONE_IN_EACH_BYTE << 8 * count
    for place in range(TRICKS):
        rank = (tallies >> 8 * place & 0xFF) + TWO
        out[offset + place] = np.float32(rank * (place < count)) * PER_RANK
