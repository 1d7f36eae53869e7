"""The odds of a duel, as an observation tells them. Seats count on from the observer."""

from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Floats
from kyuuri_env.games.black_janken.observation import MY_TIE, SIGN_CHANCES, TARGET, TIE_WINS, TURN
from kyuuri_env.games.black_janken.rules import SEATS, SIGNS, beats


@jitable
def rival_steps(seen: Floats) -> int:
    """How many seats on the duel opponent sits."""
    return opponent_of(seen, 0) or 1


@jitable
def opponent_of(seen: Floats, player: int) -> int:
    """Of a player who is in the duel."""
    role = TARGET if seen[TURN + player] else TURN
    for steps in range(SEATS):
        if seen[role + steps]:
            return steps
    return 0


@jitable
def duel_result(sign: int, other: int, tie: float) -> float:
    return tie if sign == other else 1.0 if beats(sign, other) else -1.0


@jitable
def tie_value(seen: Floats) -> float:
    """What a tie is worth to the observer, if it is in the duel: 1, 0 or -1."""
    return float(2 * seen[MY_TIE] - seen[TIE_WINS])


@jitable
def edge_over(seen: Floats, sign: int, steps: int, tie: float) -> float:
    """The chance of winning less that of losing, against a random card of that seat's."""
    edge = 0.0
    for other in range(SIGNS):
        edge += seen[SIGN_CHANCES + steps * SIGNS + other] * duel_result(sign, other, tie)
    return edge
