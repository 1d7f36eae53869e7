"""An event reads as it was logged, or the view says what did not fit."""

import numpy as np
import pytest
from tiny_games import FIELDS, match_the_first, tiny_game

import kyuuri_env
from kyuuri_env import authoring
from kyuuri_env.authoring import NOBODY, jitable, log
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.testing import check_game
from kyuuri_env.testing.playing import UncompiledEpisode

EVENTS = authoring.EventKinds()
BID = EVENTS.add("bid", "Two numbers", low=None, high=None)
SHOWN = EVENTS.add("shown", "Two names", side=["heads", "tails"], seat=[0, 1, None])


@jitable
def log_a_sample(state, action):
    sample = state.sample
    if sample == 0:
        log(state, (BID, -32_768, 32_767))
    elif sample == 1:
        log(state, (BID, state.moves == 0, 4 * state.half))
    elif sample == 2:
        log(state, (BID, 8, 9))
        log(state, (BID, state.sample))
    elif sample == 3:
        log(state, (SHOWN, 1, NOBODY))
    elif sample == 4:
        log(state, (BID, 0, 39_999))
    elif sample == 5:
        log(state, (BID, -32_769, 0))
    elif sample == 6:
        log(state, (BID, state.half, 0))
    elif sample == 7:
        log(state, (BID, state.half * 80_000, 0))
    elif sample == 8:
        log(state, (BID, state.seed, 0))
    elif sample == 9:
        log(state, (BID, 1, 2, 3, 4))
    elif sample == 10:
        log(state, (SHOWN, NOBODY, 0))
    elif sample == 11:
        log(state, (SHOWN, 2, 0))
    else:
        log(state, (7, 0))


def game_with(apply, ring):
    record = authoring.record_dtype([*FIELDS, ("sample", "i1")], events=ring)
    return tiny_game("tiny_events", apply, record=record, events=EVENTS)


SAMPLES = game_with(log_a_sample, (1, 3, "i2"))


def logged(kind, sample):
    table = kind(SAMPLES, SAMPLES.options())
    table.reset(2**64 - 1)
    table.record.sample = sample
    table.step(0)
    *_, event = table.view(0)["events"]
    return list(event.values())[2:]


@pytest.mark.parametrize("kind", [Episode, UncompiledEpisode])
def test_values_that_fit_are_kept_whatever_their_types(kind):
    found = [logged(kind, sample) for sample in range(4)]
    assert found == [[-32_768, 32_767], [1, 2], [2, 0], ["tails", None]]


@pytest.mark.parametrize("kind", [Episode, UncompiledEpisode])
@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        (4, r'bid is logged with high = 39999.*record_dtype\(events=\(1, 3, "i4"\)\)'),
        (5, "low = -32769, which does not fit"),
        (6, "low = 0.5.*only whole numbers"),
        (7, "low = 40000, which does not fit"),
        (8, r"low = 1.8\d+e\+19, which does not fit"),
        (9, "bid is logged with 4 values.*room for 3"),
        (10, "side = -1.*items 0 to 1"),
        (11, "side = 2.*items 0 to 1"),
        (12, "logged as kind 7"),
    ],
)
def test_what_does_not_fit_is_named(kind, sample, cause):
    with pytest.raises(ValueError, match=cause):
        logged(kind, sample)


@jitable
def bid_high(state, action):
    log(state, (BID, -1, 39_999))
    match_the_first(state, action)


@pytest.mark.parametrize(("dtype", "value"), [("i2", "high = 39999"), ("u2", "low = -1")])
def test_check_game_names_the_value_and_the_cure(dtype, value):
    with pytest.raises(AssertionError, match=f'{value}.*events=.16, 3, "i4"'):
        check_game(game_with(bid_high, (16, 3, dtype)), decisions=20)


def test_the_wider_dtype_keeps_the_value():
    env = kyuuri_env.env(game_with(bid_high, (16, 3, "i4")))
    env.reset(seed=0)
    env.step(0)
    assert env.view("player_1")["events"][0]["high"] == 39_999


@pytest.mark.parametrize(
    ("ring", "cause"),
    [
        ((16, 3, np.float32), "events hold whole numbers"),
        ((0, 3, "i2"), "the number of events kept"),
        ((16, 0, "i2"), "the most values in an event"),
        ((16, 3), "events must be a list of 3"),
    ],
)
def test_a_ring_that_cannot_work_is_refused(ring, cause):
    with pytest.raises(ValueError, match=cause):
        authoring.record_dtype([], events=ring)
