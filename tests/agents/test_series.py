import collections
import itertools

import numpy as np
import pytest
from support import TINY

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents import Mixture, evaluate
from kyuuri_env.app.terminal import TerminalMatch
from kyuuri_env.core.contract.registry import get_game


class Watcher:
    """Plays its lowest legal action, which in Kyuuri soon puts it out."""

    needs_series = needs_episodes = True

    def __init__(self):
        self.views = collections.defaultdict(list)
        self.episodes, self.forgotten = collections.defaultdict(set), []

    def act(self, observation, action_mask, rng, series, episodes):
        for number, episode in zip(series.tolist(), episodes.tolist(), strict=True):
            assert number not in self.forgotten and self.views[number][-1]["legal_actions"]
            self.episodes[number].add(episode)
        return action_mask.argmax(axis=1)

    def watch(self, views, series):
        for view, number in zip(views, series.tolist(), strict=True):
            self.views[number].append(view)

    def forget_series(self, series):
        self.forgotten += series.tolist()

    def finished_episodes(self, number):
        """Checks that each had every event once, to its very end, from one seat."""
        views, events, count = self.views[number], [], 0
        assert len({view["seat"] for view in views}) == 1
        for view in views:
            events += view["events"]
            assert [each["number"] for each in events] == list(range(len(events)))
            if view["to_act"] is None:
                assert view["truncated"] or events[-1]["type"] in ("lay", "penalty", "out")
                events, count = [], count + 1
        return count


@pytest.mark.parametrize("wrap", [lambda each: each, lambda each: Mixture([each])])
@pytest.mark.parametrize(("game", "players"), [("kyuuri", 7), ("black_janken", 2)])
def test_a_watcher_gets_every_event_of_its_series_once(game, players, wrap):
    watcher, heuristic = Watcher(), kyuuri_agents.names(game)[3]
    result = evaluate(
        game, wrap(watcher), heuristic, games=6 * players, series=3, num_players=players
    )
    assert (result.games, len(result.by_game)) == (6 * players, 3)
    assert np.mean(result.by_game) == pytest.approx(result.win_share)
    assert sorted(watcher.forgotten) == sorted(watcher.views) and len(watcher.views) == 2 * players
    for number in watcher.views:
        assert watcher.finished_episodes(number) == len(watcher.episodes[number]) == 3


def test_a_watcher_sees_no_hidden_card():
    evaluate("black_janken", watcher := Watcher(), games=20, series=2)
    for view in itertools.chain(*watcher.views.values()):
        others = [cards for seat, cards in enumerate(view["hands"]) if seat != view["seat"]]
        assert all("white" in card or "?" in card for card in itertools.chain(*others))
        assert view["sealed"] is None or view["turn"] == view["seat"]


def test_a_watcher_is_refused_where_a_view_tells_more_than_a_body():
    with pytest.raises(ValueError, match="more than its body perceives"):
        evaluate("karuta", Watcher(), games=2, cards_per_side=2)


def test_by_game_shows_a_policy_that_learns():
    class Learner:
        """Plays as the frog in a series' first episode, and as the dog from then on."""

        needs_series, ended = True, frozenset()

        def watch(self, views, series):
            self.ended |= {n for v, n in zip(views, series.tolist(), strict=True) if v["winners"]}

        def act(self, observation, action_mask, rng, series):
            knows = np.isin(series, list(self.ended))[:, None]
            return (action_mask * np.where(knows, np.arange(1, 14), rng.random(13))).argmax(axis=1)

    first, second = evaluate("kyuuri", Learner(), games=400, series=2).by_game
    assert first < 0.4 and second > 0.7


def test_intervals_over_series_cover_the_truth():
    """Each series draws its players' strengths, so its games are far from independent."""
    mixture = Mixture(["scripted:dog", "scripted:frog"], game="kyuuri")
    given = {
        "game": "kyuuri",
        "policy": mixture,
        "against": "scripted:dog",
        "deals": 1,
        "threads": 1,
    }
    truth = evaluate(games=200_000, seed=1000, **given).win_share
    results = [evaluate(games=1200, series=10, seed=seed, **given) for seed in range(200)]
    assert 0.91 <= np.mean([each.low <= truth <= each.high for each in results]) <= 0.99


