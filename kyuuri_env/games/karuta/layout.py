"""The usual way to lay out cards: at the edges, with the shortest kimariji nearest."""

from kyuuri_env.core.compiled import jitable
from kyuuri_env.core.types import Int8s
from kyuuri_env.games.karuta.geometry import COLUMNS, NOWHERE, ROWS, SIDE, from_edge


@jitable
def place_score(kimariji: int, place: int) -> float:
    """How well one of a seat's own places suits a card with a kimariji of that length."""
    best_row = max(ROWS - kimariji, 0)
    # A one-mora card would sooner lie mid-row than leave the nearest row.
    row_weight = COLUMNS if kimariji == 1 else 1.4
    on_the_right = place % COLUMNS >= COLUMNS // 2
    return (
        -from_edge(place)
        - row_weight * abs(place % SIDE // COLUMNS - best_row)
        + 0.1 * on_the_right
    )


@jitable
def usual_place(cards: Int8s, seat: int, kimariji: int) -> int:
    best = NOWHERE
    for place in range(seat * SIDE, (seat + 1) * SIDE):
        if not cards[place] and (
            best == NOWHERE or place_score(kimariji, place) > place_score(kimariji, best)
        ):
            best = place
    return best
