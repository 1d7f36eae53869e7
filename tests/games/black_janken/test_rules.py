import collections
import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from janken_reference import CARDS, Janken
from support import everything, is_over, legal_actions, perceived, positions, random_action, started

import kyuuri_env
from kyuuri_env.games.black_janken.observation import OBSERVATION

PUSH, LAY = 13, 14
HANDS = [
    ["yellow rock", "white paper", "black scissors"],
    ["yellow rock", "yellow paper", "white scissors"],
    ["yellow paper", "white rock"],
]


def table(hands=HANDS, **options):
    return started(
        "black_janken", 0, {"hands": hands, "turn": 0}, num_players=len(hands), **options
    )


def duel(env, steps, card, answer):
    for action in (8 + steps, CARDS.index(card), CARDS.index(answer)):
        env.step(action)
    return env.view("player_2")


def true_hands(env):
    return [env.view(agent)["hands"][seat] for seat, agent in enumerate(env.possible_agents)]


def in_order(hands):
    return [sorted(hand, key=CARDS.index) for hand in hands]


@pytest.mark.slow
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 2**64 - 1), players=st.integers(3, 5), max_turns=st.sampled_from([9, 200])
)
def test_the_compiled_rules_match_the_reference(seed, players, max_turns):
    env = started("black_janken", seed, num_players=players, max_turns=max_turns)
    reference = Janken(true_hands(env), env.view("player_0")["turn"], max_turns)
    rng = np.random.default_rng(seed)
    while True:
        view = env.view("player_0")
        for key in ("phase", "turn", "target", "tie_wins", "to_act", "winners"):
            assert view[key] == getattr(reference, key), key
        assert true_hands(env) == in_order(reference.hands)
        assert (view["known"], view["laid"]) == (
            in_order(reference.known),
            in_order(reference.laid),
        )
        for seen, hand in zip(view["hands"][1:], in_order(reference.hands)[1:], strict=True):
            assert seen == [card if "white" in card else f"{card.split()[0]} ?" for card in hand]
        if is_over(env):
            break
        assert legal_actions(env) == reference.legal_actions()
        action = random_action(env, rng)
        env.step(action)
        reference.step(action)
    assert all(env.truncations.values()) == (reference.turns_left == 0)


@pytest.mark.parametrize(("sizes", "blacks"), [([7, 6, 6], 1), ([5] * 4, 2), ([4] * 5, 2)])
def test_the_deal(sizes, blacks):
    starters, used = collections.Counter(), collections.Counter()
    for seed in range(300):
        env = started("black_janken", seed, num_players=len(sizes))
        hands, first = true_hands(env), env.view("player_0")["turn"]
        assert [len(hand) for hand in hands[first:] + hands[:first]] == sizes
        cards = collections.Counter(card for hand in hands for card in hand)
        assert [cards[card] for card in CARDS[:6]] == [3] * 6
        assert sorted(cards[card] for card in CARDS[6:]) == [0] * (3 - blacks) + [1] * blacks
        starters[first] += 1
        used += cards
    assert all(abs(starters[seat] - 300 / len(sizes)) < 26 for seat in range(len(sizes)))
    assert all(abs(used[card] - 100 * blacks) < 26 for card in CARDS[6:])


def test_a_fixed_starter_among_three_gets_the_seventh_card():
    for turn in range(3):
        assert len(true_hands(started("black_janken", 0, {"turn": turn}, num_players=3))[turn]) == 7


def test_after_a_tie_the_next_turn_player_wins_a_tie_once():
    env = table()
    view = duel(env, 1, "yellow rock", "yellow rock")
    assert (view["tie_wins"], view["known"]) == (True, [["yellow rock"], ["yellow rock"], []])
    view = duel(env, 1, "yellow paper", "yellow paper")
    assert (view["tie_wins"], view["laid"]) == (False, [[], ["yellow paper"], []])
    assert duel(env, 1, "white rock", "yellow rock")["laid"] == view["laid"]


def test_losing_the_duel_ends_the_advantage():
    env = table()
    duel(env, 1, "yellow rock", "yellow rock")
    view = duel(env, 1, "yellow rock", "yellow paper")
    assert (view["tie_wins"], view["laid"][2]) == (False, ["yellow paper"])


@pytest.mark.parametrize("choice", [PUSH, LAY])
def test_a_winning_black_card_is_pushed_or_laid(choice):
    env = table(reward="dense")
    view = duel(env, 1, "black scissors", "yellow paper")
    assert (view["phase"], view["to_act"], view["black_card"]) == ("black", 0, "black scissors")
    assert view["hands"][0] == ["yellow ?", "white paper"]
    assert list(env.rewards.values()) == pytest.approx([0.2, -0.1, -0.1])
    env.step(choice)
    view, pushed = env.view("player_2"), choice == PUSH
    assert view["laid"][0] == ["black scissors"] * (not pushed)
    assert view["known"][1] == ["yellow paper"] + ["black scissors"] * pushed
    assert view["hands"][1].count("black ?") == pushed
    assert env.rewards["player_1"] == pytest.approx(-0.2 * pushed)


def test_a_last_black_card_wins_without_a_push_even_on_the_last_turn():
    env = table([HANDS[0], ["black paper"], HANDS[2]], max_turns=1)
    view = duel(env, 1, "yellow rock", "black paper")
    assert (view["winners"], view["laid"][1], len(view["hands"][0])) == ([1], ["black paper"], 3)
    assert all(env.terminations.values())


