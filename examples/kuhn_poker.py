"""Kuhn poker, the smallest game with bluffing. docs/add_a_game.md builds this file step by step.

kyuuri train kuhn --import examples.kuhn_poker --minutes 0.2
"""

from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable, pay_progress, shuffle

ABOUT = """Each of two players puts in a chip and gets one of three cards: J, Q or K.
They take turns to pass or to bet one more chip. Passing after a bet folds, and loses the pot.
After two passes or two bets, the higher card takes it."""

CARDS = "JQK"
ACTIONS = ("pass", "bet")
PASS, BET = 0, 1

RECORD = authoring.record_dtype(
    [
        ("cards", "i1", 3),  # seat 0's, seat 1's, and the one left over
        ("bets", "i1", 2),  # by seat
        ("moves", "i1"),
        ("betting", "i1", 3),  # the actions so far
    ]
)


@jitable
def start(state):
    for card in range(3):
        state.cards[card] = card
    shuffle(state.seed, state.cards, 3)


@jitable
def legal(state, seat, mask):
    mask[PASS] = mask[BET] = 1


@jitable
def apply(state, action):
    seat, rival = state.to_act, 1 - state.to_act
    state.bets[seat] += action == BET
    state.betting[state.moves] = action
    state.moves += 1
    if state.bets[seat] < state.bets[rival]:
        settle(state, rival, 1)
    elif state.bets[seat] == state.bets[rival] and state.moves > 1:
        winner = seat if state.cards[seat] > state.cards[rival] else rival
        settle(state, winner, 1 + state.bets[seat])
    else:
        state.to_act = rival


@jitable
def settle(state, winner, chips):
    pay_progress(state, winner, chips)
    # Shares that grow with the chips make winning most often the same as earning most.
    state.shares[winner] = (2 + chips) / 4
    state.shares[1 - winner] = (2 - chips) / 4
    finish(state)


OBSERVATION = authoring.Layout()
OWN_CARD = OBSERVATION.add("own_card", 3, "J, Q or K, one-hot")
BETS = OBSERVATION.add("bets", 2, "Whether it has bet, and whether its rival has")
MOVES = OBSERVATION.add("moves", 4, "How many moves have been made, one-hot")

SECRETS = authoring.Layout()
RIVAL_CARD = SECRETS.add("rival_card", 3, "J, Q or K, one-hot")


@jitable
def observe(state, seat, out):
    out[OWN_CARD + state.cards[seat]] = 1
    out[BETS] = state.bets[seat]
    out[BETS + 1] = state.bets[1 - seat]
    out[MOVES + state.moves] = 1


@jitable
def secrets(state, seat, out):
    out[RIVAL_CARD + state.cards[1 - seat]] = 1


@jitable
def resample(state, seat):
    own = state.cards[seat]
    rivals = (own + 1 + below(state.seed, 0, 2)) % 3
    state.cards[1 - seat], state.cards[2] = rivals, 3 - own - rivals


def describe(state, seat):
    return {
        "card": CARDS[state.cards[seat]],
        "stakes": (1 + state.bets).tolist(),
        "betting": [ACTIONS[action] for action in state.betting[: state.moves]],
    }


def text(view):
    own, rivals = view["stakes"][view["seat"]], view["stakes"][1 - view["seat"]]
    return f"You hold {view['card']}. You have put in {own}, and your rival {rivals}."


def information_state(view):
    return " ".join([view["card"], *view["betting"]])


@jitable
def is_chance(state):
    return state.moves == 0


def chance(state, draw):
    pack = [1, 1, 1]
    [first], [second] = draw(pack, 1, CARDS), draw(pack, 1, CARDS)
    state.cards[:] = first, second, 3 - first - second


def history(state, view):
    return [*state.cards[:2], *map(ACTIONS.index, view["betting"])]


def limits(options):
    return authoring.Limits(steps=5, outcomes=3, dense_reward=2)


KUHN = authoring.Game(
    name="kuhn",
    record=RECORD,
    rules=authoring.Rules(start, legal, apply, observe, secrets, resample),
    actions=ACTIONS,
    observation=OBSERVATION,
    secrets=SECRETS,
    describe=describe,
    text=text,
    about=ABOUT,
    extensive_form=authoring.ExtensiveForm(information_state, is_chance, chance, history, limits),
)
authoring.register(KUHN)
