"""Kuhn poker for three, with four cards. After a bet, each other player calls or folds."""

from dataclasses import dataclass

from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable, pay_progress, shuffle

SEATS, CARDS, MOST_MOVES = 3, 4, 5
RECORD = authoring.record_dtype(
    [("cards", "i1", CARDS), ("betting", "i1", MOST_MOVES), ("moves", "i1")], seats=SEATS
)

SEEN, HIDDEN = authoring.Layout(), authoring.Layout()
OWN_CARD = SEEN.add("own_card", CARDS, "One-hot")
BETTING = SEEN.add("betting", 2 * MOST_MOVES, "Whether each move so far was a pass or a bet")
HIDDEN.add("cards", 2 * CARDS, "Those of the next two seats, one-hot")


@dataclass(frozen=True)
class ForThree(authoring.Options):
    PLAYERS = range(SEATS, SEATS + 1)

    num_players: int = authoring.option(SEATS, "Seats")


@jitable
def start(state):
    for card in range(CARDS):
        state.cards[card] = card
    shuffle(state.seed, state.cards, CARDS)


@jitable
def legal(state, seat, mask):
    mask[0] = mask[1] = 1


@jitable
def has_bet(state, seat):
    return state.betting[seat] or (seat + SEATS < MOST_MOVES and state.betting[seat + SEATS])


@jitable
def apply(state, action):
    state.betting[state.moves] = action
    state.moves += 1
    state.to_act = state.moves % SEATS
    opener = 0
    for seat in range(SEATS - 1, -1, -1):
        if state.betting[seat]:
            opener = seat
    if state.moves == opener + SEATS:
        settle(state)


@jitable
def settle(state):
    winner, best, pot = 0, -1, SEATS
    for seat in range(SEATS):
        bet = 1 if has_bet(state, seat) else 0
        pot += bet
        if CARDS * bet + state.cards[seat] > best:
            winner, best = seat, CARDS * bet + state.cards[seat]
    for seat in range(SEATS):
        chips = pot * (seat == winner) - (2 if has_bet(state, seat) else 1)
        pay_progress(state, seat, chips * (SEATS - 1) / SEATS)
        state.shares[seat] = (chips + 2) / 6
    finish(state)


@jitable
def observe(state, seat, out):
    out[OWN_CARD + state.cards[seat]] = 1
    for move in range(state.moves):
        out[BETTING + 2 * move + state.betting[move]] = 1


@jitable
def secrets(state, seat, out):
    for place in range(1, SEATS):
        out[CARDS * (place - 1) + state.cards[(seat + place) % SEATS]] = 1


@jitable
def resample(state, seat):
    own = state.cards[seat]
    for card in range(CARDS):
        place = below(state.seed, card, card + 1)
        state.cards[card] = state.cards[place]
        state.cards[place] = card
    for place in range(CARDS):
        if state.cards[place] == own:
            state.cards[place] = state.cards[seat]
    state.cards[seat] = own


def describe(state, seat):
    return {"card": int(state.cards[seat]), "betting": state.betting[: state.moves].tolist()}


def information_state(view):
    return f"{view['card']} {view['betting']}"


@jitable
def is_chance(state):
    return state.moves == 0


def chance(state, draw):
    pack = [1] * CARDS
    dealt = [card for _ in range(SEATS) for card in draw(pack, 1)]
    state.cards[:] = dealt + [card for card in range(CARDS) if card not in dealt]


def history(state, view):
    return [*state.cards[:SEATS], *view["betting"]]


def limits(options):
    return authoring.Limits(steps=SEATS + MOST_MOVES, outcomes=CARDS, dense_reward=4)


authoring.register(
    authoring.Game(
        name="kuhn_for_three",
        options=ForThree,
        record=RECORD,
        rules=authoring.Rules(start, legal, apply, observe, secrets, resample),
        actions=["pass", "bet"],
        observation=SEEN,
        secrets=HIDDEN,
        describe=describe,
        extensive_form=authoring.ExtensiveForm(
            information_state, is_chance, chance, history, limits
        ),
    )
)
