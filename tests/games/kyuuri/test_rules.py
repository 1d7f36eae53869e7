import collections

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kyuuri_reference import Kyuuri
from support import everything, is_over, legal_actions, perceived, positions, random_action, started

from kyuuri_env.games.kyuuri.observation import OBSERVATION

HANDS = [[2, 5, 9, 9, 12, 14], [3, 4, 9, 10, 11, 13], [6, 6, 7, 8, 9, 13]]


def table(hands=HANDS, scores=(0, 0, 0), **options):
    fixed = {"hands": hands, "scores": scores, "leader": 0}
    return started("kyuuri", 0, fixed, num_players=len(hands), **options)


def play(env, *ranks):
    for rank in ranks:
        env.step(rank - 2)
    return env


def play_highest(env, cards):
    for _ in range(cards):
        env.step(legal_actions(env)[-1])
    return env.view("player_0")


def legal_ranks(env):
    return [action + 2 for action in legal_actions(env)]


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 2**64 - 1),
    scores=st.lists(st.integers(0, 29), min_size=3, max_size=7),
    follow=st.sampled_from(["highest", "previous"]),
)
def test_the_compiled_rules_match_the_reference(seed, scores, follow):
    env = started("kyuuri", seed, {"scores": scores}, num_players=len(scores), follow=follow)
    reference = Kyuuri(scores, env.view("player_0")["to_act"], follow)
    rng = np.random.default_rng(seed)
    while True:
        views = [env.view(agent) for agent in env.agents]
        if reference.needs_deal():
            reference.deal([view["hand"] for view in views])
        assert [view["hand"] for view in views] == [sorted(hand) for hand in reference.hands]
        assert views[0]["scores"] == reference.scores
        assert views[0]["out"] == [score >= 30 for score in reference.scores]
        assert views[0]["plays"] == reference.plays
        assert views[0]["to_act"] == reference.to_act()
        assert views[0]["winners"] == reference.winners
        if is_over(env):
            break
        assert set(legal_ranks(env)) == reference.legal_ranks()
        action = random_action(env, rng)
        env.step(action)
        reference.play(action + 2)


def test_a_follower_matches_the_highest_card_or_plays_its_lowest():
    assert legal_ranks(table()) == [2, 5, 9, 12, 14]
    assert legal_ranks(play(table(), 9)) == [3, 9, 10, 11, 13]
    assert legal_ranks(play(table(), 9, 3)) == [6, 9, 13]


def test_following_the_previous_card_does_not_change_who_takes_the_trick():
    env = play(table(follow="previous"), 9, 3)
    assert legal_ranks(env) == [6, 7, 8, 9, 13]
    assert play(env, 7).agent_selection == "player_0"


def test_the_last_of_equal_cards_takes_the_trick():
    assert play(table(), 9, 9, 9).agent_selection == "player_2"


SAME_HANDS = [[5, 6, 7, 8, 9, 10]] * 3


@pytest.mark.parametrize(
    ("scores", "winners", "rewards"),
    [
        ([25, 27, 29], [0], [1, -0.5, -0.5]),
        ([26, 26, 29], [0, 1], [0.25, 0.25, -0.5]),
        ([25, 3, 2], [2], [-0.5, -0.5, 1]),
    ],
)
def test_all_who_tie_the_last_trick_score_it_and_the_lowest_score_wins(scores, winners, rewards):
    env = table(SAME_HANDS, scores)
    view = play_highest(env, 18)
    assert view["scores"] == [score + 5 for score in scores]
    assert view["winners"] == winners
    assert list(env.rewards.values()) == rewards


def test_dense_reward_is_the_penalty_over_thirty():
    env = table([*SAME_HANDS[:2], [2, 6, 7, 8, 9, 10]], reward="dense")
    assert play_highest(env, 18)["scores"] == [5, 5, 0]
    assert list(env.rewards.values()) == pytest.approx([-5 / 60, -5 / 60, 5 / 30])


def test_a_forfeit_is_shared_only_by_those_still_in():
    env = table([*SAME_HANDS, [2, 6, 7, 8, 9, 10]], [29, 0, 0, 0], on_illegal="forfeit")
    view = play_highest(env, 24)
    assert view["out"] == [True, False, False, False]
    env.step(next(action for action in range(13) if action not in legal_actions(env)))
    assert env.view("player_0")["winners"] == sorted({1, 2, 3} - {view["to_act"]})


def test_a_deal_depends_only_on_the_seed_its_number_and_the_seat():
    dealt = {}
    repeats = 0
    for way in range(4):
        for env in positions(started("kyuuri", 9, num_players=5), seed=way):
            view = env.view("player_3")
            if not view["plays"] and view["hand"]:
                repeats += view["deal"] in dealt
                assert dealt.setdefault(view["deal"], view["hand"]) == view["hand"]
    assert repeats > 8


