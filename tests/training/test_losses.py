"""A loss of the user's own."""

import numpy as np
import pytest
import torch
from support import ROOT, TINY, flags

import kyuuri_agents
import kyuuri_env
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.errors import InputError
from kyuuri_training import ppo_loss, register_loss, resume, train

register_loss("wrapped")(lambda batch: ppo_loss(batch))


def example(name):
    import_module(str(ROOT / "examples" / f"{name}.py"))


def equal_weights(first, second):
    ours, theirs = (kyuuri_agents.load(each).weights for each in (first, second))
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize(
    "settings",
    [{}, {"opponents": ["self", "random"], "snapshot_every": 1}, {"model": "gru"}],
    ids=["self-play", "league", "recurrent"],
)
def test_wrapping_ppo_trains_the_same_weights_also_after_resuming(tmp_path, settings):
    example("gru_model")
    for loss in ("ppo", "wrapped"):
        train("black_janken", tmp_path / loss, loss=loss, steps=1500, **TINY, **settings)
        resume(tmp_path / loss, steps=3000)
    assert equal_weights(tmp_path / "ppo", tmp_path / "wrapped")
    with pytest.raises(InputError, match="loss cannot change"):
        resume(tmp_path / "wrapped", steps=9000, loss="ppo")


@pytest.mark.parametrize("sees_all", [True, False])
def test_a_minibatch_pairs_each_observation_with_its_own_secrets(tmp_path, monkeypatch, sees_all):
    shown, seen, fractions = set(), [], []
    batch_class = type(kyuuri_env.batch("kyuuri", 1))
    step = batch_class.step

    def noting_step(self, *arguments, **keywords):
        seats = np.array([view["seat"] for view in self.views()])
        shown.update(map(bytes, np.hstack([self.observe(seats), self.secrets(seats)])))
        return step(self, *arguments, **keywords)

    @register_loss("watching")
    def watching(batch):
        seen.extend(map(bytes, torch.hstack([batch.observation, batch.secrets]).numpy()))
        fractions.append(batch.fraction)
        assert torch.allclose(
            batch.model(batch.observation)[batch.action_mask], batch.logits[batch.action_mask]
        )
        return ppo_loss(batch)

    monkeypatch.setattr(batch_class, "step", noting_step)
    settings = {**TINY, "precision": "float32", "critic_sees_all": sees_all}
    train("kyuuri", tmp_path, loss="watching", steps=2048, **settings)
    assert seen and set(seen) <= shown
    assert fractions == [0, 0, 0.5, 0.5]


def test_a_loss_that_draws_repeats_and_may_add_a_term_later(tmp_path):
    @register_loss("noisy")
    def noisy(batch):
        late = {"late": torch.ones(len(batch.action))} if batch.fraction else {}
        noise = torch.randn(len(batch.action)) * batch.logits.log_softmax(dim=1).amax(dim=1)
        return {"noise": noise} | late

    before = torch.get_rng_state()
    for name in "ab":
        run = train("kyuuri", tmp_path / name, loss="noisy", steps=2048, **TINY)
    assert equal_weights(tmp_path / "a", tmp_path / "b")
    assert torch.equal(before, torch.get_rng_state())
    assert run.metrics["train/late"] == pytest.approx(1)


def best(batch):
    return batch.logits.amax(dim=1)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (best, "must return named terms"),
        (lambda batch: {"a": best(batch).mean()}, r"must give a as a tensor \[\d+\].* not \[\]"),
        (lambda batch: {"a": best(batch)[:, None]}, r"not \[\d+, 1\]"),
        (lambda batch: {"a": batch.advantage}, "no term with a gradient"),
        (lambda batch: {"value_loss": best(batch)}, "another name"),
        (lambda batch: {"a": best(batch) / 0}, "gives a a value that is not finite"),
        (lambda batch: {"a": (best(batch) * 0).sqrt()}, "gives a gradient for .* not finite"),
        (lambda batch: batch.reward, "line .* of test_losses.py, with AttributeError"),
    ],
)
def test_a_faulty_loss_is_named_and_leaves_no_run(tmp_path, loss, cause):
    register_loss("faulty")(loss)
    with pytest.raises(InputError, match=f"the loss faulty .*{cause}"):
        train("kyuuri", tmp_path, loss="faulty", steps=1024, **TINY)
    assert not list(tmp_path.iterdir())


def test_an_unknown_loss_is_refused_before_anything_is_written(kyuuri, tmp_path):
    command = ("train", "kyuuri", *flags(TINY), "--out", tmp_path / "run")
    assert "--import" in kyuuri(*command, "--loss", "os.system", status=2).stderr
    assert "only with algo ppo" in kyuuri(*command, "--loss", "x", "--algo", "sb3", status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_mirror_descent_learns(tmp_path):
    example("magnetic_mirror_descent")
    train("kyuuri", tmp_path, loss="mmd", steps=200_000, num_envs=128, eval_games=8, threads=1)
    assert kyuuri_agents.evaluate("kyuuri", tmp_path, "random", games=500).low > 0.5


@pytest.mark.slow
def test_the_extra_head_learns_the_hidden_cards(tmp_path):
    example("belief_head")
    errors = []
    train(
        "kyuuri",
        tmp_path,
        on_update=lambda _, progress: errors.append(progress.metrics["train/belief"]),
        **{**TINY, "model": "belief", "loss": "belief", "steps": 40_000, "eval_every": 100},
    )
    assert errors[-1] < 0.6 * errors[0]
