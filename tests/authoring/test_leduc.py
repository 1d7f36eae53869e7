"""The Leduc example keeps the contract, and pays what hands worked out on paper do."""

import pytest
from support import ROOT

import kyuuri_env
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.testing import check_game

FOLD, CALL, RAISE = 0, 1, 2
CHECKS = [CALL, CALL]
CAPPED = [CALL, RAISE, RAISE, CALL]


@pytest.fixture(scope="module", autouse=True)
def leduc():
    import_module(str(ROOT / "examples" / "leduc_poker.py"))


def play(cards, actions, **options):
    """Plays the actions on the first seed that deals seat 0's, seat 1's and the public card."""
    env = kyuuri_env.env("leduc", render_mode="ansi", **options)
    for seed in range(1000):
        env.reset(seed=seed)
        for action in CHECKS:
            env.step(action)
        first, second = (env.unwrapped.view(agent) for agent in env.possible_agents)
        if first["card"] + second["card"] + first["public_card"] == cards:
            env.reset(seed=seed)
            for action in actions:
                env.step(action)
            return env
    pytest.fail(f"No seed deals {cards}")


@pytest.mark.slow
def test_it_keeps_the_contract():
    check_game("leduc", decisions=300, seed=0)


@pytest.mark.parametrize(
    ("cards", "actions", "chips"),
    [
        pytest.param("KQJ", CHECKS + CHECKS, 1, id="the higher card wins"),
        pytest.param("KJJ", [RAISE, CALL, RAISE, CALL], -7, id="a pair beats a king"),
        pytest.param("QQK", CAPPED + CAPPED, 0, id="equal cards split"),
        pytest.param("QKQ", CAPPED + CAPPED, 13, id="the largest pot"),
        pytest.param("JKQ", [RAISE, FOLD], 1, id="a fold loses the ante"),
        pytest.param("KJK", [RAISE, CALL, RAISE, RAISE, FOLD], -7, id="a fold loses the stake"),
    ],
)
def test_payoffs(cards, actions, chips):
    for reward, won in [("dense", chips), ("win", chips / 13)]:
        env = play(cards, actions, reward=reward)
        assert all(env.terminations.values())
        assert [env.rewards[agent] for agent in env.possible_agents] == pytest.approx([won, -won])


@pytest.mark.parametrize(
    ("actions", "seat", "legal"),
    [
        ([], 0, [CALL, RAISE]),
        ([CALL], 1, [CALL, RAISE]),
        ([RAISE], 1, [FOLD, CALL, RAISE]),
        ([RAISE, RAISE], 0, [FOLD, CALL]),
        ([RAISE, RAISE, CALL], 0, [CALL, RAISE]),
    ],
)
def test_turns_and_legal_actions(actions, seat, legal):
    env = play("KQJ", actions)
    view = env.unwrapped.view(env.agent_selection)
    assert (view["seat"], view["legal_actions"]) == (seat, legal)


def test_the_observation_recalls_who_raised():
    first, second = (play("KQJ", actions) for actions in ([RAISE, CALL], [CALL, RAISE, CALL]))
    assert (first.last()[0]["observation"] != second.last()[0]["observation"]).any()


def test_the_text_tells_the_hand():
    assert play("KQJ", [RAISE, CALL, RAISE]).render().splitlines() == [
        "You hold Q. The public card is J.",
        "Round 1, with raises of 2: your rival raises, you call.",
        "Round 2, with raises of 4: your rival raises.",
        "You have put in 3, and your rival 7.",
    ]