def test_cards_and_the_first_leader_are_dealt_evenly():
    views = [started("kyuuri", seed).view("player_3") for seed in range(1300)]
    ranks = collections.Counter(rank for view in views for rank in view["hand"])
    leaders = collections.Counter(view["to_act"] for view in views)
    assert all(abs(ranks[rank] - 600) < 85 for rank in range(2, 15))
    assert all(abs(leaders[seat] - 325) < 55 for seat in range(4))


def test_events_reach_back_to_the_previous_deal_at_the_largest_table():
    for env in positions(started("kyuuri", num_players=7)):
        view = env.view("player_0")
        deals = [event["deal"] for event in view["events"] if event["type"] == "deal"]
        assert max(view["deal"] - 1, 0) in deals


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"hands": HANDS[:2]}, "hands must be a list of 3"),
        ({"hands": [HANDS[0], HANDS[1], [2, 3]]}, r"hands\[2\] must be a list of 6"),
        ({"hands": [[2, 2, 2, 2, 2, 3], *HANDS[1:]]}, "4 cards of rank 2, not 5"),
        ({"hands": [[9, 9, 9, 2, 3, 4], *HANDS[1:]]}, "4 cards of rank 9, not 5"),
        ({"hands": [[1, 2, 3, 4, 5, 6], *HANDS[1:]]}, "from 2 to 14, not 1"),
        ({"hands": HANDS, "scores": [0, 0, 30]}, "from 0 to 29, not 30"),
        ({"scores": [0, 0.5, 0]}, "not 0.5"),
        ({"leader": 3}, "leader must be a whole number from 0 to 2"),
    ],
)
def test_an_impossible_deal_leaves_the_game_as_it_was(fixed, message):
    env = play(started("kyuuri", 0, {"hands": SAME_HANDS}, num_players=3), 5)
    before = everything(env)
    with pytest.raises(ValueError, match=message):
        env.reset(seed=1, options=fixed)
    assert everything(env) == before


def test_swapping_the_others_hands_changes_nothing_for_a_seat():
    one, other = table(), table([HANDS[0], HANDS[2], HANDS[1]])
    for rank in (9, 9, 13):
        assert perceived(one, "player_0") == perceived(other, "player_0")
        play(one, rank), play(other, rank)
    assert one.state().tobytes() != other.state().tobytes()


@pytest.mark.parametrize("follow", ["highest", "previous"])
def test_the_view_can_be_read_back_from_the_observation(follow):
    for env in positions(started("kyuuri", num_players=5, follow=follow)):
        view, seen = env.view("player_2"), env.observe("player_2")["observation"]

        def read(name, scale=1, seen=seen):
            return np.rint(seen[OBSERVATION[name]] * scale).astype(int)

        seats = [(2 + steps) % 5 for steps in range(5)]
        assert np.repeat(range(2, 15), read("hand", 4)).tolist() == view["hand"]
        assert [rank for rank in read("sorted_hand", 14) if rank] == view["hand"]
        assert read("scores", 43).tolist() == [view["scores"][seat] for seat in seats] + [0, 0]
        assert read("playing").tolist() == [not view["out"][seat] for seat in seats] + [0, 0]
        assert read("follow_previous") == (follow == "previous")
        for seat, ranks in zip(seats, read("played", 14).reshape(7, 6), strict=False):
            assert ranks[ranks > 0].tolist() == [rank for who, rank in view["plays"] if who == seat]
        opener = view["plays"][0][0] if view["plays"] else view["to_act"]
        assert seats[read("opener").argmax()] == opener
        gone = view["hand"] + [rank for _, rank in view["plays"]]
        assert read("unseen", 4).tolist() == [4 - gone.count(rank) for rank in range(2, 15)]


def test_playing_under_proves_a_floor_that_resampling_respects():
    env = play(table([HANDS[0], [10, 11, 11, 12, 13, 13], HANDS[2]]), 14, 10, 6)
    floors = env.observe("player_0")["observation"][OBSERVATION["floors"]] * 14
    assert floors[:3] == pytest.approx([0, 10, 6])
    drawn = [env.resample("player_0", seed) for seed in range(400)]
    high, low = ([each.view(agent)["hand"] for each in drawn] for agent in env.agents[1:])
    assert (min(map(min, high)), min(map(min, low))) == (10, 6)
    for hands in zip(high, low, strict=True):
        cards = [*hands[0], *hands[1], *HANDS[0], 10, 6]
        assert len(cards) == 18
        assert max(map(cards.count, cards)) <= 4
    # Of the 17 unseen cards from the ten up, four are kings.
    assert np.mean([hand.count(13) for hand in high]) == pytest.approx(5 * 4 / 17, abs=0.12)
