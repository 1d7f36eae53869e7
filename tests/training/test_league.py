"""League training, habits, and the exploiter."""

import json
import shutil

import numpy as np
import pytest
import torch
from support import FIXTURES, TINY, flags

import kyuuri_agents
import kyuuri_training
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.exploiter.attempts import exploit
from kyuuri_training.ppo.critics import lambda_returns
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.run import run_folder
from kyuuri_training.settings import RunPolicies, make_config

SAMPLE = str(FIXTURES / "run_v1")


def learner_of(config):
    return SelfPlayPPO(config, np.random.default_rng(0), None, RunPolicies.of(config, {}).opponents)


@pytest.mark.slow
def test_the_league_meets_its_hardest_opponent_most():
    settings = {
        **TINY,
        "num_envs": 512,
        "opponents": ("random", "scripted:dog"),
        "league_share": 1.0,
    }
    learner = learner_of(make_config("kyuuri", {}, settings))
    for _ in range(12):
        learner.improve(0)
    results, (easy, hard) = learner.league.metrics(), learner.league.chances()
    assert results["league/scripted:dog"] < 0 < results["league/random"]
    assert hard > 1.5 * easy


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_network_opponent_makes_its_own_moves_in_either_precision(precision):
    settings = {"opponents": ("champion-0.1",), "league_share": 1.0, "precision": precision}
    config = make_config("kyuuri", {}, {**TINY, **settings, "num_envs": 500})
    seated, by_hand = learner_of(config).envs, learner_of(config).envs
    step, theirs = by_hand.batch.current(), by_hand.to_act() >= 0
    greedy = kyuuri_agents.load("champion-0.1", "kyuuri")
    expected = greedy.act(step.observation, step.action_mask, np.random.default_rng(0))

    seated.sync_opponents()
    seated.step(torch.tensor(by_hand.batch.sample()))
    same = seated.batch.current().observation == by_hand.batch.step(expected).observation
    assert same.all(axis=1)[theirs].mean() > 0.97
    assert same.all(axis=1)[~theirs].mean() < 0.6


@pytest.mark.parametrize(("game", "options"), [("kyuuri", {}), ("black_janken", {"max_turns": 2})])
def test_leaving_out_the_values_of_opponents_moves_changes_no_return(game, options):
    league = {"opponents": ("random",), "bootstrap": True, "precision": "float32"}
    learner = learner_of(make_config(game, options, {**TINY, **league}))
    learner.improve(1)  # The learning rate is 0 by then.
    critic, rollout = learner.critics["critic"], learner.rollout
    assert bool((rollout.truncated[1:] & ~rollout.own[:-1]).any()) == bool(options)
    values = critic.network(rollout.critic_inputs).detach()
    expected = lambda_returns(rollout, rollout.rewards, values, 1, learner.config)
    assert critic.returns.numpy() == pytest.approx(expected.numpy(), abs=1e-5)


def test_the_critic_learns_from_no_opponents_move_and_the_win_critic_from_all():
    settings = {**TINY, "opponents": ("random",), "win_critic": True}
    learner = learner_of(make_config("kyuuri", {}, settings))
    decisions, _ = learner.improve(0)
    assert learner.critics["critic"].sample_mask().sum() == decisions < 64 * 16
    assert learner.critics["win_critic"].sample_mask().sum() == 64 * 16


def test_only_the_learners_own_moves_are_learned_from():
    class Lowest:
        def act(self, observation, action_mask, rng):
            asked.append(len(observation))
            return action_mask.argmax(axis=1)

    asked, config = [], make_config("kyuuri", {}, {**TINY, "league_share": 1.0})
    decisions, _ = SelfPlayPPO(config, np.random.default_rng(0), None, [Lowest()]).improve(0)
    assert decisions + sum(asked) == 64 * 16
    assert 2 < sum(asked) / decisions < 4.5


@pytest.mark.slow
def test_past_versions_take_turns_and_survive_a_resume(tmp_path):
    league = {"opponents": ("self", "random"), "snapshots": 2, "snapshot_every": 2}
    kyuuri_training.train("kyuuri", tmp_path, steps=4000, **league, **TINY)
    progress, before = run_folder.read_state(tmp_path)
    assert before["league/taken"] == progress.updates // 2 >= 2
    assert not np.array_equal(
        before["league/0/layers.0.weight"], before["league/1/layers.0.weight"]
    )
    kyuuri_training.resume(tmp_path, steps=progress.steps + 1, snapshot_every=1000)
    after = run_folder.read_state(tmp_path)[1]
    assert np.array_equal(after["league/1/layers.0.weight"], before["league/1/layers.0.weight"])


