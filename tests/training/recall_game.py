"""Each seat is shown a sign once, and must name it three moves later. Only memory helps."""

from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable

SIGNS, TURNS = 4, 4
FORCED_TURN = 1

OBSERVATION = authoring.Layout()
SHOWN = OBSERVATION.add("shown", SIGNS, "The seat's sign, on its first turn only")
TURN = OBSERVATION.add("turn", TURNS + 1, "How many moves it has made")


@jitable
def start(state):
    for seat in range(2):
        state.signs[seat] = below(state.seed, seat, SIGNS)


@jitable
def legal(state, seat, mask):
    for sign in range(1 if state.turns[seat] == FORCED_TURN else SIGNS):
        mask[sign] = 1


@jitable
def apply(state, action):
    seat = state.to_act
    state.turns[seat] += 1
    state.right[seat] = action == state.signs[seat]
    state.to_act = 1 - seat
    if state.turns[1] == TURNS:
        state.shares[0] = (1 + state.right[0] - state.right[1]) / 2
        state.shares[1] = 1 - state.shares[0]
        finish(state)


@jitable
def observe(state, seat, out):
    out[SHOWN + state.signs[seat]] = state.turns[seat] == 0
    out[TURN + state.turns[seat]] = 1


authoring.register(
    authoring.Game(
        name="recall",
        record=authoring.record_dtype([(name, "i1", 2) for name in ("signs", "turns", "right")]),
        rules=authoring.Rules(start, legal, apply, observe),
        actions=list("abcd"),
        observation=OBSERVATION,
    )
)
