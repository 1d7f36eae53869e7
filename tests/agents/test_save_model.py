"""Checkpoints from a training loop of the user's own."""

import numpy as np
import pytest
import torch
from support import ROOT
from torch import nn

import kyuuri_env
from kyuuri_agents import ModelSpec, evaluate, load, register_model, save_model
from kyuuri_agents.networks.models import factory_of
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.errors import InputError


@register_model("own_loop")
def network(spec):
    width = spec.hidden[0]
    layers = nn.Linear(spec.observation_size, width), nn.Dropout(), nn.Tanh()
    return nn.Sequential(*layers, nn.Linear(width, spec.num_actions))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_checkpoint_plays_as_the_module_does(tmp_path, dtype):
    module, path = network(ModelSpec.of("kyuuri", (8,))).to(dtype), tmp_path / "mine.safetensors"
    save_model(module, path, "kyuuri", model="own_loop", hidden=(8,))
    assert all(each.training for each in module.modules())
    step = kyuuri_env.batch("kyuuri", 16, seed=3).reset()
    logits = module.eval()(torch.tensor(step.observation).to(dtype)).detach()
    expected = logits.masked_fill(torch.tensor(step.action_mask == 0), -torch.inf).softmax(dim=1)
    found = load(path).probabilities(step.observation, step.action_mask)
    assert np.allclose(found, expected.numpy(), atol=1e-5)
    with pytest.raises(InputError, match="overwrite=True"):
        save_model(module, path, "kyuuri", model="own_loop", hidden=(8,))


def test_a_recurrent_module_is_saved(tmp_path):
    import_module(str(ROOT / "examples/gru_model.py"))
    factory = factory_of("gru")
    save_model(factory(ModelSpec.of("kyuuri")), tmp_path / "gru.safetensors", "kyuuri", model="gru")
    assert load(tmp_path / "gru.safetensors").needs_episodes
    assert evaluate("kyuuri", tmp_path / "gru.safetensors", "random", games=8).games == 8


def test_a_module_that_would_play_otherwise_is_refused(tmp_path):
    module, path = network(ModelSpec.of("kyuuri", (8,))), tmp_path / "mine.safetensors"
    with pytest.raises(InputError, match=r"hidden=\(128, 128\)"):
        save_model(module, path, "kyuuri", model="own_loop")
    module[2] = nn.ReLU()
    with pytest.raises(InputError, match="other logits"):
        save_model(module, path, "kyuuri", model="own_loop", hidden=(8,))
    assert not list(tmp_path.iterdir())


def test_a_batch_gives_the_secrets_of_the_seats_to_act():
    games = kyuuri_env.batch("kyuuri", 16, seed=0)
    games.reset()
    step = games.step(games.sample())
    assert np.array_equal(games.secrets(), games.secrets(step.seat))
    assert not np.array_equal(games.secrets(), games.secrets((step.seat + 1) % 4))
    assert np.array_equal(games.secrets(games=[2, 5]), games.secrets()[[2, 5]])
