"""Black Janken: rock-paper-scissors with cards. The first player with none left wins.

Yellow and black cards show only their colour to the others; white ones show their sign too. The
turn player names another, and both show a card at once. The winner lays that card down, or may push
it into the loser's hand if it is black; other cards go back. After a tie, the next turn player also
wins a tie. A game that reaches `max_turns` is truncated.

A card is the number `3 * colour + sign`, which is also the action that shows it.
"""

from dataclasses import dataclass
from typing import ClassVar

from kyuuri_env.core.contract.chance import below, draw, shuffle, uniform
from kyuuri_env.core.contract.events import EventKinds, log
from kyuuri_env.core.contract.options import Options, option
from kyuuri_env.core.contract.state import (
    NOBODY,
    finish,
    pay_progress,
    record_dtype,
    seat_after,
    truncate,
)
from kyuuri_env.core.engine.masks import weighted_index
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Mask, State

SEATS = 5
COLOURS = ("yellow", "white", "black")
YELLOW, WHITE, BLACK = range(3)
SIGN_NAMES = ("rock", "scissors", "paper")  # Each beats the next.
SIGNS = 3
COPIES = (3, 3, 1)  # of each sign in the full pack, by colour
CARDS = [f"{colour} {sign}" for colour in COLOURS for sign in SIGN_NAMES]
KINDS = len(CARDS)
NO_CARD = -1
MOST_TURNS = 1_000_000

NAME_FIRST = KINDS  # The action that names the next player.
PUSH, LAY = KINDS + SEATS - 1, KINDS + SEATS
ACTIONS = [
    *(f"show {card}" for card in CARDS),
    *(f"name the player {steps} on" for steps in range(1, SEATS)),
    "push the black card",
    "lay the black card down",
]

PHASES = ("name", "show", "black")
NAMING, SHOWING, DECIDING_BLACK = range(3)

_PLAIN_CARDS = SIGNS * (COPIES[YELLOW] + COPIES[WHITE])
REWARD_PER_CARD = 0.2
_TURN_STREAM, _BLACK_STREAM, _DEAL_STREAM, _RESAMPLE_STREAM, _SEALED_STREAM = range(5)

_SEAT_OR_NONE = [*range(SEATS), None]
EVENTS = EventKinds()
TURN = EVENTS.add("turn", "A turn begins", seat=None, tie_wins=(False, True))
NAME = EVENTS.add("name", "The turn player names an opponent", seat=None, target=None)
DUEL = EVENTS.add(
    "duel",
    "Both cards are shown; `winner` is `None` after a tie",
    seat=None,
    card=CARDS,
    target=None,
    target_card=CARDS,
    winner=_SEAT_OR_NONE,
)
LAID = EVENTS.add("lay", "A winning card is laid down", seat=None, card=CARDS)
PUSHED = EVENTS.add("push", "A black card changes hands", seat=None, card=CARDS, to=None)

RECORD = record_dtype(
    [
        ("max_turns", "i4"),
        ("turns", "i4"),  # finished ones
        ("copies", "i1", (len(COLOURS),)),
        ("phase", "i1"),
        ("turn", "i1"),
        ("target", "i1"),
        ("tie_wins", "?"),
        ("sealed", "i1"),  # The turn player's choice, which stays in its hand until it is shown.
        ("black_card", "i1"),  # In no hand while its owner decides.
        ("hands", "i1", (SEATS, KINDS)),  # counts, as are the next two
        ("known", "i1", (SEATS, KINDS)),  # yellow and black cards that all know to be in a hand
        ("laid", "i1", (SEATS, KINDS)),
    ],
    rare=[
        ("blacks", "i1"),  # how many join the pack
        ("dealt", "i1"),  # cards in all hands together
        ("pack", "i1", (_PLAIN_CARDS + SIGNS,)),  # room for shuffling
    ],
    seats=SEATS,
    events=(32, 5, "i1"),  # A seat waits for at most five turns, each of four events.
)


