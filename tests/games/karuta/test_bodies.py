import copy
import json

import numpy as np
import pytest
from karuta_support import PERFECT, events, feature, finish_poem, match, place_of, step, touch
from support import perceived, positions, started

import kyuuri_agents
import kyuuri_env
from kyuuri_env.games import karuta
from kyuuri_env.games.karuta.body import HOVER, PULL_BACK, SWEEP, WAIT
from kyuuri_env.games.karuta.observation import OBSERVATION, SECRETS

# あさぼらけあ and あさぼらけう part at the sixth mora, which begins at 1,000 ms.
DAWN_A, DAWN_U, MU, ME = 31, 64, 87, 57


def sensed(env):
    return [perceived(env, agent)[:2] for agent in env.agents]


@pytest.mark.parametrize(("body", "delay"), [("expert", 30), ("club", 120), ("novice", 480)])
@pytest.mark.parametrize("strikes", [False, True])
def test_nothing_tells_two_poems_apart_before_the_body_hears_them_part(body, delay, strikes):
    """Not even having touched the right card, which might have ended the poem."""
    one, other = (match([[DAWN_A, MU], [DAWN_U]], [poem], bodies=body) for poem in (DAWN_A, DAWN_U))
    for tick in range((1000 + 50 + delay) // 50 + 1):
        assert sensed(one) == sensed(other)
        assert (one.view("player_0") == other.view("player_0")) == (tick * 50 <= 1000)
        action = touch(one, DAWN_A) if strikes and tick == 0 else WAIT
        step(one, action), step(other, action)
    for _ in range(4):
        step(one), step(other)
    assert sensed(one) != sensed(other)


def test_time_skips_only_once_a_dead_card_has_been_heard_to_be_dead():
    env = match([[DAWN_A], [MU]], [DAWN_U], bodies=("expert", "novice"), dead_cards=50)
    rested = {}
    while not env.view("player_0")["read"]:
        now = env.view("player_0")["ms"]
        if feature(env, "hand_state")[3]:
            rested.setdefault("expert", now)
        step(env)
    assert 1050 < rested["expert"] < 1480 < now < 3000


def test_the_second_seat_learns_nothing_from_the_first_ones_sealed_action():
    for env in positions(started("karuta", cards_per_side=2), limit=120):
        if env.agent_selection == "player_0":
            readings = []
            for action in env.view("player_0")["legal_actions"][::5]:
                after = copy.deepcopy(env)
                after.step(action)
                readings.append(perceived(after, "player_1"))
            assert all(each == readings[0] for each in readings)


def test_both_seats_see_a_mirrored_field_alike():
    env = match([[MU], [ME]], [DAWN_A], bodies={**PERFECT, "delay_ms": 400})
    step(env, HOVER + place_of(env, ME), HOVER + place_of(env, MU, seat=1))
    for _ in range(5):
        step(env)
        for name in ("hands", "card", "chance"):
            assert feature(env, name, 0) == pytest.approx(feature(env, name, 1))


@pytest.mark.slow
def test_touches_are_timed_finer_than_a_tick_and_favour_no_seat():
    takers, times = [], set()
    for seed in range(200):
        owner = seed % 2
        env = match([[MU, DAWN_A], [ME, DAWN_U]], [(MU, ME)[owner]], seed)
        poem = (MU, ME)[owner]
        step(env, *(HOVER + place_of(env, poem, seat) for seat in (0, 1)))
        for _ in range(12):
            step(env)
        step(env, touch(env, poem), touch(env, poem, seat=1))
        finish_poem(env)
        takers.append(events(env, "take")[0]["seat"])
        times.add(events(env, "take")[0]["ms"])
    assert 0.4 < np.mean(takers) < 0.6
    assert len(times) > 20


def test_hovering_touches_nothing_and_shortens_the_strike():
    def strike_time(hover):
        env = match([[MU], [ME, DAWN_A]], [ME])
        step(env, HOVER + place_of(env, ME) if hover else WAIT)
        for _ in range(11):
            step(env)
        step(env, touch(env, ME))
        finish_poem(env)
        [landed] = events(env, "touch")
        return landed["ms"] - 600

    assert strike_time(hover=True) < 100 < 250 < strike_time(hover=False)


def test_a_strike_can_be_called_back_only_while_there_is_time():
    def touches_after(ticks):
        env = match([[MU], [ME]], [MU])
        step(env, touch(env, ME))
        for _ in range(ticks):
            step(env)
        could = PULL_BACK in env.view("player_0")["legal_actions"]
        step(env, PULL_BACK if could else WAIT)
        finish_poem(env)
        return could, len(events(env, "foul"))

    assert (touches_after(0), touches_after(4)) == ((True, 0), (False, 1))


def test_one_sweep_takes_whichever_of_two_friends_is_read():
    for poem in (DAWN_A, DAWN_U):
        env = match([[DAWN_A, DAWN_U], [MU]], [poem], auto_layout=False)
        step(env, 2 + 14, 2), step(env, 2 + 15)
        step(env, SWEEP + 14)
        finish_poem(env)
        assert events(env, "take")[0]["ms"] < 400


def beliefs(body):
    """At each step: the best place's chance, and whether the card was really there."""
    games = kyuuri_env.batch("karuta", 128, 0, bodies=body, auto_layout=True)
    player, rng, step = (
        kyuuri_agents.load("scripted:safe", "karuta"),
        np.random.default_rng(0),
        games.reset(),
    )
    claimed, true = [], []
    for _ in range(1500):
        step = games.step(player.act(step.observation, step.action_mask, rng))
        best = step.observation[:, OBSERVATION["candidates"].start]
        claimed.append(best)
        true.append(games.secrets(step.seat)[:, SECRETS["read_card"].start + 3] == best)
    return np.array(claimed), np.array(true)


@pytest.mark.parametrize("body", ["novice", "expert"])
def test_the_chances_that_a_body_reports_are_honest(body):
    claimed, true = beliefs(body)
    for low in (0.55, 0.7, 0.85):
        band = (low < claimed) & (claimed <= low + 0.15)
        assert true[band].mean() == pytest.approx(claimed[band].mean(), abs=0.06)


@pytest.mark.slow
def test_a_card_that_just_moved_is_forgotten_more_often():
    moved, stayed = [], []
    for seed in range(150):
        env = match([[MU, DAWN_A], [ME, DAWN_U]], [ME], seed, bodies={"aim": 0})
        step(env, touch(env, ME))
        finish_poem(env)
        step(env, touch(env, MU))
        cards = feature(env, "card")
        moved.append(cards[place_of(env, MU)] == 0.5)
        stayed.append(cards[place_of(env, DAWN_A)] == 0.5)
    assert np.mean(stayed) < 0.05 < 0.35 < np.mean(moved) < 0.65


def safe(body, games=40, **options):
    name = f"scripted:safe@{body}"
    return kyuuri_agents.evaluate("karuta", name, name, games=games, **options).figures


@pytest.mark.parametrize(
    ("body", "low", "high"), [("expert", 200, 350), ("club", 400, 700), ("novice", 1000, 2000)]
)
def test_the_presets_take_cards_as_quickly_as_such_players(body, low, high):
    assert low < safe(body)["take_ms"] < high


def test_memorization_makes_takes_quicker_and_fouls_rarer():
    none, full = (safe("club", games=200, memorize_seconds=seconds) for seconds in (0, 900))
    assert none["take_ms"] > full["take_ms"] + 15
    assert none["fouls"] > 1.5 * full["fouls"]


def test_resampling_draws_a_poem_that_sounds_the_same_so_far():
    env = match([[DAWN_A], [DAWN_U]], [DAWN_A, MU])
    for _ in range(12):
        step(env)
    drawn = []
    for seed in range(60):
        other = env.resample("player_1", seed)
        finish_poem(other)
        drawn += other.view("player_0")["read"]
    assert set(drawn) == {DAWN_A, DAWN_U}
    assert all(karuta.POEMS[poem].morae[:3] == env.view("player_0")["heard"] for poem in drawn)


def test_a_body_travels_with_its_policy(kyuuri):
    def share(*arguments):
        printed = kyuuri(
            "evaluate",
            "karuta",
            *arguments,
            "--games",
            20,
            "--option",
            "cards_per_side=8",
            "--json",
        )
        [row] = json.loads(printed.stdout)["results"]
        assert {"fouls", "takes", "take_ms"} < set(row)
        return row["win_share"]

    assert share("scripted:safe@Expert", "--against", "scripted:safe@novice") == 1
    assert (
        share("scripted:safe", "--against", "scripted:safe", "--option", "bodies=novice,expert")
        == 0
    )
    assert (
        share("scripted:safe@expert", "--against", "scripted:safe", "--option", "bodies=novice")
        == 1
    )
    assert (
        "one of novice, club, expert"
        in kyuuri("evaluate", "karuta", "random@robot", status=2).stderr
    )


def test_a_policy_is_never_given_the_view():
    class Eavesdropper:
        needs_views = True

        def act(self, observation, action_mask, rng, views):
            raise AssertionError

    with pytest.raises(ValueError, match="more than its body perceives"):
        kyuuri_agents.evaluate("karuta", Eavesdropper(), games=2)


def test_the_command_line_takes_a_body_of_its_own(kyuuri):
    body = ("--option", 'bodies={"speed": 3, "aim": 0.1}', "--option", "cards_per_side=1,2")
    printed = kyuuri(
        "evaluate", "karuta", "random", "--against", "random", *body, "--games", 2, "--json"
    )
    options = json.loads(printed.stdout)["options"]
    assert (options["bodies"][1]["aim"], options["cards_per_side"]) == (0.1, [1, 2])
