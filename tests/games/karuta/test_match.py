import collections

import karuta_reference as reference
import numpy as np
import pytest
from karuta_support import PERFECT, events, finish_poem, match, place_of, step, touch
from support import everything, is_over, positions, started

import kyuuri_agents
from kyuuri_env.games import karuta
from kyuuri_env.games.karuta.body import TOUCH, WAIT

MU, SU, ME, FU, SA = 87, 18, 57, 22, 70  # One-mora poems.


def poems(env):
    return [{card["poem"] for card in side} for side in env.view("player_0")["territories"]]


@pytest.mark.parametrize("seed", range(6))
def test_whole_matches_agree_with_the_reference(seed):
    """Every poem is judged again from the touches and the field that the views showed."""
    env = started("karuta", seed, cards_per_side=(6, 4), bodies=("expert", "club"))
    names = ["scripted:gambler", "scripted:attacker" if seed % 3 else "random"]
    players, rng = (
        [kyuuri_agents.load(name, "karuta") for name in names],
        np.random.default_rng(seed),
    )
    counts, told, touches, places, owed = [6, 4], 0, [], {}, 0
    while not is_over(env):
        seat = env.agents.index(env.agent_selection)
        seen = env.observe(env.agent_selection)
        env.step(players[seat].act(seen["observation"][None], seen["action_mask"][None], rng)[0])
        if env._episode.record.event_count == told:
            continue
        view = env.view("player_0")
        new = [event for event in view["events"] if event["number"] >= told]
        told += len(new)
        for event in new:
            if event["type"] == "place":
                assert event["place"] // 48 == event["seat"]
                assert event["place"] not in places.values()
                places[event["poem"]] = event["place"]
            elif event["type"] == "poem":
                assert (owed, len(places), all(counts)) == (0, sum(counts), True)
                touches = []
            elif event["type"] == "touch":
                touches.append(event)
            elif event["type"] == "send":
                sender = event["seat"]
                assert sender == (owed < 0) == places.pop(event["poem"]) // 48
                owed -= 1 - 2 * sender
                counts[sender], counts[1 - sender] = counts[sender] - 1, counts[1 - sender] + 1
            elif event["type"] == "read":
                read_at = places.get(event["poem"])
                claims, touched = reference.judge(list(places.values()), read_at, touches)
                card_at = taker = None
                if places.pop(event["poem"], None) is not None:
                    card_at = read_at // 48
                    [taker] = [each["seat"] for each in new if each["type"] == "take"]
                    assert taker in (
                        [each[2] for each in claims if each[0] < claims[0][0] + 1] or [card_at]
                    )
                    counts[card_at] -= 1
                fouled = {
                    (each["seat"], each["territory"]) for each in new if each["type"] == "foul"
                }
                assert fouled == {
                    (who, side) for who in (0, 1) for side in touched[who] - {card_at}
                }
                earned = reference.sends(card_at, taker, touched)
                owed = min(max(earned[0] - earned[1], -counts[1]), counts[0])
        assert [len(side) for side in view["territories"]] == counts
    assert (owed, view["winners"]) == (0, [counts.index(0)])
    assert len(set(view["read"])) == len(view["read"])


def test_policies_lay_out_their_own_cards_at_the_same_time():
    env = match([[MU, SU], [ME]], [], auto_layout=False)
    assert env.view("player_1")["territories"][0][0] == {
        "poem": MU, "place": None, "row": None, "column": None, "moved_at": None
    }  # fmt: skip
    step(env, TOUCH + 17, TOUCH + 3)
    assert env.view("player_0")["legal_actions"] == [
        TOUCH + each for each in range(48) if each != 17
    ]
    assert env.view("player_1")["legal_actions"] == [WAIT]
    step(env, TOUCH + 0)
    assert [place_of(env, poem) for poem in (MU, SU, ME)] == [17, 0, 48 + 3]
    assert env.view("player_0")["phase"] == "reading"


def test_the_usual_layout_is_at_the_edges_with_one_mora_cards_nearest():
    env = started("karuta", 0, {"territories": [[MU, SU, *range(1, 17)], [ME]]}, auto_layout=True)
    cards = env.view("player_0")["territories"][0]
    assert all(min(card["column"], 15 - card["column"]) < 5 for card in cards)
    assert [card["row"] for card in cards if card["poem"] in (MU, SU)] == [2, 2]


def test_a_far_take_earns_a_send_which_the_receiver_places():
    env = match([[MU, SU], [ME, FU]], [ME], auto_layout=False, reward="dense")
    step(env, TOUCH, TOUCH), step(env, TOUCH + 1, TOUCH + 1)
    step(env, touch(env, ME))
    assert finish_poem(env) == pytest.approx([0.1, -0.1])
    view = env.view("player_0")
    assert (view["phase"], view["sender"], view["legal_actions"]) == ("send", 0, [TOUCH, TOUCH + 1])
    step(env, touch(env, SU))
    assert (env.view("player_1")["phase"], poems(env)) == ("place", [{MU}, {FU, SU}])
    step(env, WAIT, TOUCH + 40)
    assert place_of(env, SU, seat=1) == 40


def strike_both(env, first, second):
    """Seat 0 touches two cards before it can hear anything."""
    step(env, touch(env, first))
    while len(env.view("player_0")["legal_actions"]) < 3:
        step(env)
    step(env, touch(env, second))
    finish_poem(env)