@dataclass(frozen=True)
class JankenOptions(Options):
    PLAYERS = range(2, SEATS + 1)
    WINDOW_PLAYERS = range(3, SEATS + 1)
    # So that a replay stays within its limit of lines.
    ONLINE_LIMITS: ClassVar[dict[str, int]] = {"max_turns": 2000}

    num_players: int = option(4, "Seats at the table")
    max_turns: int = option(200, "The game is truncated after this many turns")
    yellows: int = option(COPIES[YELLOW], "Yellow cards of each sign, from 0 to 3")
    whites: int = option(COPIES[WHITE], "White cards of each sign, from 0 to 3")
    blacks: int = option(2, "Black cards in all, from 0 to 2. Three players use at most one")
    hand_size: int = option(0, "Cards for each player, with the rest unseen; 0 deals them all")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("max_turns", whole("max_turns", self.max_turns, 1, MOST_TURNS))
        self._set("yellows", whole("yellows", self.yellows, 0, COPIES[YELLOW]))
        self._set("whites", whole("whites", self.whites, 0, COPIES[WHITE]))
        self._set("blacks", whole("blacks", self.blacks, 0, 2))
        self._set("hand_size", whole("hand_size", self.hand_size, 0, _PLAIN_CARDS))
        if self.num_players * max(self.hand_size, 1) > self._pack_size:
            raise InputError(
                f"a pack of {self._pack_size} cards (yellows={self.yellows}, whites={self.whites},"
                f" blacks={self._blacks_used}) is too small for num_players={self.num_players}"
                f" with hand_size={self.hand_size}"
            )

    @property
    def _blacks_used(self) -> int:
        return min(self.blacks, 1) if self.num_players == 3 else self.blacks

    @property
    def _pack_size(self) -> int:
        return SIGNS * (self.yellows + self.whites) + self._blacks_used

    @property
    def copies(self) -> tuple[int, int, int]:
        """Of each sign, by colour. Black cards that are left out of the deal count too."""
        return self.yellows, self.whites, min(self.blacks, COPIES[BLACK])

    def configure(self, state: State) -> None:
        super().configure(state)
        state.max_turns = self.max_turns
        state.copies = self.copies
        state.blacks = self._blacks_used
        state.dealt = self.num_players * self.hand_size or self._pack_size


@jitable
def start(state: State) -> None:
    deal(state, below(state.seed, _TURN_STREAM, state.players))


