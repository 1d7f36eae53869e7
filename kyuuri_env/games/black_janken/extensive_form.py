"""Black Janken's information states and chance."""

import numpy as np

from kyuuri_env.core.contract.parts import Draw, ExtensiveForm, Limits
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import State
from kyuuri_env.games.black_janken import rules
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    CARDS,
    KINDS,
    LAY,
    NAME_FIRST,
    NO_CARD,
    PUSH,
    SIGNS,
    JankenOptions,
)
from kyuuri_env.games.black_janken.view import JankenView

# Which black cards join is hidden, so a hand draws just "black", and then each one's sign.
_SOME_BLACK = BLACK * SIGNS
_DRAWN = [*CARDS[:_SOME_BLACK], "a black card"]
_MOST_IN_A_TURN = 4  # moves, and events


def information_state(view: JankenView) -> str:
    """Cards leave and enter a hand in public, so the duels also tell what the seat was dealt."""
    hands = " / ".join(", ".join(hand) for hand in view["hands"])
    words = [f"seat {view['seat']} sees {hands}"]
    for event in view["events"]:
        if event["type"] == "turn":
            words.append(f"| {event['seat']}")
        elif event["type"] == "name":
            words.append(f"names {event['target']}")
        elif event["type"] == "duel":
            words.append(f"({event['card']}, {event['target_card']})")
        elif event["type"] in ("lay", "push"):
            words.append(event["type"])
    if view["phase"] == "show" and view["to_act"] == view["target"]:
        words.append(f"({view['sealed'] or 'sealed'})")
    return " ".join(words)


@jitable
def is_chance(state: State) -> bool:
    return bool(state.turns == 0 and state.phase == rules.NAMING)


def chance(state: State, draw: Draw) -> None:
    players, hands = int(state.players), state.hands
    [first] = draw([1] * players, 1, [f"seat {seat} starts" for seat in range(players)])
    state.event_count = 0
    rules.open_turn(state, first)
    pack = [*np.repeat(state.copies[:BLACK], SIGNS).tolist(), int(state.blacks)]
    signs = [1] * SIGNS
    for seat in range(players):
        size = len(range((seat - first) % players, state.dealt, players))
        cards = draw(pack, size, _DRAWN)
        blacks = draw(signs, cards.count(_SOME_BLACK), CARDS[_SOME_BLACK:])
        cards[size - len(blacks) :] = [_SOME_BLACK + sign for sign in blacks]
        hands[seat] = np.bincount(cards, minlength=KINDS)


def history(state: State, view: JankenView) -> list[int]:
    players, dealt = int(state.players), state.hands + state.laid
    moves: list[int] = []
    if state.black_card != NO_CARD:
        dealt[state.to_act, state.black_card] += 1
    for event in view["events"]:
        if event["type"] == "name":
            moves.append(NAME_FIRST - 1 + (event["target"] - event["seat"]) % players)
        elif event["type"] == "duel":
            moves += [CARDS.index(event["card"]), CARDS.index(event["target_card"])]
        elif event["type"] == "push":
            moves.append(PUSH)
            dealt[event["seat"], CARDS.index(event["card"])] += 1
            dealt[event["to"], CARDS.index(event["card"])] -= 1
        elif event["type"] == "lay" and CARDS.index(event["card"]) >= _SOME_BLACK:
            is_last_card = event is view["events"][-1] and view["winners"]
            moves += [] if is_last_card else [LAY]
    if state.sealed != NO_CARD:
        moves.append(int(state.sealed))

    steps = [view["events"][0]["seat"]]
    for hand in dealt[:players]:
        cards = np.repeat(np.arange(KINDS), hand).tolist()
        steps += [min(card, _SOME_BLACK) for card in cards]
        steps += [card - _SOME_BLACK for card in cards if card >= _SOME_BLACK]
    return steps + moves


def limits(options: JankenOptions) -> Limits:
    played = _MOST_IN_A_TURN * options.max_turns
    return Limits(
        steps=1 + SIGNS * (options.yellows + options.whites) + 2 * options.blacks + played,
        outcomes=len(_DRAWN),
        dense_reward=2 * rules.REWARD_PER_CARD * options.max_turns,
        events=played,
    )


FORM = ExtensiveForm(
    information_state,
    is_chance,
    chance,
    history,
    limits,
    small={
        "num_players": 2,
        "yellows": 1,
        "whites": 1,
        "blacks": 1,
        "hand_size": 2,
        "max_turns": 3,
    },
)
