"""Leduc poker, by OpenSpiel's rules: the step after Kuhn, with a second round and a public card.

kyuuri train leduc --import examples.leduc_poker --minutes 2
"""

from kyuuri_env import authoring
from kyuuri_env.authoring import finish, jitable, pay_progress, shuffle

ABOUT = """Each of two players puts in a chip and gets one of six cards: two each of J, Q and K.
They bet, a public card is turned up, and they bet again. Seat 0 opens both rounds.
A raise is 2 chips in the first round and 4 in the second, and a round has at most two.
A call with nothing to match is a check. Only a player who faces a raise may fold.
A pair with the public card takes the pot, or else the higher card does. Equal cards split it."""

RANKS = "JQK"
ACTIONS = ("fold", "call", "raise")
FOLD, CALL, RAISE = 0, 1, 2

ANTE = 1
RAISE_SIZES = (2, 4)  # by street, which is a round of betting
MOST_RAISES = 2
MOST_MOVES = MOST_RAISES + 2  # on one street: a check, the raises and an answer
MOST_CHIPS = ANTE + MOST_RAISES * sum(RAISE_SIZES)

DECK_SIZE = 6
BOARD = DECK_SIZE - 1  # where the public card lies in the deck

RECORD = authoring.record_dtype(
    [
        ("deck", "i1", DECK_SIZE),  # ranks: seat 0's, seat 1's, three unused, and the public card
        ("stakes", "i1", 2),  # by seat
        ("street", "i1"),  # 0, and 1 once the public card is up
        ("raises", "i1"),  # on this street
        ("moves", "i1", 2),  # how many, by street
        ("betting", "i1", (2, MOST_MOVES)),  # the actions, by street and move
    ]
)


@jitable
def start(state):
    for card in range(DECK_SIZE):
        state.deck[card] = card // 2  # suits never matter
    shuffle(state.seed, state.deck, DECK_SIZE)
    state.stakes[:] = ANTE


@jitable
def legal(state, seat, mask):
    mask[FOLD] = state.stakes[seat] < state.stakes[1 - seat]
    mask[CALL] = 1
    mask[RAISE] = state.raises < MOST_RAISES


@jitable
def apply(state, action):
    seat, rival, street = state.to_act, 1 - state.to_act, state.street
    state.betting[street, state.moves[street]] = action
    state.moves[street] += 1
    if action == FOLD:
        settle(state, rival, state.stakes[seat])
    elif action == RAISE:
        state.stakes[seat] = state.stakes[rival] + RAISE_SIZES[street]
        state.raises += 1
        state.to_act = rival
    elif state.moves[street] == 1:  # an opening check
        state.to_act = rival
    else:
        state.stakes[seat] = state.stakes[rival]
        end_street(state)


@jitable
def end_street(state):
    if state.street == 0:
        state.street, state.raises, state.to_act = 1, 0, 0
    elif strength(state, 0) == strength(state, 1):
        settle(state, 0, 0)  # a split pot: nobody gains a chip
    else:
        winner = 0 if strength(state, 0) > strength(state, 1) else 1
        settle(state, winner, state.stakes[1 - winner])


@jitable
def strength(state, seat):
    paired = state.deck[seat] == state.deck[BOARD]
    return paired, state.deck[seat]


@jitable
def settle(state, winner, chips):
    pay_progress(state, winner, chips)
    # Shares that grow with the chips make winning most often the same as earning most.
    state.shares[winner] = (MOST_CHIPS + chips) / (2 * MOST_CHIPS)
    state.shares[1 - winner] = (MOST_CHIPS - chips) / (2 * MOST_CHIPS)
    finish(state)


OBSERVATION = authoring.Layout()
OWN_CARD = OBSERVATION.add("own_card", 3, "J, Q or K, one-hot")
PUBLIC_CARD = OBSERVATION.add("public_card", 3, "J, Q or K, one-hot, once it is up")
OPENS = OBSERVATION.add("opens", 1, "Whether it moves first, which tells whose each move was")
STAKES = OBSERVATION.add("stakes", 2, "Its stake and its rival's, as parts of the largest")
BETTING = OBSERVATION.add("betting", 2 * MOST_MOVES * 3, "By street and move: the action, one-hot")

