"""Training a policy that reads a summary of the other players."""

import numpy as np
import pytest
from support import ROOT

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.networks.tensor_file import read_tensors
from kyuuri_env.adapters.opponents import LEARNER
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.settings import RunPolicies, first_weights, first_weights_from, make_config

SMALL = {"num_envs": 64, "rollout_steps": 16, "eval_games": 8, "threads": 1}


@pytest.mark.slow
def test_against_biased_players_only_a_policy_with_the_summary_gains(tmp_path):
    import_module(str(ROOT / "examples" / "rock_paper_scissors.py"))
    results = {}
    for summary in (True, False):
        run, settings = tmp_path / str(summary), {"steps": 200_000, "eval_games": 40}
        kyuuri_training.train(
            "rps", run, opponents=["crowd"], series=20, summary=summary, **settings
        )
        results[summary] = kyuuri_agents.evaluate("rps", run, "crowd", games=80_000, series=20)
    # The best possible is 0.5 in the first game, and 0.85 once the favourite is known.
    assert results[True].by_game[0] == pytest.approx(0.5, abs=0.03)
    assert results[True].by_game[-1] > 0.8
    assert results[False].win_share == pytest.approx(0.5, abs=0.025)


def learner_of(start="", **settings):
    config = make_config("black_janken", {}, {**SMALL, **settings, "start_from": start})
    network = start and kyuuri_agents.load(start, "black_janken")
    weights = first_weights_from(network, config) if network else None
    return SelfPlayPPO(
        config, np.random.default_rng(0), weights, RunPolicies.of(config, {}).opponents
    )


def test_a_network_that_is_given_a_summary_begins_as_it_was_and_takes_over_its_critic():
    learner = learner_of("champion-0.2", summary=True, critic_hidden=(288,) * 3, symmetric=True)
    frozen, step = (
        kyuuri_agents.load("champion-0.2", "black_janken"),
        kyuuri_env.batch("black_janken", 16, seed=0).reset(),
    )
    inputs = step.observation, step.action_mask
    found = learner.policy().probabilities(*inputs, summary=np.ones((16, 94)))
    assert found == pytest.approx(frozen.probabilities(*inputs), abs=0.02)
    middle = learner.critics["critic"].network.layers[1].weight.detach().numpy()
    assert middle == pytest.approx(frozen.critic.weights["layers.1.weight"], abs=0.02)


def test_tied_weights_turn_the_summarys_signs_too():
    learner, game = learner_of(summary=True, series=3), get_game("black_janken")
    for _ in range(4):
        learner.improve(0.0)
    rollout, symmetry = learner.rollout, game.symmetry
    seen, summary = rollout.observations[-2].float().numpy(), rollout.summaries[-2].float().numpy()
    mask, turned = np.ones((64, 15), np.int8), symmetry.of_layout(game.summary.layout)
    plain = learner.policy().probabilities(seen, mask, summary=summary)
    rotated = learner.policy().probabilities(
        seen[:, symmetry.of_layout(game.observation)], mask, summary=summary[:, turned]
    )
    assert not np.allclose(summary, summary[:, turned], atol=0.01)
    assert rotated == pytest.approx(plain[:, symmetry.rotation(15, 9)], abs=1e-3)


def test_series_have_random_lengths_and_some_tables_are_mixed():
    opponents = ["random", "scripted:bluffer"]
    envs = learner_of(
        summary=True, series=50, opponents=opponents, mixed_share=0.5, num_envs=2048
    ).envs
    kinds = [len({*row} - {LEARNER}) for row in envs.who[:1024].tolist()]
    assert np.mean(np.array(kinds) == 2) == pytest.approx(0.5 * 0.75, abs=0.05)
    going_on = np.arange(2048)
    for length in (2, 3, 4):
        envs._seated.played[going_on] += 1
        going_on = np.setdiff1d(going_on, envs._cut_short(going_on))
        assert len(going_on) / 2048 == pytest.approx(1 / length, abs=0.04)


@pytest.mark.slow
def test_the_teacher_holds_against_the_league_and_the_anchor_in_self_play(tmp_path):
    given = {**SMALL, "start_from": "frog", "opponents": ["random"], "eval_every": 1000}
    given |= {
        "teacher": "owl",
        "teacher_weight": 5.0,
        "anchor": 5.0,
        "steps": 6000,
        "sample_share": 1,
    }
    found = {}
    for share in (0.0, 1.0):
        run = tmp_path / str(share)
        kyuuri_training.train("black_janken", run, league_share=share, **given)
        found[share] = kyuuri_training.resume(run, steps=12_000).metrics
    assert found[0]["train/teacher_kl"] == 0 == found[1]["train/anchor_kl"]
    step = kyuuri_env.batch("black_janken", 200, seed=0).reset()
    frog, owl, *learners = (
        kyuuri_agents.load(each, "black_janken").probabilities(step.observation, step.action_mask)
        for each in ("frog", "owl", tmp_path / "0.0", tmp_path / "1.0")
    )
    anchored, taught = learners
    assert abs(anchored - frog).sum() < 0.5 * abs(taught - frog).sum()
    assert abs(taught - owl).sum() < 0.9 * abs(anchored - owl).sum()
    with pytest.raises(InputError, match="has other layers"):
        kyuuri_training.train(
            "black_janken", tmp_path / "no", **given | {"teacher": "champion-0.2"}
        )


def test_a_critic_may_start_from_another_checkpoints():
    given = {"start_from": "owl", "critic_only": True, "critic_from": "champion-0.2"}
    config = make_config("black_janken", {}, {**given, "critic_hidden": (288, 288, 288)})
    carried = kyuuri_agents.load("champion-0.2", "black_janken").critic.weights["layers.1.weight"]
    assert np.array_equal(first_weights(config)["critic/layers.1.weight"], carried)
    with pytest.raises(InputError, match="has none"):
        first_weights(make_config("black_janken", {}, given))


@pytest.mark.slow
def test_the_anchor_holds_the_policy_and_survives_a_resume(tmp_path):
    settings = {**SMALL, "start_from": "champion-0.1", "steps": 20_000, "eval_every": 1000}
    drifts = []
    for anchor in (1e-6, 5.0):
        run = tmp_path / str(anchor)
        kyuuri_training.train("black_janken", run, anchor=anchor, summary=True, **settings)
        drifts.append(kyuuri_training.resume(run, steps=22_000).metrics["train/anchor_kl"])
    assert drifts[1] < drifts[0] / 3
    kept = read_tensors(run / "trainer.safetensors", "trainer state", 3)[1][
        "anchor/layers.1.weight"
    ]
    assert np.array_equal(
        kept, kyuuri_agents.load("champion-0.1", "black_janken").weights["layers.1.weight"]
    )


@pytest.mark.slow
def test_a_best_response_in_a_series_has_a_memory(tmp_path):
    for series in (1, 3):
        out = tmp_path / str(series)
        kyuuri_training.exploit(
            "black_janken", "random", steps=500, games=24, series=series, out=out, **SMALL
        )
        assert kyuuri_agents.load(out).needs_summary == (series > 1)


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("kyuuri", {"summary": True}, "kyuuri has no summary"),
        ("black_janken", {"summary": True, "algo": "sb3"}, "summary works only with algo ppo"),
        ("black_janken", {"summary": False, "start_from": "champion"}, "summary must be on"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, game, settings, message):
    with pytest.raises(InputError, match=message):
        kyuuri_training.train(game, tmp_path / "run", steps=1, **settings)
