"""A policy of your own. From the repository root:

    kyuuri evaluate kyuuri examples.my_policy:HighCardsFirst

Any object with `act` will do, in `kyuuri_agents.evaluate` and as one of `opponents` too.
"""

import numpy as np


class HighCardsFirst:
    """Sheds its highest legal card, so as to keep a low one for the last trick."""

    def act(self, observation, action_mask, rng):
        """Chooses for N positions at once: [N, D] and [N, A] give [N] legal actions.

        docs/kyuuri.md lays out `observation`. Draw any randomness from `rng`, a numpy Generator,
        so that a seed repeats the evaluation.
        """
        ranks = np.arange(2, 15)  # Action 0 plays a two, and action 12 an ace.
        return np.where(action_mask, ranks, 0).argmax(axis=1)