SECRETS = authoring.Layout()
RIVAL_CARD = SECRETS.add("rival_card", 3, "J, Q or K, one-hot")


@jitable
def observe(state, seat, out):
    out[OWN_CARD + state.deck[seat]] = 1
    if state.street == 1:
        out[PUBLIC_CARD + state.deck[BOARD]] = 1
    out[OPENS] = seat == 0
    out[STAKES] = state.stakes[seat] / MOST_CHIPS
    out[STAKES + 1] = state.stakes[1 - seat] / MOST_CHIPS
    for street in range(2):
        for move in range(state.moves[street]):
            out[BETTING + 3 * (street * MOST_MOVES + move) + state.betting[street, move]] = 1


@jitable
def secrets(state, seat, out):
    out[RIVAL_CARD + state.deck[1 - seat]] = 1


@jitable
def resample(state, seat):
    # With the seat's own card swapped to the top, all that it has not seen lies together.
    deck = state.deck
    deck[0], deck[seat] = deck[seat], deck[0]
    unseen = deck[1:] if state.street == 0 else deck[1:BOARD]
    shuffle(state.seed, unseen, len(unseen))
    deck[0], deck[seat] = deck[seat], deck[0]


def describe(state, seat):
    return {
        "card": RANKS[state.deck[seat]],
        "public_card": RANKS[state.deck[BOARD]] if state.street == 1 else None,
        "stakes": state.stakes.tolist(),
        "betting": [
            [ACTIONS[action] for action in state.betting[street, : state.moves[street]]]
            for street in range(state.street + 1)
        ],
    }


def text(view):
    seat, public = view["seat"], view["public_card"]
    own, rivals = view["stakes"][seat], view["stakes"][1 - seat]
    lines = [f"You hold {view['card']}." + (f" The public card is {public}." if public else "")]
    for street, actions in enumerate(view["betting"]):
        moves = [
            f"you {action}" if move % 2 == seat else f"your rival {action}s"
            for move, action in enumerate(actions)
        ]
        story = ", ".join(moves) or "no moves yet"
        lines.append(f"Round {street + 1}, with raises of {RAISE_SIZES[street]}: {story}.")
    lines.append(f"You have put in {own}, and your rival {rivals}.")
    return "\n".join(lines)


def information_state(view):
    streets = " / ".join(" ".join(actions) for actions in view["betting"])
    return f"seat {view['seat']} holds {view['card']}{view['public_card'] or ''}: {streets}"


@jitable
def is_chance(state):
    return state.moves[state.street] == 0


def chance(state, draw):
    pack = [2, 2, 2]
    if state.street == 0:
        state.deck[:2] = draw(pack, 1, RANKS) + draw(pack, 1, RANKS)
    else:
        for rank in state.deck[:2]:
            pack[rank] -= 1
        [state.deck[BOARD]] = draw(pack, 1, RANKS)
    rest = [rank for rank, count in enumerate(pack) for _ in range(count)]
    state.deck[2 : 2 + len(rest)] = rest  # for `resample`


def history(state, view):
    steps = [*state.deck[:2], *state.betting[0, : state.moves[0]]]
    if state.street == 1:
        steps += [state.deck[BOARD], *state.betting[1, : state.moves[1]]]
    return steps


def limits(options):
    return authoring.Limits(steps=3 + 2 * MOST_MOVES, outcomes=3, dense_reward=MOST_CHIPS)


# Tuned for runs of about two minutes.
TRAINING = {
    "critic_hidden": (32,),
    "num_envs": 2048,
    "sample_share": 0.25,
    "learning_rate": 0.01,
    "gae_lambda": 1.0,
    "averaging": 60,
    "magnet": 0.4,
    "barrier": 0.01,
    "entropy": 0.0,
    "final_entropy": 0.0,
}

LEDUC = authoring.Game(
    name="leduc",
    record=RECORD,
    rules=authoring.Rules(start, legal, apply, observe, secrets, resample),
    actions=ACTIONS,
    observation=OBSERVATION,
    secrets=SECRETS,
    describe=describe,
    text=text,
    about=ABOUT,
    training=TRAINING,
    extensive_form=authoring.ExtensiveForm(information_state, is_chance, chance, history, limits),
)
authoring.register(LEDUC)
