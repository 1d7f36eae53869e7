"""Rock-paper-scissors against players with a favourite sign: the smallest game with a summary.

kyuuri train rps --import examples.rock_paper_scissors --opponents crowd --summary --series 20 \\
    --steps 500000
kyuuri evaluate rps runs/rps --import examples.rock_paper_scissors --against crowd --series 20
"""

import numpy as np

import kyuuri_agents
from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable, log

SIGNS = ("rock", "scissors", "paper")  # Each beats the next.

RECORD = authoring.record_dtype([("sealed", "i1")], events=(4, 2, "i1"))
EVENTS = authoring.EventKinds()
SHOWN = EVENTS.add("shown", "A sign is shown", seat=None, sign=SIGNS)


@jitable
def start(state):
    pass


@jitable
def legal(state, seat, mask):
    mask[:] = 1


@jitable
def apply(state, action):
    if state.to_act == 0:
        state.sealed, state.to_act = action, 1
        return
    log(state, (SHOWN, 0, state.sealed))
    log(state, (SHOWN, 1, action))
    state.shares[0] = (action + 1) % 3 != state.sealed
    state.shares[1] = (state.sealed + 1) % 3 != action
    finish(state)


OBSERVATION, SECRETS = authoring.Layout(), authoring.Layout()
SEAT = OBSERVATION.add("seat", 2, "The observer's, one-hot")
SEALED = SECRETS.add("sealed", 3, "What seat 0 has chosen, one-hot")


@jitable
def observe(state, seat, out):
    out[SEAT + seat] = 1


@jitable
def secrets(state, seat, out):
    if seat == state.to_act == 1:
        out[SEALED + state.sealed] = 1


@jitable
def resample(state, seat):
    if seat == state.to_act == 1:
        state.sealed = below(state.seed, 0, 3)


TALLY, RATES = authoring.Layout(), authoring.Layout()
TALLY.add("counts", 3, "How often the player has shown each sign")
RATES.add("rates", 3, "The rival's counts, divided by their sum and 2")


@jitable
def note(tallies, seat, observation, event):
    if event[0] == SHOWN:
        tallies[event[1], event[2]] += 1


@jitable
def write(tallies, seat, observation, out):
    counts = tallies[1 - seat]
    for sign in range(3):
        out[sign] = counts[sign] / (counts[0] + counts[1] + counts[2] + 2)


class Biased:
    """Shows its favourite sign four times in five."""

    def __init__(self, sign):
        self.name, self.chances = f"scripted:{SIGNS[sign]}", 0.1 + 0.7 * np.eye(3)[sign]

    def act(self, observation, action_mask, rng):
        return rng.choice(3, len(action_mask), p=self.chances)


BIASED = [Biased(sign) for sign in range(3)]

RPS = authoring.Game(
    name="rps",
    record=RECORD,
    rules=authoring.Rules(start, legal, apply, observe, secrets, resample),
    actions=SIGNS,
    observation=OBSERVATION,
    secrets=SECRETS,
    events=EVENTS,
    has_chance=False,
    summary=authoring.Summary(TALLY, RATES, note, write),
    baselines=BIASED,
    populations={"crowd": kyuuri_agents.Mixture(BIASED, name="crowd")},
    training={"league_share": 1.0, "entropy": 0.1, "final_entropy": 0.01},
)
authoring.register(RPS)
