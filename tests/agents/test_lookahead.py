"""`POLICY+search`."""

import dataclasses

import numpy as np
import pytest
from exact_support import SMALL_KYUURI
from support import positions, started

import kyuuri_agents
from kyuuri_agents.search import move_values
from kyuuri_agents.search.imagining import ByProbabilities
from kyuuri_env.core.contract.parts import SearchPlan
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.games.kyuuri import typed_view
from kyuuri_env.games.kyuuri.rules import TWO


def searched(policy, env):
    agent = env.agent_selection
    seen = env.observe(agent)
    return policy.probabilities(
        seen["observation"][None], seen["action_mask"][None], views=[env.view(agent)]
    )


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_it_sees_only_its_own_view(game):
    policy = kyuuri_agents.load("champion+search:4", game)
    for env in positions(started(game), limit=14):
        other = env.resample(env.agent_selection, seed=1)
        assert np.array_equal(searched(policy, env), searched(policy, other))


class Highest:
    def probabilities(self, observation, action_mask):
        actions = np.arange(action_mask.shape[1])
        return np.eye(len(actions), dtype=np.float32)[(action_mask * (actions + 1)).argmax(axis=1)]


def test_hidden_cards_are_weighted_by_the_moves_that_were_made():
    """A leader who likes its highest card, and led a 9, is unlikely to hold a higher one."""
    game, view = get_game("kyuuri"), typed_view("2 3 4 5 6 7", played="9")
    rng, own = np.random.default_rng(0), kyuuri_agents.load("random", game)

    def chance_of_a_higher_card(policy):
        draws = ByProbabilities.of(own, game, [view], [[own, own, policy]], rng).draw(2000, rng)
        return draws.weights @ draws.lines.worlds.states["hands"][:, 3, 10 - TWO :].any(axis=1)

    assert chance_of_a_higher_card(kyuuri_agents.load("random", game)) > 0.9
    assert chance_of_a_higher_card(Highest()) < 0.7


def test_it_mends_a_weak_policy_without_a_critic():
    plain, better = kyuuri_agents.compare(
        "kyuuri", ["random", "random+search:16"], "random", games=600, **SMALL_KYUURI
    ).results
    assert better.difference_low > 0.05 and plain.low < 0.5 < plain.high


@pytest.mark.slow
def test_it_mends_a_weak_policy_with_the_shipped_critic():
    result = kyuuri_agents.compare("kyuuri", ["frog", "frog+search:16"], "frog", games=160)
    assert result.results[1].difference_low > 0


def test_it_needs_no_search_plan():
    bare = dataclasses.replace(get_game("kyuuri"), name="bare", search=SearchPlan(), checkpoints={})
    result = kyuuri_agents.evaluate(bare, "random+search:50", "random", games=600, **SMALL_KYUURI)
    assert result.low > 0.5


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [
        ("karuta", "champion+search", "a view does not rebuild"),
        ("kyuuri", "champion+search:0", "from 1 to"),
        ("kyuuri", "champion+search:many", "whole number"),
        ("kyuuri", "search+search", "cannot have its"),
        ("kyuuri", "wol+search", "no policy 'wol'"),
    ],
)
def test_what_it_refuses(game, name, message):
    with pytest.raises(InputError, match=message):
        kyuuri_agents.load(name, game)


def test_many_samples_are_searched_a_few_at_a_time(monkeypatch):
    view, sizes = typed_view("2 5 9 Q K A"), []
    whole = kyuuri_agents.analyze(view, "owl", samples=1000)
    monkeypatch.setattr(move_values, "_DRAWS_AT_ONCE", 64)
    draw = ByProbabilities.draw
    monkeypatch.setattr(
        ByProbabilities, "draw", lambda *given: sizes.append(given[1]) or draw(*given)
    )
    in_parts = kyuuri_agents.analyze(view, "owl", samples=1000)
    assert (max(sizes), sum(sizes)) == (64, 1000)
    for move in whole.moves:
        other = in_parts.of(move.action)
        assert other.win_share == pytest.approx(move.win_share, abs=6 * move.error)
        assert other.error == pytest.approx(move.error, rel=0.5)
