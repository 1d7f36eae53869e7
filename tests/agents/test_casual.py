import numpy as np
import pytest

import kyuuri_env
from kyuuri_agents import evaluate, load
from kyuuri_env.core.contract.events import LatestEvents

CARD_GAMES = ("kyuuri", "black_janken")


def positions_of(game, count=400):
    games = kyuuri_env.batch(game, count, 0, skip_forced=True)
    step = games.reset()
    for _ in range(40):
        step = games.step(games.sample())
    return (step.observation, step.action_mask), LatestEvents.of(games.records())


@pytest.mark.parametrize(("game", "expected"), [("kyuuri", -17.0013), ("black_janken", 3.1270)])
def test_strangers_never_change(game, expected):
    seen, events = positions_of(game)
    chances = load("strangers", game).probabilities(
        *seen, series=np.arange(400), latest_events=events
    )
    marks = np.sin(np.arange(chances.size)).reshape(chances.shape)
    assert (chances * marks).sum() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("game", CARD_GAMES)
def test_families_differ_and_so_do_their_members(game):
    (seen, events), series = positions_of(game), np.arange(400)
    families = [*load("crowd", game).members, *load("strangers", game).members]
    assert len({each.name for each in families}) == len(families)
    chances = np.array([each.probabilities(*seen, series, events) for each in families])
    assert (
        chances.sum(axis=2) == pytest.approx(1, abs=1e-5) and not (chances * (seen[1] == 0)).any()
    )
    for index, family in enumerate(families):
        distances = np.abs(chances - chances[index]).sum(axis=2).mean(axis=1) / 2
        assert np.delete(distances, index).min() > 0.1, family
        others = family.probabilities(*seen, series + 400, events)
        assert np.abs(others - chances[index]).sum(axis=1).mean() > 0.05, family


def test_a_repeater_shows_the_sign_that_has_just_won():
    [repeater] = [each for each in load("crowd", "black_janken").members if "repeater" in each.name]
    env = kyuuri_env.env("black_janken", num_players=2)
    hands = [["yellow rock", "yellow rock", "yellow paper"], ["white scissors"] * 3]
    env.reset(seed=0, options={"hands": hands, "turn": 0})
    for move in ("name the player 1 on", "show yellow rock", "show white scissors"):
        env.step(move)
    env.step("name the player 1 on")
    env.step("show white scissors")
    seen = env.observe("player_0")
    asked = [np.tile(seen[key], (200, 1)) for key in ("observation", "action_mask")]
    events = LatestEvents.of(env._episode._states.repeat(200))
    after_winning, afresh = (
        repeater.probabilities(*asked, np.arange(200), each)[:, 0].mean() for each in (events, None)
    )
    assert 1 - after_winning < (1 - afresh) / 2


@pytest.mark.parametrize("game", CARD_GAMES)
@pytest.mark.parametrize("name", ["crowd", "strangers"])
def test_they_beat_random_play_at_every_table(game, name):
    for players in (3, 5):
        result = evaluate(game, name, "random", games=1500, num_players=players)
        assert result.low > result.fair_share


def test_the_plain_table_has_a_row_for_the_crowd(kyuuri):
    printed = kyuuri("evaluate", "black_janken", "random", "--games", 8).stdout
    assert "crowd" in printed and "strangers" not in printed