def test_a_lineup_is_averaged_over_its_orders():
    others, given = ["random", "scripted:hunter", "scripted:counter"], {"games": 8000}
    kept = [
        evaluate(
            "black_janken", "scripted:bluffer", list(order), keep_order=True, **given
        ).win_share
        for order in itertools.permutations(others)
    ]
    one, other = (
        evaluate("black_janken", "scripted:bluffer", each, games=24_000).win_share
        for each in (others, others[::-1])
    )
    assert one == pytest.approx(np.mean(kept), abs=0.01) == pytest.approx(other, abs=0.01)
    assert np.ptp(kept) > 0.03


@pytest.mark.parametrize("luck_adjusted", [False, True])
def test_threads_change_no_result(luck_adjusted):
    given = {"games": 1040, "series": 2, "luck_adjusted": luck_adjusted, "max_turns": 200}
    ended = []
    first, second = (
        evaluate(
            "black_janken", "champion-0.1", "crowd", threads=n, on_progress=ended.append, **given
        )
        for n in (1, 3)
    )
    assert first == second and sum(ended) == 2 * 1040


def play_episode(env, info):
    while True:
        *_, terminated, truncated, info = env.step(int(info["action_mask"].argmax()))
        if terminated or truncated:
            return info


@pytest.mark.parametrize("fixed", [None, {"seat": 2}])
def test_one_seat_keeps_its_opponents_for_a_series(fixed):
    env, tables = kyuuri_env.gym_env("black_janken", "strangers", series=3), []
    for episode in range(30):
        _, first = env.reset(seed=None if episode else 0, options=fixed)
        last = play_episode(env, first)
        tables.append((first["seat"], *first["opponents"]))
        assert tables[-1] == (last["seat"], *last["opponents"]) and len(tables[-1]) == 4
    assert tables[0::3] == tables[1::3] == tables[2::3] and len(set(tables)) > 6


def test_opponents_are_named_in_the_order_of_play():
    class Named:
        needs_views = True

        def __init__(self, name):
            self.name = name

        def act(self, observation, action_mask, rng, views):
            seats[views[0]["seat"]] = self.name
            return action_mask.argmax(axis=1)

    env, seats = kyuuri_env.gym_env("kyuuri", [*map(Named, "abcdef")]), {}
    info = env.reset(seed=1)[1]
    env.step(int(info["action_mask"].argmax()))
    info = env.step(int(env.action_masks().argmax()))[-1]
    assert info["opponents"] == tuple(seats[(info["seat"] + steps) % 4] for steps in (1, 2, 3))


def test_a_watching_opponent_follows_a_series_in_one_seat():
    env = kyuuri_env.gym_env("kyuuri", watcher := Watcher(), series=2)
    for episode in range(4):
        play_episode(env, env.reset(seed=None if episode else 0)[1])
    assert [watcher.finished_episodes(each) for each in watcher.forgotten] == [2] * 6


@pytest.mark.parametrize("algo", ["ppo", "sb3"])
def test_a_league_plays_series(tmp_path, algo):
    named = {"opponents": ["watcher"], "policies": {"watcher": (watcher := Watcher())}}
    settings = {**TINY, "num_envs": 8, "rollout_steps": 64, "steps": 1500, "algo": algo}
    kyuuri_training.train("black_janken", tmp_path, series=2, **named, **settings)
    assert {watcher.finished_episodes(each) for each in watcher.forgotten} == {2}


def test_the_terminal_plays_a_series():
    game, watcher, lines = get_game("black_janken"), Watcher(), []
    match = TerminalMatch(lambda _: "a", lines.append)
    replays = list(match.play(game, game.options(), [watcher] * 3, 0, length=2))
    assert len(replays) == 2 and replays[0].log[0] != replays[1].log[0]
    assert [watcher.finished_episodes(each) for each in watcher.views] == [2] * 3
    assert "\nGame 2 of 2" in lines


def test_closing_an_environment_ends_its_series():
    class Keeper:
        needs_series, known = True, None

        def act(self, observation, action_mask, rng, series):
            self.known.update(series.tolist())
            return action_mask.argmax(axis=1)

        def forget_series(self, series):
            self.known.difference_update(series.tolist())

    keeper = Keeper()
    keeper.known = set()
    env = kyuuri_env.gym_env("kyuuri", opponents=keeper, series=3)
    _, info = env.reset(seed=0)
    for _ in range(3):
        *_, info = env.step(info["action_mask"].argmax())
    assert keeper.known
    env.close()
    assert not keeper.known
