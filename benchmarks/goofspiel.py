"""Goofspiel with four cards, where a player sees who took each prize, but no rival's bid."""

from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable, shuffle

CARDS = 4
RECORD = authoring.record_dtype(
    [
        ("prizes", "i1", CARDS),  # by round
        ("hands", "i1", (2, CARDS)),  # the bids so far in their order, and then the other cards
        ("leads", "i1", CARDS),  # by round: 1 if seat 0 bid more, and -1 if seat 1 did
        ("moves", "i1"),
    ]
)

SEEN, HIDDEN = authoring.Layout(), authoring.Layout()
PRIZES = SEEN.add("prizes", CARDS * CARDS, "Each round's prize, one-hot")
BIDS = SEEN.add("bids", CARDS * CARDS, "Each round's own bid, one-hot")
RESULTS = SEEN.add("results", 3 * CARDS, "Whether each round was lost, tied or won")
HIDDEN.add("bids", CARDS * CARDS, "Each round's bid of the rival, one-hot")


@jitable
def bids_of(state, seat):
    return (state.moves + 1 - seat) // 2


@jitable
def shown(state):
    return min(state.moves // 2 + 1, CARDS)


@jitable
def lead(state, turn):
    return max(-1, min(1, state.hands[0, turn] - state.hands[1, turn]))


@jitable
def start(state):
    for card in range(CARDS):
        state.prizes[card] = state.hands[0, card] = state.hands[1, card] = card
    shuffle(state.seed, state.prizes, CARDS)


@jitable
def legal(state, seat, mask):
    for place in range(CARDS):
        mask[state.hands[seat, place]] = place >= bids_of(state, seat)


@jitable
def apply(state, action):
    seat, turn = state.to_act, state.moves // 2
    for place in range(turn + 1, CARDS):
        if state.hands[seat, place] == action:
            state.hands[seat, place] = state.hands[seat, turn]
    state.hands[seat, turn] = action
    state.moves += 1
    state.to_act = 1 - seat
    if seat == 1:
        state.leads[turn] = lead(state, turn)
    if state.moves == 2 * CARDS:
        margin = 0
        for each in range(CARDS):
            margin += state.leads[each] * (state.prizes[each] + 1)
        state.shares[0], state.shares[1] = margin >= 0, margin <= 0
        finish(state)


@jitable
def observe(state, seat, out):
    for turn in range(shown(state)):
        out[PRIZES + CARDS * turn + state.prizes[turn]] = 1
    for turn in range(bids_of(state, seat)):
        out[BIDS + CARDS * turn + state.hands[seat, turn]] = 1
    for turn in range(state.moves // 2):
        out[RESULTS + 3 * turn + 1 + state.leads[turn] * (1 - 2 * seat)] = 1


@jitable
def secrets(state, seat, out):
    for turn in range(bids_of(state, 1 - seat)):
        out[CARDS * turn + state.hands[1 - seat, turn]] = 1


@jitable
def resample(state, seat):
    """Shuffles the rival's bids until they explain the results."""
    shuffle(state.seed, state.prizes[shown(state) :], CARDS - shown(state))
    fits, tries = False, 0
    while not fits:
        tries += 1
        for card in range(CARDS):
            place = below(state.seed, CARDS * tries + card, card + 1)
            state.hands[1 - seat, card] = state.hands[1 - seat, place]
            state.hands[1 - seat, place] = card
        fits = True
        for turn in range(state.moves // 2):
            fits = fits and lead(state, turn) == state.leads[turn]


def describe(state, seat):
    return {
        "prizes": state.prizes[: shown(state)].tolist(),
        "bids": state.hands[seat, : bids_of(state, seat)].tolist(),
        "leads": state.leads[: state.moves // 2].tolist(),
    }


def information_state(view):
    return repr([view[key] for key in ("seat", "prizes", "bids", "leads")])


@jitable
def is_chance(state):
    return state.moves % 2 == 0 and state.moves < 2 * CARDS


def chance(state, draw):
    gone = state.prizes[: state.moves // 2].tolist()
    gone += draw([int(card not in gone) for card in range(CARDS)], 1)
    state.prizes[:] = gone + [card for card in range(CARDS) if card not in gone]


def history(state, view):
    rounds = zip(state.prizes, *state.hands, strict=True)
    return [step for each in rounds for step in each][: state.moves + shown(state)]


def limits(options):
    return authoring.Limits(steps=3 * CARDS, outcomes=CARDS, dense_reward=1)


authoring.register(
    authoring.Game(
        name="goofspiel",
        record=RECORD,
        rules=authoring.Rules(start, legal, apply, observe, secrets, resample),
        actions=[f"bid {card + 1}" for card in range(CARDS)],
        observation=SEEN,
        secrets=HIDDEN,
        describe=describe,
        simultaneous=True,
        extensive_form=authoring.ExtensiveForm(
            information_state, is_chance, chance, history, limits
        ),
    )
)
