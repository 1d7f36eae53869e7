"""Kyuuri (Cucumber): a trick game in which nobody wants the last trick.

Each deal gives six cards to everyone still in. The leader plays any card; the others follow with
one at least as high as the card to match, or with their lowest. The highest card takes the trick,
the later of equal ones, and leads the next. Everyone who played the highest rank of the sixth trick
scores that rank, and 30 points put a player out. Once two or fewer are left, the lowest score among
those who played the final deal wins.

A smaller hand skips the first tricks, so in the record the trick that scores is always the sixth.
"""

from dataclasses import dataclass

from kyuuri_env.core.contract.chance import below, draw, shuffle
from kyuuri_env.core.contract.events import EventKinds, log
from kyuuri_env.core.contract.options import Options, option
from kyuuri_env.core.contract.state import (
    NOBODY,
    clear,
    finish,
    pay_progress,
    record_dtype,
    seat_after,
)
from kyuuri_env.core.errors import InputError, one_of, whole
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Mask, State

SEATS = 7
TWO, ACE = 2, 14
RANKS = 13
SUITS = 4
TRICKS = 6
LIMIT = 30
RANK_NAMES = dict(enumerate("2 3 4 5 6 7 8 9 10 J Q K A".split(), TWO))  # noqa: SIM905

_LEADER_STREAM, _DEAL_STREAM, _RESAMPLE_STREAM = range(3)

EVENTS = EventKinds()
DEAL = EVENTS.add("deal", "A deal begins", deal=None, leader=None)
PLAY = EVENTS.add("play", "A card is played", seat=None, rank=None)
TRICK = EVENTS.add("trick", "`seat` takes a trick, numbered from 0", seat=None, trick=None)
PENALTY = EVENTS.add("penalty", "The last trick is scored", seat=None, points=None, score=None)
OUT = EVENTS.add("out", "A player is a cucumber", seat=None)

RECORD = record_dtype(
    [
        ("follow_previous", "?"),
        ("ranks", "i1"),
        ("suits", "i1"),
        ("first_trick", "i1"),
        ("deals", "i1"),  # the most
        ("deal", "i1"),
        ("trick", "i1"),
        ("opener", "i1"),  # led the first trick of this deal
        ("leader", "i1"),
        ("taker", "i1"),  # holds the trick so far
        ("highest", "i1"),
        ("to_match", "i1"),  # 0 for the leader
        ("scores", "i1", (SEATS,)),
        ("floors", "i1", (SEATS,)),  # play has proved that the hand holds nothing lower
        ("seen", "i1", (RANKS,)),  # cards played in this deal, by rank - TWO
        ("played", "i1", (SEATS, TRICKS)),  # ranks, or 0
        ("hands", "i1", (SEATS, RANKS)),  # counts, by rank - TWO
    ],
    rare=[("pack", "i1", (RANKS * SUITS,))],  # room for shuffling
    seats=SEATS,
    events=(128, 3, "i1"),  # Two deals of seven players make at most 127 events.
)


@dataclass(frozen=True)
class KyuuriOptions(Options):
    PLAYERS = range(2, SEATS + 1)
    WINDOW_PLAYERS = range(3, SEATS + 1)

    num_players: int = option(4, "Seats at the table")
    follow: str = option("highest", "The card to match: the trick's `highest`, or the `previous`")
    hand_size: int = option(TRICKS, "Cards for each player, from 1 to 6")
    ranks: int = option(RANKS, "Ranks in the pack, from 2 to 13, counted up from the two")
    suits: int = option(SUITS, "Copies of each rank, from 1 to 4")
    deals: int = option(0, "The game also ends after this many deals; 0 sets no limit")

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("follow", self.follow, ("highest", "previous"))
        self._set("hand_size", whole("hand_size", self.hand_size, 1, TRICKS))
        self._set("ranks", whole("ranks", self.ranks, 2, RANKS))
        self._set("suits", whole("suits", self.suits, 1, SUITS))
        self._set("deals", whole("deals", self.deals, 0, 10**6))
        if self.num_players * self.hand_size > self.ranks * self.suits:
            raise InputError(
                f"a pack of {self.ranks * self.suits} cards (ranks={self.ranks},"
                f" suits={self.suits}) is too small for num_players={self.num_players} with"
                f" hand_size={self.hand_size}"
            )

    @property
    def most_deals(self) -> int:
        """Each deal costs somebody at least two points."""
        natural = 1 if self.num_players == 2 else self.num_players * LIMIT // TWO
        return min(self.deals or natural, natural)

    def configure(self, state: State) -> None:
        super().configure(state)
        state.follow_previous = self.follow == "previous"
        state.ranks, state.suits, state.deals = self.ranks, self.suits, self.most_deals
        state.first_trick = TRICKS - self.hand_size


@jitable
def start(state: State) -> None:
    _deal_cards(state)
    open_deal(state, below(state.seed, _LEADER_STREAM, state.players))


