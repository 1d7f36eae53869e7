"""What a seat sees of Black Janken, as numbers. Seats count on from the observer, who is 0."""

import numpy as np

from kyuuri_env.core.contract.layout import Layout, write_scaled
from kyuuri_env.core.contract.parts import Symmetry
from kyuuri_env.core.contract.state import NOBODY, seat_after, steps_to
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Floats, State
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    KINDS,
    NO_CARD,
    PHASES,
    SEATS,
    SIGNS,
    WHITE,
    YELLOW,
    hand_size,
    rival_of,
    unknown,
    unseen,
)

PER_COPY = np.float32(1 / 3)
_LONG_GAME = 200

OBSERVATION = Layout()
HAND = OBSERVATION.add("hand", KINDS, "Own cards of each kind, in the order of the actions, / 3")
UNSEEN_YELLOW = OBSERVATION.add("unseen_yellow", SIGNS, "Yellow cards that it cannot place, / 3")
UNSEEN_BLACK = OBSERVATION.add("unseen_black", SIGNS, "Black cards that it cannot place")
PHASE = OBSERVATION.add("phase", len(PHASES), "name, show or black, one-hot")
TIE_WINS = OBSERVATION.add("tie_wins", 1, "1 if the turn player wins a tie")
MY_TIE = OBSERVATION.add("my_tie", 1, "1 if that is the observer")
SEALED = OBSERVATION.add("sealed", KINDS, "The observer's own sealed card, one-hot")
BLACK_CARD = OBSERVATION.add("black_card", SIGNS, "The black card being decided on, one-hot")
TURNS_LEFT = OBSERVATION.add("turns_left", 1, "n / (n + 200) for n turns before truncation")
FEWEST = OBSERVATION.add("fewest", 1, "1 / the size of the smallest other hand")
RIVAL_SIZE = OBSERVATION.add("rival_size", 1, "1 / the hand size of the observer's duel opponent")
RIVAL_CARDS = OBSERVATION.add("rival_cards", KINDS, "The part of that hand expected of each kind")
TURN = OBSERVATION.add("turn", SEATS, "The turn player, one-hot")
TARGET = OBSERVATION.add("target", SEATS, "The player named, one-hot")
TO_ACT = OBSERVATION.add("to_act", SEATS, "Who is to act, one-hot")
SIZES = OBSERVATION.add("sizes", SEATS, "By seat: 1 / its number of cards; 0 with none")
SIGN_CHANCES = OBSERVATION.add(
    "sign_chances",
    SEATS * SIGNS,
    "By seat: the chance of each sign for a card drawn from its hand. For the observer, as it"
    " looks to someone who knows only what is public",
)
PUBLIC = OBSERVATION.add(
    "public", SEATS * KINDS, "By seat: its white cards and its known ones, by kind, / 3"
)
UNKNOWN = OBSERVATION.add("unknown", SEATS * 2, "By seat: its other yellow / 9, and black / 3")
LAID = OBSERVATION.add("laid", SEATS * KINDS, "By seat: the cards it laid down, by kind, / 3")

SECRETS = Layout()
OTHER_HANDS = SECRETS.add("other_hands", (SEATS - 1) * KINDS, "By other seat: its cards, / 3")
OTHER_SEALED = SECRETS.add("sealed", KINDS, "Another seat's sealed card, one-hot")

# Each sign beats the next, so the game is the same when all move on by one.
SYMMETRY = Symmetry(
    SIGNS,
    features=(
        *("hand", "unseen_yellow", "unseen_black", "sealed", "black_card", "rival_cards"),
        *("sign_chances", "public", "laid", "other_hands"),
        *("forecasts", "edges", "rival_forecast", "rival_edges"),
    ),
    actions=KINDS,
)

Chances = tuple[float, float, float]


@jitable
def observe(state: State, seat: int, out: Floats) -> None:
    write_scaled(out, HAND, state.hands[seat], KINDS, PER_COPY)
    yellows, blacks = _unseen(state, seat, YELLOW), _unseen(state, seat, BLACK)
    for sign in range(SIGNS):
        out[UNSEEN_YELLOW + sign] = yellows[sign] * PER_COPY
        out[UNSEEN_BLACK + sign] = blacks[sign]
    _write_turn(state, seat, out)

    # To an onlooker, the observer's unknown cards are unseen too.
    onlooker = _with_own(state, seat, YELLOW, yellows), _with_own(state, seat, BLACK, blacks)
    _write_seat(state, seat, 0, _chances(onlooker[0]), _chances(onlooker[1]), False, out)
    yellow_chances, black_chances, rival = (
        _chances(yellows),
        _chances(blacks),
        rival_of(state, seat),
    )
    for steps in range(1, state.players):
        other = seat_after(state, seat, steps)
        _write_seat(state, other, steps, yellow_chances, black_chances, other == rival, out)
        out[FEWEST] = max(out[FEWEST], out[SIZES + steps])