def test_an_endless_game_is_truncated_with_no_reward():
    env = table(
        [["white rock", "black paper"], ["white rock"] * 2, ["yellow rock"] * 3], max_turns=1
    )
    view = duel(env, 1, "white rock", "white rock")
    assert (view["to_act"], view["winners"], view["truncated"]) == (None, [], True)
    assert all(env.truncations.values())
    assert not any(env.terminations.values())
    assert not any(env.rewards.values())

    games = kyuuri_env.batch("black_janken", 50, 0, max_turns=1, num_players=5)
    step = games.reset()
    while not step.done.any():
        step = games.step(games.sample())
    assert np.array_equal(step.truncated, step.done)
    assert step.shares[step.done] == pytest.approx(0.2)


def test_nothing_that_another_seat_reads_depends_on_the_sealed_card():
    sealed = 0
    for env in positions(started("black_janken", 3, render_mode="ansi")):
        view = env.view("player_0")
        if view["phase"] != "show" or view["to_act"] != view["turn"]:
            continue
        others, readings = [agent for agent in env.agents if agent != env.agent_selection], []
        for action in legal_actions(env):
            after = copy.deepcopy(env)
            after.step(action)
            assert after.view(env.agent_selection)["sealed"] == CARDS[action]
            redrawn = [everything(after.resample(agent, seed=1)) for agent in others]
            seen = [perceived(after, agent) for agent in others]
            readings.append((seen, redrawn, after.rewards, after.infos, after.render()))
        assert all(each == readings[0] for each in readings)
        sealed += len(readings) > 1
    assert sealed > 5


def test_the_unused_black_cards_cannot_be_told():
    def seen_with(black):
        env = table([["white rock", "yellow paper"], [black, "white paper"], HANDS[2]])
        readings = [perceived(env, agent) for agent in ("player_0", "player_2")]
        duel(env, 1, "white rock", "white paper")
        return readings + [perceived(env, agent) for agent in ("player_0", "player_2")], env

    (rock, env), (paper, _) = seen_with("black rock"), seen_with("black paper")
    assert rock == paper
    drawn = collections.Counter(
        true_hands(env.resample("player_0", seed))[1][0] for seed in range(300)
    )
    assert all(abs(drawn[card] - 100) < 26 for card in CARDS[6:])


def test_resampling_keeps_what_duels_revealed_and_redraws_a_sealed_card():
    env = table()
    duel(env, 1, "black scissors", "yellow paper")
    env.step(PUSH)
    env.step(9)
    env.step(CARDS.index("white scissors"))
    drawn = [env.resample("player_2", seed) for seed in range(200)]
    for each in drawn:
        hands, sealed = true_hands(each), each.view("player_1")["sealed"]
        assert {"yellow paper", "white scissors", "black scissors", sealed} <= set(hands[1])
        assert sum(hand.count("yellow paper") for hand in hands) <= 3
    assert {each.view("player_1")["sealed"] for each in drawn} == {*CARDS[:3], CARDS[4], CARDS[7]}
    assert env.resample("player_1", 0).view("player_1")["sealed"] == "white scissors"


def test_the_observation_carries_what_a_careful_player_remembers():
    for env in positions(started("black_janken", 5, num_players=5)):
        view, seen = env.view("player_3"), env.observe("player_3")["observation"]
        seats = [(3 + steps) % 5 for steps in range(5)]

        def cards(name, seen=seen):
            counts = np.rint(seen[OBSERVATION[name]] * 3).astype(int).reshape(-1, 9)
            return [np.repeat(CARDS, row).tolist() for row in counts]

        whites = [[card for card in hand if "white" in card] for hand in view["hands"]]
        assert cards("hand") == [view["hands"][3]]
        assert cards("public") == in_order(whites[seat] + view["known"][seat] for seat in seats)
        assert cards("laid") == [view["laid"][seat] for seat in seats]
        assert seen[OBSERVATION["tie_wins"]] == view["tie_wins"]
        for role in ("turn", "target", "to_act"):
            assert seen[OBSERVATION[role]].tolist() == [seat == view[role] for seat in seats]


def test_the_sign_chances_are_those_of_resampled_hands():
    *_, env = positions(started("black_janken", 1), limit=20)
    counts = np.zeros((4, 3))
    for seed in range(400):
        for seat, hand in enumerate(true_hands(env.resample("player_0", seed))):
            for card in hand:
                counts[seat, CARDS.index(card) % 3] += 1 / len(hand) / 400
    chances = env.observe("player_0")["observation"][OBSERVATION["sign_chances"]].reshape(5, 3)
    assert chances[1:4] == pytest.approx(counts[1:], abs=0.04)


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"hands": HANDS[:2]}, "hands must be a list of 3"),
        ({"hands": [[], *HANDS[1:]]}, r"hands\[0\] must be a list of 1 to 21"),
        ({"hands": [["green rock"], *HANDS[1:]]}, "one of yellow rock, .* not 'green rock'"),
        ({"hands": [["yellow ?"], *HANDS[1:]]}, "a card must be one of"),
        ({"hands": [["yellow rock"] * 3, *HANDS[1:]]}, "the pack has 3 yellow rock, not 4"),
        ({"hands": [HANDS[0], HANDS[0], HANDS[2]]}, "the pack has 1 black scissors, not 2"),
        ({"turn": -1}, "turn must be a whole number from 0 to 2"),
    ],
)
def test_an_impossible_deal_leaves_the_game_as_it_was(fixed, message):
    env = table()
    before = everything(env)
    with pytest.raises(ValueError, match=message):
        env.reset(options=fixed)
    assert everything(env) == before