@jitable
def legal(state: State, seat: int, mask: Mask) -> None:
    hand, first_matching, lowest = state.hands[seat], state.to_match - TWO, 0
    for action in range(RANKS - 1, -1, -1):
        held = hand[action] > 0
        mask[action] = held & (action >= first_matching)
        lowest = action if held else lowest
    mask[lowest] = 1


@jitable
def apply(state: State, action: int) -> None:
    state.hands[state.to_act, action] -= 1
    show_card(state, action + TWO)
    if state.trick == TRICKS:
        _score_deal(state)


@jitable
def open_deal(state: State, leader: int) -> None:
    state.trick = state.first_trick
    state.opener = leader
    clear(state.seen)
    for seat in range(state.players):
        state.floors[seat] = 0
        clear(state.played[seat])
    log(state, (DEAL, wide(state.deal), leader))
    _open_trick(state, leader)


@jitable
def show_card(state: State, rank: int) -> None:
    """All that is public about the seat to act playing `rank`, up to the end of the trick."""
    seat = wide(state.to_act)
    log(state, (PLAY, seat, rank))
    state.played[seat, state.trick] = rank
    state.seen[rank - TWO] += 1
    # As sums, since no CPU can predict these two conditions.
    state.floors[seat] += (rank - state.floors[seat]) * (rank < state.to_match)
    state.taker += (seat - state.taker) * (rank >= state.highest)
    state.highest = max(state.highest, rank)
    state.to_match = rank if state.follow_previous else state.highest
    state.to_act = _next_playing(state, seat)
    if state.to_act == state.leader:
        log(state, (TRICK, wide(state.taker), wide(state.trick - state.first_trick)))
        state.trick += 1
        if state.trick < TRICKS:
            _open_trick(state, wide(state.taker))


@jitable
def _open_trick(state: State, leader: int) -> None:
    state.to_act = state.leader = leader
    state.taker = NOBODY
    state.highest = state.to_match = 0


@jitable
def _next_playing(state: State, seat: int) -> int:
    seat = seat_after(state, seat, 1)
    while not state.playing[seat]:
        seat = seat_after(state, seat, 1)
    return seat


@jitable
def _deal_cards(state: State) -> None:
    pack, hand_size = state.pack[: state.ranks * state.suits], TRICKS - state.first_trick
    for suit in range(state.suits):
        for card in range(state.ranks):
            pack[card * state.suits + suit] = card
    # Seats that are out keep their part of the pack, so nobody's cards depend on who is left.
    shuffle(draw(draw(state.seed, _DEAL_STREAM), state.deal), pack, state.players * hand_size)
    for seat in range(state.players):
        if state.playing[seat]:
            for card in range(seat * hand_size, (seat + 1) * hand_size):
                state.hands[seat, pack[card]] += 1


@jitable
def _score_deal(state: State) -> None:
    left, lowest_score = 0, LIMIT + ACE
    for seat in range(state.players):
        if not state.playing[seat]:
            continue
        if state.played[seat, TRICKS - 1] == state.highest:
            _penalize(state, seat, wide(state.highest))
        left += state.playing[seat]
        lowest_score = min(lowest_score, state.scores[seat])

    if left > 2 and state.deal + 1 < state.deals:
        taker = wide(state.taker)
        state.deal += 1
        _deal_cards(state)
        open_deal(state, taker if state.playing[taker] else _next_playing(state, taker))
        return
    for seat in range(state.players):
        state.shares[seat] = (
            state.played[seat, TRICKS - 1] > 0 and state.scores[seat] == lowest_score
        )
    finish(state)


@jitable
def _penalize(state: State, seat: int, points: int) -> None:
    state.scores[seat] += points
    log(state, (PENALTY, seat, points, wide(state.scores[seat])))
    pay_progress(state, seat, -points / LIMIT)
    if state.scores[seat] >= LIMIT:
        state.playing[seat] = False
        log(state, (OUT, seat))


@jitable
def cards_left(state: State, seat: int) -> int:
    if not state.playing[seat] or state.trick == TRICKS:
        return 0
    return wide(TRICKS - state.trick - (state.played[seat, state.trick] > 0))


@jitable
def resample(state: State, seat: int) -> None:
    """Deals the unseen cards to the others again, none below what a hand has proved."""
    unseen = 0
    for card in range(state.ranks - 1, -1, -1):
        for _ in range(state.suits - state.seen[card] - state.hands[seat, card]):
            state.pack[unseen] = card
            unseen += 1

    # The highest floor draws first. Its choices are open to every later hand too, so each possible
    # deal is equally likely. `pack[dealt:allowed]` holds the cards that the current floor admits.
    key = draw(state.seed, _RESAMPLE_STREAM)
    dealt = allowed = 0
    for floor in range(ACE, -1, -1):
        while allowed < unseen and state.pack[allowed] + TWO >= floor:
            allowed += 1
        for other in range(state.players):
            if other == seat or state.floors[other] != floor:
                continue
            clear(state.hands[other])
            for _ in range(cards_left(state, other)):
                pick = dealt + below(key, dealt, allowed - dealt)
                state.hands[other, state.pack[pick]] += 1
                state.pack[pick] = state.pack[dealt]
                dealt += 1