@jitable
def _write_turn(state: State, seat: int, out: Floats) -> None:
    out[PHASE + state.phase] = 1
    out[TIE_WINS] = state.tie_wins
    out[MY_TIE] = state.tie_wins & (seat == state.turn)
    turns_left = state.max_turns - state.turns
    out[TURNS_LEFT] = turns_left / (turns_left + _LONG_GAME)
    out[TURN + steps_to(state, seat, state.turn)] = 1
    if state.target != NOBODY:
        out[TARGET + steps_to(state, seat, state.target)] = 1
    if state.to_act != NOBODY:
        out[TO_ACT + steps_to(state, seat, state.to_act)] = 1
    if seat == state.turn and state.sealed != NO_CARD:
        out[SEALED + state.sealed] = 1
    if state.black_card != NO_CARD:
        out[BLACK_CARD + state.black_card - BLACK * SIGNS] = 1


@jitable
def _write_seat(
    state: State, seat: int, steps: int, yellows: Chances, blacks: Chances, rival: bool, out: Floats
) -> None:
    """One hand as it looks from outside, where an unknown card has those chances of each sign."""
    size = hand_size(state, seat)
    per_card = (size > 0) / max(size, 1)
    unknown_yellow, unknown_black = unknown(state, seat, YELLOW), unknown(state, seat, BLACK)
    out[SIZES + steps] = per_card
    out[UNKNOWN + 2 * steps] = unknown_yellow * (PER_COPY / SIGNS)
    out[UNKNOWN + 2 * steps + 1] = unknown_black * PER_COPY
    public, whites = PUBLIC + steps * KINDS, WHITE * SIGNS
    write_scaled(out, public, state.known[seat], KINDS, PER_COPY)
    write_scaled(out, public + whites, state.hands[seat, whites:], SIGNS, PER_COPY)
    write_scaled(out, LAID + steps * KINDS, state.laid[seat], KINDS, PER_COPY)
    for sign in range(SIGNS):
        yellow = state.known[seat, YELLOW * SIGNS + sign] + unknown_yellow * yellows[sign]
        white = state.hands[seat, WHITE * SIGNS + sign]
        black = state.known[seat, BLACK * SIGNS + sign] + unknown_black * blacks[sign]
        out[SIGN_CHANCES + steps * SIGNS + sign] = (yellow + white + black) * per_card
        if rival:
            out[RIVAL_SIZE] = per_card
            out[RIVAL_CARDS + YELLOW * SIGNS + sign] = yellow * per_card
            out[RIVAL_CARDS + WHITE * SIGNS + sign] = white * per_card
            out[RIVAL_CARDS + BLACK * SIGNS + sign] = black * per_card


@jitable
def _unseen(state: State, seat: int, colour: int) -> tuple[int, int, int]:
    rock = colour * SIGNS
    return unseen(state, seat, rock), unseen(state, seat, rock + 1), unseen(state, seat, rock + 2)


@jitable
def _with_own(
    state: State, seat: int, colour: int, counts: tuple[int, int, int]
) -> tuple[int, int, int]:
    hand, known, rock = state.hands[seat], state.known[seat], colour * SIGNS
    return (
        counts[0] + hand[rock] - known[rock],
        counts[1] + hand[rock + 1] - known[rock + 1],
        counts[2] + hand[rock + 2] - known[rock + 2],
    )


@jitable
def _chances(counts: tuple[int, int, int]) -> Chances:
    each = 1 / max(counts[0] + counts[1] + counts[2], 1)
    return counts[0] * each, counts[1] * each, counts[2] * each


@jitable
def secrets(state: State, seat: int, out: Floats) -> None:
    for steps in range(1, state.players):
        other = seat_after(state, seat, steps)
        write_scaled(out, OTHER_HANDS + (steps - 1) * KINDS, state.hands[other], KINDS, PER_COPY)
    if seat != state.turn and state.sealed != NO_CARD:
        out[OTHER_SEALED + state.sealed] = 1
