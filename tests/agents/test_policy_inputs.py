"""Every kind of policy takes and refuses the same input."""

import numpy as np
import pytest
from support import FIXTURES

import kyuuri_agents
import kyuuri_env

KINDS = [
    ("kyuuri", "random"),
    ("kyuuri", "scripted:owl"),
    ("kyuuri", "owl"),
    ("kyuuri", "champion"),
    pytest.param(("kyuuri", "search:4"), marks=pytest.mark.slow),
    pytest.param(("kyuuri", FIXTURES / "sb3_v1.zip"), marks=pytest.mark.slow),
    ("karuta", "random@club"),
    ("karuta", "scripted:safe@novice"),
    ("karuta", "champion@expert"),
]


@pytest.fixture(params=KINDS, ids=lambda kind: getattr(kind[1], "name", kind[1]))
def asked(request):
    """A step, and each of a policy's ways to be asked about it."""
    game, name = request.param
    policy, games = kyuuri_agents.load(name, game), kyuuri_env.batch(game, 3, 0)
    step = games.reset()

    def act(observation, mask):
        views = {"views": games.views()[: len(mask)]} if name == "search:4" else {}
        return policy.act(observation, mask, np.random.default_rng(0), **views)

    return step, [act] if name == "search:4" else [act, policy.probabilities]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda seen, mask: (seen[0], mask[0]), r"takes observations \[N, \d+\]"),
        (lambda seen, mask: (seen[:2], mask), "takes observations"),
        (lambda seen, mask: (seen[:, 1:], mask), "takes observations"),
        (lambda seen, mask: (seen, mask[:, 1:]), "takes observations"),
        (lambda seen, mask: (None, mask), "takes observations"),
        (lambda seen, mask: ({"observation": seen}, mask), "arrays of numbers"),
        (lambda seen, mask: (seen * np.nan, mask), "NaN"),
        (lambda seen, mask: (seen, mask * [[1], [0], [1]]), "allows no action"),
        (lambda seen, mask: (seen, np.where(mask, 0, -np.inf)), "only 0 and 1"),
        (lambda seen, mask: (seen, np.where(mask, 1, np.nan)), "only 0 and 1"),
    ],
)
def test_bad_input_is_refused(asked, spoil, message):
    step, ways = asked
    for way in ways:
        with pytest.raises(ValueError, match=message):
            way(*spoil(step.observation, step.action_mask))


def test_lists_other_dtypes_and_empty_batches_are_taken(asked):
    step, ways = asked
    seen, mask = step.observation, step.action_mask
    for way in ways:
        expected = way(seen, mask)
        assert np.array_equal(way(seen.tolist(), mask.tolist()), expected)
        assert np.array_equal(way(np.asfortranarray(seen, float), mask == 1), expected)
        assert way(seen[:0], mask[:0]).shape == expected[:0].shape
