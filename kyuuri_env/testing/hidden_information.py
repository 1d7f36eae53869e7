"""Checks that a seat is told all that is public, and nothing else.

`resample` defines what a seat cannot know: whatever it changes must not show to that seat.
"""

import copy

import numpy as np

from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.types import View
from kyuuri_env.testing.playing import Fault, Perception, Position, features_at, random_positions

_SIBLINGS = 8
_LEAK = "leaks hidden information, such as another seat's hand"


def check_resampling(episode: Episode, count: int, seed: int) -> None:
    changes_secrets = False
    for number, position in enumerate(random_positions(episode, count, seed)):
        for seat in {number % episode.options.num_players, max(episode.to_act, 0)}:
            other = episode.resample(seat, number)
            _check_unnoticed(position, other, seat)
            changes_secrets |= not np.array_equal(episode.secrets(seat), other.secrets(seat))
    if episode.game.secrets.size and not changes_secrets:
        raise Fault(
            "`resample` never changes what `secrets` writes, so it hands the true hidden cards to"
            " whoever calls it. Draw them afresh from state.seed."
        )


def _check_unnoticed(position: Position, other: Episode, seat: int) -> None:
    episode = position.episode
    if other.to_act != episode.to_act:
        raise position.fault("`resample` changes whose turn it is.")
    before, after = Perception.of(episode, seat), Perception.of(other, seat)
    features = features_at(episode.game.observation, before.observation != after.observation)
    keys = ", ".join(f"`{key}`" for key in _differing_keys(before.view, after.view))
    fields = ", ".join(f"`{name}`" for name in _differing_fields(episode, other))
    redrawing = f"when `resample` redraws {fields or 'the seed'}"
    if features and keys:
        raise position.fault(
            f"`resample` changes what seat {seat} sees: the observation's {features} and the view's"
            f" {keys} change {redrawing}. Redraw only what the seat cannot know. If it should not"
            f" know these, then the game {_LEAK}."
        )
    shown = {
        "observe": features and f"the feature {features}",
        "legal": "" if np.array_equal(before.mask, after.mask) else "the mask",
        "describe": keys and f"the view's {keys}",
    }
    for rule, what in shown.items():
        if what:
            raise position.fault(
                f"`{rule}` {_LEAK}: for seat {seat}, {what} changes {redrawing}. If the seat may"
                " know that, then `resample` changes what the seat sees, and must leave it alone."
            )


def _differing_keys(one: View, other: View) -> list[str]:
    return [key for key, value in one.items() if other.get(key) != value]


def _differing_fields(one: Episode, other: Episode) -> list[str]:
    names = [name for name in one.game.record.names or () if name != "seed"]
    return [name for name in names if not np.array_equal(one.record[name], other.record[name])]


def check_public_moves_show(episode: Episode, count: int, seed: int) -> None:
    """Two moves that a seat can tell apart in its view must differ in its observation too."""
    if not episode.game.policies_see_views:  # There, an observation loses detail by design.
        return
    for position in random_positions(episode, count, seed):
        legal = (
            []
            if episode.to_act == NOBODY
            else np.flatnonzero(episode.mask(episode.to_act)).tolist()
        )
        seen: dict[tuple[int, bytes, bytes], tuple[int, View]] = {}
        for action in legal[:_SIBLINGS]:
            sibling = copy.deepcopy(episode)
            sibling.step(action)
            if sibling.to_act == NOBODY:
                continue
            observation, mask, view = Perception.of(sibling, sibling.to_act)
            key = sibling.to_act, observation.tobytes(), mask.tobytes()
            earlier, earlier_view = seen.setdefault(key, (action, view))
            if keys := set(_differing_keys(view, earlier_view)) - {"events"}:
                raise position.fault(
                    f"`observe` leaves out something public: seat {sibling.to_act} gets the same"
                    f" observation after action {earlier} as after action {action}, although its"
                    f" view's `{min(keys)}` differs."
                )
