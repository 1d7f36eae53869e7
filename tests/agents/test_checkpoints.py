import json
import pickle

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import FIXTURES

import kyuuri_agents
import kyuuri_env
from kyuuri_agents.networks.checkpoint import save_checkpoint

SAMPLE = FIXTURES / "run_v1" / "best.safetensors"


def chances(policy):
    step = kyuuri_env.batch("kyuuri", 3, 0).reset()
    return policy.probabilities(step.observation, step.action_mask)


def test_format_1_still_gives_the_same_probabilities():
    expected = json.loads((FIXTURES / "run_v1_probabilities.json").read_text())
    for name in (SAMPLE, str(SAMPLE), SAMPLE.parent):
        assert chances(kyuuri_agents.load(name)) == pytest.approx(np.array(expected), abs=1e-5)


def test_saving_and_loading_loses_nothing(tmp_path):
    policy = kyuuri_agents.load(SAMPLE, "kyuuri")
    save_checkpoint(policy, tmp_path / "copy.safetensors")
    copy = kyuuri_agents.load(tmp_path / "copy.safetensors")
    assert np.array_equal(chances(copy), chances(policy))
    assert (copy.greedy, copy.options, copy.training) == (True, policy.options, policy.training)
    assert [each.name for each in tmp_path.iterdir()] == ["copy.safetensors"]


def altered(path, tensors=None, **changes):
    with safe_open(SAMPLE, "numpy") as file:
        header = {**json.loads(file.metadata()["kyuuri"]), **changes}
    save_file({**load_file(SAMPLE), **(tensors or {})}, path, {"kyuuri": json.dumps(header)})


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_bytes(SAMPLE.read_bytes()[:-9]), "cut short"),
        (lambda path: path.write_bytes(SAMPLE.read_bytes()[:50]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: save_file({"a": np.zeros(2)}, path), "not a kyuuri checkpoint"),
        (lambda path: path.mkdir(), "not a run"),
        (lambda path: altered(path, game="karuta"), "plays 'karuta', not kyuuri"),
        (lambda path: altered(path, format_version=99), "upgrade kyuuri"),
        (lambda path: altered(path, observation_version=7), "trained on kyuuri-v7"),
        (lambda path: altered(path, architecture={"hidden": [5]}), "do not fit"),
        (lambda path: altered(path, architecture=None), "cannot be used"),
        (lambda path: altered(path, {"layers.1.bias": np.full(13, np.nan)}), "not all finite"),
    ],
)
def test_a_bad_file_gets_a_clear_message(tmp_path, write, message):
    path = tmp_path / "bad.safetensors"
    write(path)
    with pytest.raises(ValueError, match=message) as refusal:
        kyuuri_agents.load(path, "kyuuri")
    assert str(path) in str(refusal.value)


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="not a kyuuri checkpoint"):
        kyuuri_agents.load(tmp_path / "model.pt", "kyuuri")
    assert not (tmp_path / "sprung").exists()
