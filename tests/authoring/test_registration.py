"""A registered game works wherever a game is named, and versions live side by side."""

import dataclasses
import json
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test
from support import TINY, everything, positions, started

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_env import authoring


class Bold:
    name = "scripted:bold"

    def act(self, observation, action_mask, rng):
        return np.ones(len(observation), int)


def restore(state, view):
    seat = view["seat"]
    state.cards[seat] = "JQK".index(view["card"])
    state.bets[:] = np.subtract(view["stakes"], 1)
    state.to_act = view["to_act"]
    state.moves = view["to_act"] or 2 * state.bets.any()


@pytest.fixture(scope="module")
def second(kuhn):
    """A second version, with every optional part that concerns policies."""
    habit = authoring.Habit("bets", "Bets", lambda seen: np.array([False, True]))
    parts = {"baselines": [Bold()], "habits": [habit], "training": {"baseline": Bold.name}}
    plan = authoring.SearchPlan(Bold.name)
    kyuuri_env.register(dataclasses.replace(kuhn, name="poker"))
    return kyuuri_env.register(
        dataclasses.replace(kuhn, name="poker-v7", restore=restore, search=plan, **parts)
    )


def test_it_is_listed_apart_from_our_own(kuhn, second):
    assert kyuuri_env.registered()[:3] == kyuuri_env.GAMES == ("kyuuri", "black_janken", "karuta")
    assert {"kuhn", "poker", "poker-v0", "poker-v7"} <= set(kyuuri_env.registered())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_it_has_every_adapter(kuhn):
    api_test(pettingzoo.make("aec", "kyuuri/kuhn-v0"), 50)
    parallel_api_test(pettingzoo.make("parallel", "kyuuri/kuhn-v0"), 50)
    assert gymnasium.make("kyuuri/kuhn-v0").reset(seed=0)[0].shape == (9,)
    assert gymnasium.make_vec("kyuuri/kuhn-v0", 3).reset(seed=0)[0].shape == (3, 9)
    assert kyuuri_training.sb3_env("kuhn", 3).reset().shape == (3, 9)
    assert started("kuhn", render_mode="ansi").render().startswith("You hold")


@pytest.mark.parametrize(
    ("moves", "chips"), [((0, 0), None), ((1, 0), 1), ((0, 1, 0), -1), ((1, 1), None)]
)
def test_kuhn_pays_chips_and_shares_the_win_by_them(moves, chips, kuhn):
    win, dense = started("kuhn", 3), started("kuhn", 3, reward="dense")
    own, rivals = ("JQK".index(win.view(agent)["card"]) for agent in win.agents)
    chips = chips or (1 + moves[-1]) * (1 if own > rivals else -1)
    for move in moves:
        win.step(move)
        dense.step(move)
    assert dense.rewards == {"player_0": chips, "player_1": -chips}
    assert win.rewards["player_0"] == 2 * (chips + 2) / 4 - 1
    assert win.view("player_1")["winners"] == [0 if chips > 0 else 1]


def test_a_game_needs_neither_a_view_nor_a_text_of_its_own(kuhn):
    bare = dataclasses.replace(kuhn, name="bare", describe=None, text=None)
    env = started(bare, render_mode="ansi")
    features = env.view("player_0")["features"]
    assert (
        np.concatenate([*features.values()]).tolist()
        == env.observe("player_0")["observation"].tolist()
    )
    assert "bets: [0.0, 0.0]" in env.render()


def test_a_bare_name_means_the_newest_version(second):
    assert started("poker-v0").view("player_0")["game"] == "poker-v0"
    assert started("poker").view("player_0")["game"] == "poker-v7"
    assert started("kyuuri-v0").view("player_0") == started("kyuuri").view("player_0")
    assert pettingzoo.make("aec", "kyuuri/poker-v7").metadata["name"] == "poker_v7"
    assert kyuuri_agents.names("poker-v0") == ["random"]
    assert kyuuri_agents.names("poker") == ["random", "scripted:bold", "search"]
    with pytest.raises(ValueError, match=r"one of poker-v0, poker-v7, not 'poker-v99'"):
        kyuuri_env.env("poker-v99")
    with pytest.raises(ValueError, match=r"import the module that registers it"):
        kyuuri_env.env("nothing")


def test_a_name_that_is_taken_is_refused(kuhn):
    for name, free in (("kuhn", 1), ("karuta-v0", 2)):
        with pytest.raises(ValueError, match=f"{name} is already registered.*version={free}"):
            kyuuri_env.register(dataclasses.replace(kuhn, name=name))
    assert kyuuri_env.register(kuhn) is kuhn


def test_a_run_and_its_checkpoints_name_the_version(second, tmp_path):
    kyuuri_training.train("poker-v7", tmp_path, steps=1, habit="bets", **TINY)
    config = json.loads((tmp_path / "config.json").read_text())
    assert (config["game"], config["baseline"]) == ("poker-v7", "scripted:bold")
    assert kyuuri_agents.load(tmp_path).game is second
    assert kyuuri_training.resume(tmp_path, game="poker-v7", steps=2000).steps >= 2000
    with pytest.raises(ValueError, match="is a run of poker-v7, not of poker-v0"):
        kyuuri_training.resume(tmp_path, game="poker-v0")
    with pytest.raises(ValueError, match=r"trained on \w+-v7, and not on \w+-v0"):
        kyuuri_agents.load(tmp_path, "poker-v0")


def test_its_optional_parts_serve_tournaments_and_search(second, kyuuri):
    arguments = ("tournament", "poker-v7", "random", "scripted:bold", "search:20", "--games", 400)
    result = json.loads(kyuuri(*arguments, "--json").stdout)
    bets = {each["policy"]: each["style"]["bets"] for each in result["ratings"]}
    assert (result["game"], bets["random"], bets["scripted:bold"]) == ("poker-v7", 0.5, 1)
    shares = {(each["policy"], each["against"]): each["win_share"] for each in result["results"]}
    assert shares["search:20", "scripted:bold"] > shares["random", "scripted:bold"] + 0.1


@pytest.mark.slow
def test_the_exploiter_finds_what_there_is_to_win(kuhn, kyuuri):
    flags = ("--steps", 600_000, "--threads", 1, "--json")
    result = json.loads(kyuuri("exploit", "kuhn", "random", *flags).stdout)
    # A best response to uniform play wins 11/24 of a chip, and a chip is a quarter of the win.
    assert result["gain"] == pytest.approx(11 / 24 / 4, abs=0.02)


def test_an_environment_is_pickled_with_its_game(kuhn):
    *_, env = positions(started("kuhn"), limit=2)
    assert everything(pickle.loads(pickle.dumps(env))) == everything(env)
    assert pickle.loads(pickle.dumps(kuhn)) is kuhn
