import copy
import itertools
import pickle
from collections import Counter
from math import comb, prod

import numpy as np
import pytest
from exact_support import Tabular
from support import TINY, positions, started

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.evaluation.replays import save_replays
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.loading import load_lineup
from kyuuri_env.core.contract.parts import ExtensiveForm
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.tree.explicit_chance import every_deal

# Long games, whose events outgrow a view. In the second, a seat seldom has a choice.
LONG = [("kyuuri", {}), ("kyuuri", {"hand_size": 2, "ranks": 2}), ("black_janken", {})]


def test_it_reads_as_the_game_went():
    fixed = {"hands": [[2, 6], [3, 4]], "leader": 1}
    env = started("kyuuri", fixed=fixed, num_players=2, hand_size=2)
    env.step(4 - 2)
    assert env.information_state("player_0") == "seat 0 holds 2 6 | scores 0 0 | 1 leads 1:4"


@pytest.mark.parametrize("name", ["kyuuri", "black_janken"])
def test_it_recalls_what_a_view_has_forgotten(name):
    env = started(name, 3, num_players=5)
    opening = env.information_state("player_0").split("|")[-1]
    *_, env = positions(env, 3)
    assert env.view("player_0")["events"][0]["number"] > 0
    text = env.information_state("player_0")
    assert text.split("|")[1 + (name == "kyuuri")].startswith(opening)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env.resample("player_0", 1)
    assert {each.information_state("player_0") for each in twins} == {text}
    with pytest.raises(ValueError, match="rebuilt from a late view"):
        kyuuri_env.from_view(name, env.view("player_0")).information_state("player_0")
    env.reset(seed=3)
    assert env.information_state("player_0").endswith(opening)


@pytest.mark.parametrize("name", ["kyuuri", "black_janken", "kuhn", "leduc"])
def test_after_resampling_the_others_know_their_new_cards(name):
    env = started(name)
    assert len({env.resample("player_0", n).information_state("player_1") for n in range(20)}) > 1


def test_a_sealed_card_shows_only_to_its_owner():
    fixed = {"hands": [["yellow rock", "yellow paper"]] * 3, "turn": 0}
    texts = []
    for card in (0, 2):
        env = started("black_janken", fixed=fixed, num_players=3)
        env.step(9)
        env.step(card)
        texts.append([env.information_state(agent) for agent in env.agents])
    assert [a == b for a, b in zip(*texts, strict=True)] == [False, True, True]


def test_a_game_without_the_part_says_so():
    with pytest.raises(ValueError, match="karuta-v1 has no information states"):
        started("karuta").information_state("player_0")


def test_a_hand_is_one_outcome_with_its_hypergeometric_probability():
    pack, found = [3, 0, 1, 2, 4], []
    form = ExtensiveForm(str, bool, lambda _, draw: found.append(draw(list(pack), 4)), list, list)
    chances = [chance for _, chance in every_deal(form, np.zeros(1, get_game("kuhn").record))]
    cards = np.repeat(range(5), pack).tolist()
    assert sorted(map(tuple, found)) == sorted(set(itertools.combinations(cards, 4)))
    for hand, chance in zip(found, chances, strict=True):
        ways = prod(comb(pack[kind], count) for kind, count in Counter(hand).items())
        assert chance == pytest.approx(ways / comb(10, 4))


class Checked(Tabular):
    """Compares each information state with the view that comes with it."""

    needs_views = True

    def act(self, observation, action_mask, rng, information_states, views):
        for text, view in zip(information_states, views, strict=True):
            assert text.startswith(f"seat {view['seat']} ")
            count = view["deal"] + 2 if "deal" in view else view["turns"] + 1
            assert text.count("|") == count
            self.has_outgrown_a_view = view["events"][0]["number"] > 0 or self.has_outgrown_a_view
        return super().act(observation, action_mask, rng, information_states)

    has_outgrown_a_view = False


def in_evaluation(policy, name, options, _):
    kyuuri_agents.evaluate(name, policy, "random", games=8, **options)


def in_a_single_seat(policy, name, options, _):
    env = kyuuri_env.vector_env(name, 2, policy, **options)
    env.reset(seed=0)
    for _ in range(90):
        env.step(np.argmax(env.action_masks(), axis=1))


def in_matches(policy, name, options, folder):
    game = get_game(name)
    save_replays(folder, load_lineup(game, options, policy), 2, 0)


def in_a_league(policy, name, options, folder):
    settings = {**TINY, "num_envs": 4, "rollout_steps": 100, "steps": 1000, "eval_every": 9}
    named = {"opponents": ["mine"], "policies": {"mine": policy}}
    kyuuri_training.train(name, folder / "run", options=options, **named, **settings)


@pytest.mark.parametrize(("name", "options"), LONG)
@pytest.mark.parametrize(
    "place",
    [
        in_evaluation,
        in_a_single_seat,
        in_matches,
        pytest.param(in_a_league, marks=pytest.mark.slow),
    ],
)
def test_a_policy_gets_them_whole(place, name, options, tmp_path):
    policy = Checked()
    place(policy, name, options, tmp_path)
    assert policy.has_outgrown_a_view


@pytest.mark.slow
def test_a_policys_style_is_measured_with_them(poker):
    policy = Tabular()
    [style] = measure_styles(poker[0], poker[0].options(), [policy], 0)
    assert 0 < style["entropy"] < 1
    assert len(set(policy.seen)) == 12
