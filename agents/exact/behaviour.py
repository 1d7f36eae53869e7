"""What a policy plays in each information set."""

import functools

import numpy as np

from kyuuri_agents.exact.information_sets import InformationSets
from kyuuri_env.core.asking import Question, ask_behaviour, forget, new_episodes
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.policy import Policy, name_of, needs_episodes
from kyuuri_env.core.types import Doubles, Ints, Seeds

NO_SET = -1
_SETS_AT_ONCE = 4096
# In a tiny game, a policy that draws for each episode could agree with itself by luck.
_FEWEST_EPISODES = 1024
_ROUNDING = 1e-4


def earlier_sets(sets: InformationSets) -> Ints:
    """Where each set's seat made its previous choice, or NO_SET."""
    return np.searchsorted(sets.first_sequences, sets.parents, side="right") - 1


def fill_behaviour(sets: InformationSets, policy: Policy, chosen: Ints, out: Doubles) -> None:
    """Writes the chance of each action in the `chosen` sets, by its sequence."""
    earlier = earlier_sets(sets) if needs_episodes(policy) else np.full(len(sets), NO_SET)
    # A policy with memory is taken through each line of play from its first decision.
    last_ones = np.setdiff1d(chosen, earlier)
    if needs_episodes(policy) and len(last_ones):
        last_ones = last_ones.repeat(-(-_FEWEST_EPISODES // len(last_ones)))
    for start in range(0, len(last_ones), _SETS_AT_ONCE):
        lines = [last_ones[start : start + _SETS_AT_ONCE]]
        while (before := np.where(lines[0] == NO_SET, NO_SET, earlier[lines[0]])).max() != NO_SET:
            lines.insert(0, before)
        sequences, chances = _answers(sets, policy, lines)
        out[sequences] = chances
        for answer in (chances, _answers(sets, policy, lines)[1]):
            if (gap := np.abs(answer - out[sequences]).max()) > _ROUNDING:
                raise InputError(
                    f"{name_of(policy)} has no exact NashConv: asked twice about one line of play,"
                    f" it gave probabilities that differ by {gap:.3g}. They must follow from what"
                    " its seat has seen, and not from a random draw or the episode's number"
                )


def _answers(sets: InformationSets, policy: Policy, lines: list[Ints]) -> tuple[Ints, Doubles]:
    """The sequences along some lines, each a fresh episode, and the chances that it gives them."""
    episodes, sequences, chances = new_episodes(len(lines[0])), [], []
    firsts = np.array(sets.first_sequences, np.int64)
    try:
        for step in lines:
            asked = step[step != NO_SET]
            mask = sets.masks(asked) != 0
            sequences.append((firsts[asked, None] + mask.cumsum(axis=1) - 1)[mask])
            chances.append(_chances(sets, policy, asked, episodes[step != NO_SET])[mask])
    finally:
        forget(policy, episodes)
    return np.concatenate(sequences), np.concatenate(chances)


def _chances(sets: InformationSets, policy: Policy, asked: Ints, episodes: Seeds) -> Doubles:
    records, mask = sets.records(asked), sets.masks(asked)
    question = Question(
        sets.observations(records),
        mask,
        functools.partial(sets.views, asked),
        episodes.copy,
        functools.partial(sets.recalled_views, asked),
        records.copy,
    )
    return ask_behaviour(policy, sets.game, question)
