"""What OpenSpiel's players see: observations and information states, as strings and tensors."""

import math
from typing import Any, Protocol

import numpy as np
import pyspiel

from kyuuri_env.core.errors import InputError, short_repr, whole
from kyuuri_env.core.tree.history import History

_PER_EVENT_VALUE = 1 / 16  # Seats, cards and scores so lie near the range of other features.


class _State(Protocol):
    node: History


def observer_of(root: History, kind: Any, parameters: object) -> "Observer | None":
    """None for any kind but one seat's own, which is how OpenSpiel says that a game lacks it."""
    if not isinstance(kind, pyspiel.IIGObservationType):
        # Without a kind, OpenSpiel's C++ passes the parameters first.
        kind, parameters = pyspiel.IIGObservationType(perfect_recall=False), kind or parameters
    if parameters:
        raise InputError(f"an observation takes no parameters, not {short_repr(parameters)}")
    is_a_seats = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
    return Observer(root, kind.perfect_recall) if is_a_seats else None


class Observer:
    """The tensor holds the seat and its observation, and with perfect recall also every event.

    While chance draws, a seat sees what it saw before the last move.
    """

    def __init__(self, root: History, recalls: bool) -> None:
        game, self._recalls, self._players = root.game, recalls, root.options.num_players
        shapes: dict[str, tuple[int, ...]] = {
            "seat": (root.options.num_players,),
            "observation": (game.observation.size,),
        }
        if self._recalls and (events := game.form.limits(root.options).events):
            values = game.record["events"].shape[1] - 1
            shapes["events"] = events, len(game.events.kinds) + values
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: _State, seat: int) -> None:
        seat = whole("the player", seat, 0, self._players - 1)
        self.tensor.fill(0)
        self.dict["seat"][seat] = 1
        if not (node := _last_seen(state.node)):
            return
        self.dict["observation"][:] = node.observe(seat)
        if "events" in self.dict:
            rows, kinds = node.event_rows(), len(node.game.events.kinds)
            self.dict["events"][np.arange(len(rows)), rows[:, 0]] = 1
            values = np.array([len(each) for each in node.game.events.kinds.values()])
            # Only the declared values are in a view, and so public.
            is_used = np.arange(rows.shape[1] - 1) < values[rows[:, :1]]
            self.dict["events"][: len(rows), kinds:] = rows[:, 1:] * is_used * _PER_EVENT_VALUE

    def string_from(self, state: _State, seat: int) -> str:
        seat = whole("the player", seat, 0, self._players - 1)
        if not (node := _last_seen(state.node)):
            return f"seat {seat} waits for the deal"
        seen = node.information_state(seat) if self._recalls else node.game.text_of(node.view(seat))
        return f"{seen} | chance draws" if state.node.next_card else seen


def _last_seen(node: History) -> History | None:
    return node.before_chance if node.next_card else node
