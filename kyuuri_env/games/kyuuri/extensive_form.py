"""Kyuuri's information states and chance."""

import numpy as np

from kyuuri_env.core.contract.parts import Draw, ExtensiveForm, Limits
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import State
from kyuuri_env.games.kyuuri.rules import ACE, LIMIT, RANK_NAMES, RANKS, TRICKS, TWO, KyuuriOptions
from kyuuri_env.games.kyuuri.view import KyuuriView, pack_of, set_first_leader

_CARDS = [f"card {name}" for name in RANK_NAMES.values()]


def information_state(view: KyuuriView) -> str:
    """Every card of an earlier deal was played, so the plays also tell what the seat held."""
    hand = " ".join(RANK_NAMES[rank] for rank in view["hand"]) or "nothing"
    words = [f"seat {view['seat']} holds {hand} | scores", *map(str, view["scores"])]
    for event in view["events"]:
        if event["type"] == "deal":
            words.append(f"| {event['leader']} leads")
        elif event["type"] == "play":
            words.append(f"{event['seat']}:{RANK_NAMES[event['rank']]}")
    return " ".join(words)


@jitable
def is_chance(state: State) -> bool:
    return bool(state.trick == state.first_trick and state.to_match == 0)


def chance(state: State, draw: Draw) -> None:
    players, pack, hands = int(state.players), pack_of(state).tolist(), state.hands
    if state.deal == 0:
        [leader] = draw([1] * players, 1, [f"seat {seat} leads" for seat in range(players)])
        set_first_leader(state, leader)
    for seat in state.playing.nonzero()[0]:
        cards = draw(pack, TRICKS - int(state.first_trick), _CARDS)
        hands[seat] = np.bincount(cards, minlength=RANKS)


def history(state: State, view: KyuuriView) -> list[int]:
    deals: list[list[tuple[int, int]]] = []
    for event in view["events"]:
        if event["type"] == "deal":
            deals.append([])
        elif event["type"] == "play":
            deals[-1].append((event["seat"], event["rank"] - TWO))
    held = [
        (seat, card)
        for seat in range(state.players)
        for card in np.repeat(np.arange(RANKS), state.hands[seat]).tolist()
    ]
    steps = [view["events"][0]["leader"]]
    for plays in deals:
        dealt = sorted(plays + held if plays is deals[-1] else plays)
        steps += [card for _, card in dealt + plays]
    return steps


def limits(options: KyuuriOptions) -> Limits:
    players, tricks, deals = options.num_players, options.hand_size, options.most_deals
    return Limits(
        steps=1 + deals * 2 * players * tricks,
        outcomes=RANKS,
        dense_reward=(LIMIT - 1 + ACE) / LIMIT,
        events=deals * (1 + tricks * (players + 1) + 2 * players),
    )


FORM = ExtensiveForm(
    information_state,
    is_chance,
    chance,
    history,
    limits,
    small={"num_players": 2, "hand_size": 3, "ranks": 5, "suits": 2, "deals": 1},
)
