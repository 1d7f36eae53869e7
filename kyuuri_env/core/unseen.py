"""Looks in a game's tree for a step that the next seat to act has not seen."""

import numpy as np

from kyuuri_env.core.history import History
from kyuuri_env.core.record import NOBODY

_NODES_TRIED = 200


def unseen_step(root: History) -> History | None:
    """A node at which two steps make different positions that look alike, if play finds one."""
    rng, node = np.random.default_rng(0), root
    for _ in range(_NODES_TRIED):
        children = [node.child(step) for step in rng.permutation(node.legal_steps)[:2].tolist()]
        if len(children) == 2 and _look_alike(*map(_next_decision, children)):
            return node
        node = children[0] if children and children[0].to_act != NOBODY else root
    return None


def _next_decision(node: History) -> History:
    while node.next_card:
        node = node.child(node.legal_steps[0])
    return node


def _look_alike(one: History, other: History) -> bool:
    seat = one.to_act
    if seat == NOBODY or one.states.tobytes() == other.states.tobytes():
        return False
    return one.recalled_view(seat) == other.recalled_view(seat)