@pytest.mark.slow
def test_a_run_can_start_from_a_checkpoint_and_mix_envs(kyuuri, tmp_path):
    more = ("--also", "num_players=6 follow=previous", "--num-envs", 8, "--eval-games", 8)
    kyuuri(
        "train",
        "kyuuri",
        "--start-from",
        SAMPLE,
        "--learning-rate",
        1e-9,
        *more,
        "--steps",
        1,
        "--out",
        tmp_path,
    )
    new, old = kyuuri_agents.load(tmp_path), kyuuri_agents.load(SAMPLE)
    assert all(np.allclose(new.weights[name], old.weights[name], atol=1e-6) for name in old.weights)
    assert new.training["config"]["also"] == [{"num_players": 6, "follow": "previous"}]


@pytest.mark.slow
@pytest.mark.parametrize(("weight", "low", "high"), [(3, 0.9, 1), (-3, 0, 0.1)])
def test_a_habit_can_be_taught_or_untaught(tmp_path, weight, low, high):
    settings = {**TINY, "eval_every": 100, "learning_rate": 0.01, "hidden": (64,)}
    kyuuri_training.train(
        "black_janken", tmp_path, steps=60_000, habit="white", habit_weight=weight, **settings
    )
    game, policy = get_game("black_janken"), kyuuri_agents.load(tmp_path / "latest.safetensors")
    assert low <= measure_styles(game, game.options(), [policy], 0)[0]["white"] <= high


class LovesRock:
    """The counter, but for a planted weakness: it shows rock whenever it holds one."""

    def act(self, observation, action_mask, rng):
        rocks = action_mask[:, [0, 3, 6]]
        counter = kyuuri_agents.load("scripted:counter", "black_janken")
        return np.where(
            rocks.any(axis=1), 3 * rocks.argmax(axis=1), counter.act(observation, action_mask, rng)
        )


@pytest.mark.slow
def test_the_exploiter_finds_a_planted_weakness():
    result = exploit(
        "black_janken", LovesRock(), steps=300_000, games=4000, num_envs=512, threads=1
    )
    # A player that is as strong in general, but does not know of the weakness, gains less.
    unaware = kyuuri_agents.evaluate("black_janken", "scripted:counter", LovesRock(), games=4000)
    assert result.fair_share + result.low > unaware.high + 0.05
    assert [each.start for each in result.attempts] == ["scratch"]


@pytest.mark.slow
def test_the_command_tries_both_starts_and_reports_its_budget(kyuuri):
    arguments = ("exploit", "kyuuri", SAMPLE, "--steps", 40_000, "--games", 400, "--threads", 1)
    result = json.loads(kyuuri(*arguments, "--json").stdout)
    assert [each["start"] for each in result["attempts"]] == ["scratch", "target"]
    assert result["start"] == max(result["attempts"], key=lambda each: each["win_share"])["start"]
    assert result["steps"] >= 40_000
    assert result["low"] < result["gain"] == pytest.approx(result["win_share"] - 0.25)
    assert "lower bound" in result["note"]


def test_the_command_gives_the_response_the_critic_that_was_asked_for(kyuuri, tmp_path):
    quick = ("--steps", 1, "--games", 8, "--threads", 1, "--out", tmp_path)
    kyuuri("exploit", "kyuuri", "random", *quick, "--critic-hidden", "8,8,8")
    assert kyuuri_agents.load(tmp_path).training["config"]["critic_hidden"] == [8, 8, 8]


def test_the_learner_and_its_opponent_each_keep_their_body():
    settings = {**TINY, "opponents": ("scripted:safe@expert",), "league_share": 1.0}
    config = make_config("karuta", {"bodies": ("novice", "club")}, settings)
    envs = learner_of(config).envs
    for view, who in zip(envs.batch.views(), envs.who, strict=True):
        assert view["options"]["bodies"] == ["novice" if each < 0 else "expert" for each in who]


def test_a_users_own_opponent_is_imported_only_when_typed(kyuuri, tmp_path):
    own = ("--opponents", "kyuuri_env.core.seats.random_policy:RandomPolicy")
    kyuuri("train", "kyuuri", *flags(TINY), *own, "--steps", 1, "--out", tmp_path)
    again = ("train", "kyuuri", "--resume", "--steps", 2000, "--out", tmp_path)
    assert "no policy" in kyuuri(*again, status=2).stderr
    kyuuri(*again, *own)


def test_a_moved_opponent_can_be_named_anew(tmp_path):
    old = shutil.copytree(SAMPLE, tmp_path / "old")
    kyuuri_training.train("kyuuri", tmp_path / "run", steps=1, opponents=[old], **TINY)
    with pytest.raises(ValueError, match="opponents cannot change"):
        kyuuri_training.resume(tmp_path / "run", steps=2000, opponents=["random"])
    new = old.rename(tmp_path / "new")
    assert kyuuri_training.resume(tmp_path / "run", steps=2000, opponents=[new]).steps >= 2000
