"""Games of a few moves, of the kinds that ours are not. None is registered."""

from dataclasses import dataclass

from kyuuri_env import authoring
from kyuuri_env.authoring import below, finish, jitable, truncate

SEEN = authoring.Layout()
MOVES = SEEN.add("moves", 3, "How many moves were made, one-hot")
FIRST = SEEN.add("first", 1, "The first move, if it is shown")
COIN = SEEN.add("coin", 1, "The coin, if it is shown")
FIELDS = [("moves", "i1"), ("picks", "i1", 2), ("coin", "i1"), ("half", "f4")]


@dataclass(frozen=True)
class AloneOrNot(authoring.Options):
    PLAYERS = range(1, 4)

    num_players: int = authoring.option(1, "Seats")


@jitable
def legal(state, seat, mask):
    mask[0] = mask[1] = 1


@jitable
def pick(state, action):
    state.picks[state.moves] = action
    state.moves += 1


@jitable
def match_the_first(state, action):
    """Seat 1 wins by picking as seat 0 did, or the other side if the coin shows 1."""
    pick(state, action)
    state.to_act = 1
    if state.moves == 2:
        state.shares[1 if state.picks[0] ^ state.coin == action else 0] = 1
        finish(state)


@jitable
def find_the_door(state, action):
    """Action 1 wins, and time is up after two tries."""
    pick(state, action)
    if action:
        state.shares[0] = 1
        finish(state)
    elif state.moves == 2:
        truncate(state)


def tiny_game(name, apply=match_the_first, *, coin=False, hides=(), resample=None, **parts):
    """`hides` may hold "coin" and "picks"."""
    shows_coin, shows_picks = "coin" not in hides, "picks" not in hides

    @jitable
    def start(state):
        state.coin, state.half = below(state.seed, -1, 2) * coin, 0.5

    @jitable
    def observe(state, seat, out):
        out[MOVES + state.moves] = 1
        out[FIRST], out[COIN] = state.picks[0] * shows_picks, state.coin * shows_coin

    def describe(state, seat):
        picks = enumerate(state.picks[: state.moves].tolist())
        shown = [each if shows_picks or turn == seat else None for turn, each in picks]
        return {"picks": shown, "coin": int(state.coin) if shows_coin else None}

    def chance(state, draw):
        [state.coin] = draw([1, 1])

    form = authoring.ExtensiveForm(
        lambda view: f"{view['seat']} {view['coin']} {view['picks']}",
        jitable(lambda state: coin and state.moves == 0),
        chance,
        lambda state, view: [state.coin] * coin + state.picks[: state.moves].tolist(),
        lambda options: authoring.Limits(steps=3, outcomes=2, dense_reward=1),
    )
    rules = authoring.Rules(start, legal, apply, observe)
    seats = parts.get("options", authoring.Options).PLAYERS[-1]
    usual = {"record": authoring.record_dtype(FIELDS, seats=seats), "extensive_form": form}
    return authoring.Game(
        name=name,
        rules=rules._replace(resample=resample) if resample else rules,
        actions=["heads", "tails"],
        observation=SEEN,
        describe=describe,
        **{"has_chance": coin, **usual, **parts},
    )


DOORS = tiny_game("tiny_doors", find_the_door, options=AloneOrNot)