DEAF = {**PERFECT, "delay_ms": 1500}


def test_taking_the_last_own_card_with_a_foul_does_not_win():
    env = match([[MU], [ME, FU]], [MU], bodies=DEAF)
    strike_both(env, MU, ME)
    step(env, WAIT, touch(env, FU, seat=1))
    assert (env.agents, poems(env)) == (["player_0", "player_1"], [{FU}, {ME}])


def test_taking_the_opponents_last_card_with_a_foul_loses():
    env = match([[MU], [ME]], [ME], bodies=DEAF)
    strike_both(env, MU, ME)
    assert env.view("player_0")["winners"] == [1]


def test_a_dead_card_allows_two_fouls_but_nobody_sends_more_than_they_hold():
    env = match([[MU], [ME]], [SA], bodies=DEAF)
    strike_both(env, MU, ME)
    assert (len(events(env, "foul")), env.view("player_0")["sends_left"]) == (2, 1)
    step(env, WAIT, touch(env, ME, seat=1))
    assert env.view("player_0")["winners"] == [1]


def test_nobody_sends_more_than_there_is_room_for():
    env = match([list(range(1, 26)), list(range(26, 51))], list(range(51, 63)), bodies=DEAF)
    for expected in [2] * 11 + [1]:
        strike_both(env, *(min(side) for side in poems(env)))
        assert env.view("player_0")["sends_left"] == expected
        for _ in range(expected):
            step(env, WAIT, env.view("player_1")["legal_actions"][0])
    assert [len(side) for side in poems(env)] == [48, 2]


def test_an_untaken_card_goes_to_its_owner_when_the_verse_ends():
    env = match([[MU, SU], [ME, FU]], [ME])
    for _ in range(119):
        step(env)
    assert "".join(env.view("player_0")["heard"]) == karuta.POEMS[ME].upper_reading.replace(" ", "")
    step(env)
    assert [(each["seat"], each["way"]) for each in events(env, "take")] == [(1, "default")]


def test_dead_cards_are_read_as_often_as_their_number_says():
    first = collections.Counter()
    env = started("karuta", 0, {"territories": [[MU], [ME]]}, dead_cards=4, auto_layout=True)
    for seed in range(600):
        first[int(env._episode.resample(0, seed).record.poem)] += 1
    assert abs(first[MU] - 100) < 30 > abs(first[ME] - 100)
    assert len(first) > 90
    for dead_cards in (0, 3):
        *_, env = positions(started("karuta", cards_per_side=6, dead_cards=dead_cards, solo=True))
        view = env.view("player_0")
        assert len(view["read"]) == 12 + dead_cards - view["dead_left"]
        assert view["dead_left"] >= 0


def test_solo_pays_for_quick_takes_and_charges_for_fouls():
    env = match([[MU], [ME]], [MU, SA, ME], solo=True)
    assert env.possible_agents == ["player_0"]
    step(env, touch(env, MU))
    paid = finish_poem(env)
    assert paid == pytest.approx([(1 - events(env, "take")[0]["ms"] / 3000) / 2])
    step(env, touch(env, ME))
    assert finish_poem(env) == [-0.5]
    assert finish_poem(env) == [0]
    assert not env.agents


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"territories": [[1], [1]]}, "poem 1 stands twice"),
        ({"territories": [[1], []]}, "a list of 1 to 25"),
        ({"territories": [[1], [101]]}, "a poem must be"),
        ({"reading": [5, 5]}, "poem 5 stands twice in reading"),
        ({"territories": [[1], [2]], "reading": [3, 4, 5]}, "dead_cards is 2, but"),
    ],
)
def test_an_impossible_deal_leaves_the_game_as_it_was(fixed, message):
    env = started("karuta", dead_cards=2)
    before = everything(env)
    with pytest.raises(ValueError, match=message):
        env.reset(options=fixed)
    assert everything(env) == before


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cards_per_side": 26}, "from 1 to 25"),
        ({"cards_per_side": (1, 2, 3)}, "a list of 1 to 2"),
        ({"dead_cards": 51}, "from 0 to 50"),
        ({"memorize_seconds": -1}, "memorize_seconds must be"),
        ({"bodies": ("club", "robot")}, "one of novice, club, expert, not 'robot'"),
        ({"bodies": {"arms": 3}}, "unknown trait 'arms'"),
        ({"bodies": {"speed": 0}}, "speed must be"),
        ({"num_players": 1}, "1 with solo"),
        ({"solo": "yes"}, "true or false"),
    ],
)
def test_bad_options(given, message):
    with pytest.raises(ValueError, match=message):
        started("karuta", **given)


@pytest.mark.parametrize("seed", range(4))
def test_a_fixed_reading_is_dealt_onto_the_field_if_it_cannot_be_dead(seed):
    env = started("karuta", seed, {"reading": [1, 2, 3]}, dead_cards=1, cards_per_side=2)
    assert len({1, 2, 3} & set.union(*poems(env))) >= 2


def test_two_forfeits_at_once_favour_neither_seat():
    env = match([[MU], [ME]], [], on_illegal="forfeit")
    _, rewards, terminations, *_ = step(env, 1, 1)
    assert (list(rewards.values()), list(terminations.values())) == ([0, 0], [True, True])
    assert env.view("player_0")["winners"] == [0, 1]
