"""Checks that a game's information states and chance agree with its rules."""

from collections import Counter, defaultdict

import numpy as np
from scipy.stats import binom

from kyuuri_env.core.contract.game import nothing_to_resample
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.tree.explicit_chance import Outcomes
from kyuuri_env.core.tree.history import History, unseen_step
from kyuuri_env.testing.playing import Fault, Perception, Position, random_play, random_positions

_POSITIONS_BETWEEN_REPLAYS = 7
_FALSE_ALARM = 1e-9  # for each outcome


def check_all(episode: Episode, count: int, seed: int) -> None:
    _check_information_states(episode, count, seed)
    _check_histories(episode, count, seed)
    _check_probabilities(episode, 2 * count, seed)
    if episode.game.rules.resample is nothing_to_resample:
        _check_no_draw_is_hidden(episode)


def _check_no_draw_is_hidden(episode: Episode) -> None:
    node = unseen_step(History.root(episode.game, episode.options))
    if node and node.next_card:
        raise Fault(
            "`chance` draws something that the next seat's view does not show, and the game has no"
            " `resample`, so search would see it. Show it, or redraw it in `resample`."
        )


def _check_information_states(episode: Episode, count: int, seed: int) -> None:
    """One information state must mean one present, and one past, for its seat."""
    meanings: dict[tuple[int, str], tuple[object, object]] = {}
    for number, position in enumerate(random_positions(episode, count, seed)):
        if not position.moves:
            pasts: dict[int, tuple[str, int]] = {}
        seat = max(episode.to_act, 0)
        text = _information_state(position, episode, seat)
        if text != _information_state(position, episode.resample(seat, number), seat):
            raise position.fault(
                f"`information_state` leaks hidden information: seat {seat}'s {text!r} changes"
                " when `resample` redraws what it cannot know."
            )
        if episode.to_act == NOBODY:
            continue
        past = pasts.get(seat)
        own_last = past and (past[0], position.moves[past[1]])
        pasts[seat] = text, len(position.moves)
        observation, mask, _ = Perception.of(episode, seat)
        present = observation.tobytes(), mask.tobytes()
        meant = meanings.setdefault((seat, text), (present, own_last))
        if meant[0] != present:
            raise position.fault(
                f"`information_state` gives {text!r} in two positions whose observations or masks"
                " differ. It must hold all that the seat knows."
            )
        if meant[1] != own_last:
            raise position.fault(
                f"`information_state` lacks perfect recall: it gives {text!r} after the seat's"
                f" decision {meant[1]}, and also after {own_last}."
            )


def _information_state(position: Position, episode: Episode, seat: int) -> str:
    try:
        text = episode.information_state(seat)
    except InputError as error:
        raise position.fault(f"{error}.") from None
    if not isinstance(text, str):
        raise position.fault("`information_state` must return a string.")
    return text


def _check_histories(episode: Episode, count: int, seed: int) -> None:
    """Explicit chance must reach the very positions that the seed and `resample` give."""
    root, limits = (
        History.root(episode.game, episode.options),
        episode.game.form.limits(episode.options),
    )
    for number, position in enumerate(random_positions(episode, count, seed)):
        if number % _POSITIONS_BETWEEN_REPLAYS and episode.to_act != NOBODY:
            continue
        # After the end, other hidden cards might have given another result.
        other = episode.resample(number % episode.options.num_players, number)
        for each in (episode,) if episode.to_act == NOBODY else (episode, other):
            nodes, steps = _replayed(position, each, root)
            seats, node = range(episode.options.num_players), nodes[-1]
            moves = [step for at, step in zip(nodes, steps, strict=False) if not at.next_card]
            if (
                node.next_card
                or (each is episode and moves != position.moves)
                or any(node.recalled_view(seat) != each.recalled_view(seat) for seat in seats)
                or any(not np.array_equal(node.observe(seat), each.observe(seat)) for seat in seats)
            ):
                raise position.fault(
                    f"`history` gives the steps {steps}, and with `is_chance` and `chance` those"
                    " lead to another position."
                )
        cards = [at.legal_steps[-1] + 1 for at in nodes if at.next_card]
        reward = np.abs(node.returns()).max() * node.states["dense"][0] * (1 - 1e-5)
        found = len(steps), max(cards, default=0), reward, len(node.event_rows())
        for name, value, limit in zip(limits._fields, found, limits, strict=True):
            if value > limit:
                raise position.fault(f"`limits` gives {name}={limit}, and here it is {value:g}.")


def _replayed(
    position: Position, episode: Episode, root: History
) -> tuple[list[History], list[int]]:
    steps = [
        int(each) for each in episode.game.form.history(episode.record, episode.recalled_view(0))
    ]
    nodes = [root]
    for number, step in enumerate(steps):
        if step not in nodes[-1].legal_steps:
            who = "`chance` can draw" if nodes[-1].next_card else "the seat to act can play"
            raise position.fault(
                f"`history` gives the steps {steps}, but after {number} of them {who} only"
                f" {nodes[-1].legal_steps}. Check `history`, `is_chance` and `chance`."
            )
        nodes.append(nodes[-1].child(step))
    return nodes, steps


def _check_probabilities(episode: Episode, count: int, seed: int) -> None:
    """Counts the cards that seeds give, wherever `chance` states the same probabilities."""
    root = History.root(episode.game, episode.options)
    drawn: defaultdict[Outcomes, Counter[int]] = defaultdict(Counter)
    steps_seen = 0
    while steps_seen < 4 * count:
        *_, position = random_play(episode, seed := seed + 1)
        nodes, steps = _replayed(position, episode, root)
        steps_seen += len(steps)
        for node, step in zip(nodes, steps, strict=False):
            if node.next_card:
                drawn[node.next_card.outcomes][step] += 1
    for outcomes, counts in drawn.items():
        for card, chance in outcomes:
            law = counts.total(), chance
            if min(binom.cdf(counts[card], *law), binom.sf(counts[card] - 1, *law)) < _FALSE_ALARM:
                raise Fault(
                    f"`chance` gives the outcome {card} the probability {chance:.3f}, but the rules"
                    f" drew it from the seed {counts[card]} times in {counts.total()}."
                )