@jitable
def deal(state: State, first: int) -> None:
    """Deals round the table from `first`, who starts, and so holds the odd card among three."""
    plain = 0
    for card in range(BLACK * SIGNS):
        for _ in range(state.copies[card // SIGNS]):
            state.pack[plain] = card
            plain += 1
    blacks = state.pack[plain : plain + SIGNS]
    for sign in range(SIGNS):
        blacks[sign] = BLACK * SIGNS + sign
    shuffle(draw(state.seed, _BLACK_STREAM), blacks, SIGNS)
    used = state.pack[: plain + state.blacks]
    shuffle(draw(state.seed, _DEAL_STREAM), used, len(used))
    for index in range(state.dealt):
        state.hands[(first + index) % state.players, used[index]] += 1
    open_turn(state, first)


@jitable
def legal(state: State, seat: int, mask: Mask) -> None:
    for card in range(KINDS):
        mask[card] = (state.phase == SHOWING) & (state.hands[seat, card] > 0)
    for steps in range(1, SEATS):
        mask[NAME_FIRST + steps - 1] = (state.phase == NAMING) & (steps < state.players)
    mask[PUSH] = mask[LAY] = state.phase == DECIDING_BLACK


@jitable
def apply(state: State, action: int) -> None:
    if state.phase == NAMING:
        state.target = seat_after(state, state.turn, action - NAME_FIRST + 1)
        state.phase = SHOWING
        log(state, (NAME, wide(state.turn), wide(state.target)))
    elif state.phase == DECIDING_BLACK:
        _decide_black(state, action == PUSH)
    elif state.to_act == state.turn:
        state.sealed, state.to_act = action, state.target
    else:
        _duel(state, wide(state.sealed), action)


@jitable
def beats(sign: int, other: int) -> bool:
    return (sign + 1) % SIGNS == other


@jitable
def rival_of(state: State, seat: int) -> int:
    """Whom `seat` is duelling, or NOBODY."""
    if seat == state.turn:
        return wide(state.target)
    return wide(state.turn) if seat == state.target else NOBODY


@jitable
def held(state: State, seat: int, colour: int) -> int:
    first = colour * SIGNS
    return wide(
        state.hands[seat, first] + state.hands[seat, first + 1] + state.hands[seat, first + 2]
    )


@jitable
def hand_size(state: State, seat: int) -> int:
    return held(state, seat, YELLOW) + held(state, seat, WHITE) + held(state, seat, BLACK)


@jitable
def unknown(state: State, seat: int, colour: int) -> int:
    """How many yellow or black cards of that hand the others cannot name."""
    first = colour * SIGNS
    named = state.known[seat, first] + state.known[seat, first + 1] + state.known[seat, first + 2]
    return held(state, seat, colour) - wide(named)


@jitable
def unseen(state: State, seat: int, card: int) -> int:
    """How many copies of a yellow or black card `seat` cannot place. Unused ones are among them."""
    placed = state.hands[seat, card] - state.known[seat, card] + (state.black_card == card)
    for other in range(SEATS):
        placed += state.known[other, card] + state.laid[other, card]
    return wide(state.copies[card // SIGNS] - placed)


@jitable
def open_turn(state: State, seat: int) -> None:
    state.phase = NAMING
    state.turn = state.to_act = seat
    state.target = NOBODY
    state.sealed = state.black_card = NO_CARD
    log(state, (TURN, seat, wide(state.tie_wins)))


@jitable
def _duel(state: State, card: int, target_card: int) -> None:
    turn, target = wide(state.turn), wide(state.target)
    sign, target_sign = card % SIGNS, target_card % SIGNS
    winner = NOBODY
    if beats(sign, target_sign) or (sign == target_sign and state.tie_wins):
        winner = turn
    elif beats(target_sign, sign):
        winner = target
    log(state, (DUEL, turn, card, target, target_card, winner))
    state.sealed = NO_CARD
    state.tie_wins = winner == NOBODY
    state.known[turn, card] = card // SIGNS != WHITE
    state.known[target, target_card] = target_card // SIGNS != WHITE
    if winner == NOBODY:
        _end_turn(state)
    else:
        _shed(state, winner, card if winner == turn else target_card)


@jitable
def _shed(state: State, winner: int, card: int) -> None:
    state.hands[winner, card] -= 1
    state.known[winner, card] = 0
    pay_progress(state, winner, REWARD_PER_CARD)
    if hand_size(state, winner) == 0:
        _lay(state, winner, card)
        state.shares[winner] = 1
        finish(state)
    elif card // SIGNS == BLACK:
        state.phase, state.black_card, state.to_act = DECIDING_BLACK, card, winner
    else:
        _lay(state, winner, card)
        _end_turn(state)


@jitable
def _decide_black(state: State, push: bool) -> None:
    winner, card = wide(state.to_act), wide(state.black_card)
    if push:
        loser = rival_of(state, winner)
        state.hands[loser, card] = state.known[loser, card] = 1
        pay_progress(state, loser, -REWARD_PER_CARD)
        log(state, (PUSHED, winner, card, loser))
    else:
        _lay(state, winner, card)
    state.black_card = NO_CARD
    _end_turn(state)


@jitable
def _lay(state: State, seat: int, card: int) -> None:
    state.laid[seat, card] += 1
    log(state, (LAID, seat, card))


@jitable
def _end_turn(state: State) -> None:
    state.turns += 1
    if state.turns < state.max_turns:
        open_turn(state, seat_after(state, state.turn, 1))
    else:
        truncate(state)


@jitable
def resample(state: State, seat: int) -> None:
    """Redraws the others' yellow and black cards but for the known ones, and a sealed choice."""
    for colour in (YELLOW, BLACK):
        cards, pool = range(colour * SIGNS, (colour + 1) * SIGNS), 0
        for card in cards:
            for _ in range(unseen(state, seat, card)):
                state.pack[pool] = card
                pool += 1
        shuffle(draw(draw(state.seed, _RESAMPLE_STREAM), colour), state.pack[:pool], pool)
        for other in range(state.players):
            if other == seat:
                continue
            needed = unknown(state, other, colour)
            for card in cards:
                state.hands[other, card] = state.known[other, card]
            for _ in range(needed):
                pool -= 1
                state.hands[other, state.pack[pool]] += 1
    if state.sealed != NO_CARD and seat != state.turn:
        state.sealed = weighted_index(state.hands[state.turn], uniform(state.seed, _SEALED_STREAM))
