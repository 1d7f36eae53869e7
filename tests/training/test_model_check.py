"""Whatever a user's model holds, it trains and is saved as it is, or is told why not."""

import random

import numpy as np
import pytest
import torch
from support import TINY
from torch import nn

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents.networks import tensor_file
from kyuuri_agents.networks.checkpoint import trained_policy
from kyuuri_training.exploiter import policy_iteration
from kyuuri_training.ppo.ppo import SelfPlayPPO
from kyuuri_training.run import run_folder
from kyuuri_training.settings import make_config

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*(torch.jit|weight_norm).* is deprecated"),
]

WIDTH = 16
functional, parametrizations = nn.functional, nn.utils.parametrizations


class Around(nn.Module):
    """Runs `step(self, values)` between two layers. Each part is made anew for each model."""

    def __init__(self, spec, step, **parts):
        super().__init__()
        self.body, self.step = nn.Linear(spec.observation_size, WIDTH), step
        self.head = nn.Linear(WIDTH, spec.num_actions)
        for name, make in parts.items():
            if name == "unsaved":
                self.register_buffer(name, make(), persistent=False)
            else:
                setattr(self, name, make())

    def forward(self, observation):
        return self.head(self.step(self, self.body(observation)).tanh())


def around(step, **parts):
    return lambda spec: Around(spec, step, **parts)


def square():
    return nn.Linear(WIDTH, WIDTH)


def chain(*layers):
    return lambda spec: nn.Sequential(
        nn.Linear(spec.observation_size, WIDTH),
        *(make() for make in layers),
        nn.Tanh(),
        nn.Linear(WIDTH, spec.num_actions),
    )


def traced(factory, training=False):
    return lambda spec: torch.jit.trace(
        factory(spec).train(training), torch.zeros(2, spec.observation_size), check_trace=False
    )


def batch_norm():
    return nn.BatchNorm1d(WIDTH)


def tied():
    first, second = square(), square()
    second.weight = first.weight
    return nn.Sequential(first, nn.Tanh(), second)


def with_zero_head(spec):
    model = Around(spec, lambda m, x: x * m.gain, gain=random.random)
    nn.init.zeros_(model.head.weight)
    return model


class Noisy(nn.Linear):
    def __init__(self):
        super().__init__(WIDTH, WIDTH)
        self.register_buffer("noise", torch.randn_like(self.bias))

    def forward(self, values):
        return super().forward(values) + (self.noise.normal_() if self.training else 0)


class Centered(nn.Module):
    def __init__(self):
        super().__init__()
        self.mean = torch.zeros(WIDTH)

    def forward(self, values):
        if self.training:
            self.mean = 0.9 * self.mean + 0.1 * values.mean(dim=0)
        return values - self.mean


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(4))
        self.register_buffer("order", torch.randperm(WIDTH))
        self.register_buffer("kept", torch.rand(WIDTH) < 0.8)

    def forward(self, values):
        return ((values[:, self.order] * self.kept).view(-1, 4, 4) + self.causal).flatten(1)


class Casting(nn.Linear):
    def forward(self, values):
        return super().forward(values.double())


class Remembering(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.body, self.norm = nn.Linear(spec.observation_size, WIDTH), batch_norm()
        self.gru, self.head = nn.GRU(WIDTH, WIDTH), nn.Linear(WIDTH, spec.num_actions)
        self.first = torch.randn(WIDTH)

    def initial_state(self, count):
        return self.first + torch.zeros(count, WIDTH)

    def forward(self, observation, state):
        _, state = self.gru(self.norm(self.body(observation))[None], state[None])
        return self.head(state[0]), state[0]


class WithExtraState(nn.Identity):
    def get_extra_state(self):
        return {"calls": 0}


WORKING = {
    "listed layers": around(
        lambda m, x: m.rest["a"][1](m.rest["a"][0](x)) * m.gain + m.biases[0],
        gain=lambda: torch.ones(WIDTH, requires_grad=True),
        rest=lambda: {"a": [nn.LazyLinear(WIDTH), nn.Dropout(), torch.relu]},
        biases=lambda: [nn.Parameter(torch.zeros(WIDTH))],
    ),
    "random tensors": around(
        lambda m, x: x * m.unsaved + m.plain + m.listed[0],
        unsaved=lambda: torch.randn(WIDTH),
        plain=lambda: torch.randn(1).expand(WIDTH),
        listed=lambda: [torch.randn(WIDTH)],
    ),
    "shared generators": around(
        lambda m, x: x * m.numpy + m.python + m.like,
        numpy=lambda: torch.tensor(np.random.randn(WIDTH)),
        python=lambda: nn.Parameter(torch.tensor(random.random())),
        like=lambda: nn.Parameter(torch.randn_like(torch.zeros(WIDTH))),
    ),
    "weight norms": chain(
        lambda: nn.utils.weight_norm(square()), lambda: parametrizations.weight_norm(square())
    ),
    "spectral norms": chain(
        lambda: nn.utils.spectral_norm(square()), lambda: parametrizations.spectral_norm(square())
    ),
    "orthogonal and tied": chain(lambda: parametrizations.orthogonal(square()), tied),
    "running statistics": chain(nn.Dropout, Noisy, nn.LazyBatchNorm1d, Centered),
    "sparse tensors": around(
        lambda m, x: torch.sparse.mm(m.links, x.T).T + m.table((x[:, 0] > 0).long()),
        links=lambda: torch.eye(WIDTH).to_sparse(),
        table=lambda: nn.Embedding(2, WIDTH, sparse=True),
    ),
    "instance norm": around(
        lambda m, x: m.norm(x.view(-1, 4, 4)).flatten(1),
        norm=lambda: nn.InstanceNorm1d(4, track_running_stats=True),
    ),
    "infinite, whole and boolean buffers": chain(Masked),
    "float64": lambda spec: chain()(spec).double(),
    "float16": lambda spec: chain()(spec).half(),
    "bfloat16": lambda spec: chain()(spec).bfloat16(),
    "its own casts": lambda spec: Casting(spec.observation_size, spec.num_actions).double(),
    "scripted": lambda spec: torch.jit.script(chain(batch_norm, nn.Dropout)(spec)),
    "traced": traced(chain(batch_norm, nn.Dropout)),
    "compiled": lambda spec: torch.compile(chain(batch_norm)(spec), backend="eager"),
    "recurrent": Remembering,
}

SHARED = nn.Linear(141, 13)
REFUSED = {
    "functional dropout": (around(lambda m, x: functional.dropout(x)), "only if self.training"),
    "noise": (around(lambda m, x: x + np.random.rand()), "Draw random numbers"),
    "traced dropout": (traced(chain(nn.Dropout), training=True), "trace only after .eval"),
    "traced batch norm": (traced(chain(batch_norm), training=True), "trace after .eval"),
    "a counter": (
        around(lambda m, x: x + m.calls.add_(0.1), calls=lambda: torch.zeros(())),
        "It changes calls",
    ),
    "batch statistics": (
        chain(lambda: nn.BatchNorm1d(WIDTH, track_running_stats=False)),
        "BatchNorm1d 1 track_running_stats=True",
    ),
    "attention across the batch": (
        around(
            lambda m, x: m.attend(*[x.view(-1, 4, 4)] * 3)[0].flatten(1),
            attend=lambda: nn.MultiheadAttention(4, 1),
        ),
        "rest of its batch.*batch_first=True",
    ),
    "a random number": (with_zero_head, "keeps gain outside its state_dict"),
    "a random array": (
        around(lambda m, x: x[:, m.order], order=lambda: np.random.permutation(WIDTH)),
        "keeps order outside its state_dict.*register_buffer",
    ),
    "a layer in a closure": (
        around(lambda m, x: m.call(x), call=lambda: square().forward),
        "outside its state_dict",
    ),
    "an unseeded generator": (
        around(
            lambda m, x: x + m.shift,
            shift=lambda: nn.Parameter(torch.tensor(np.random.default_rng().random())),
        ),
        "other values in shift each time",
    ),
    "one instance": (lambda spec: SHARED, "shares weight, bias"),
    "extra state": (chain(WithExtraState), "1._extra_state in its state_dict"),
    "no gradient": (around(None, forward=lambda: lambda x: x[:, :13]), "without a gradient"),
    "in place": (around(lambda m, x: x.exp().add_(1)), "trial of training.*inplace"),
    "an error": (around(lambda m, x: x.view(7)), r"in line \d+ of test_model_check.py"),
    "a gradient of NaN": (
        around(lambda m, x: torch.where(x > 0, x.sqrt(), 0)),
        r"gradient for body.weight that is not finite.*torch.where",
    ),
    "logits of NaN": (around(lambda m, x: x.log()), "logits that are not finite. Look in it"),
}


def learner_of(factory, updates=2, **settings):
    kyuuri_agents.register_model("probe")(factory)
    config = make_config("kyuuri", {}, {**TINY, "model": "probe", "seed": 1, **settings})
    learner = SelfPlayPPO(config, np.random.default_rng(0))
    for _ in range(updates):
        learner.improve(0)
    return learner


def logits_of(model, observations):
    with torch.no_grad():
        if hasattr(model, "initial_state"):
            return model(observations, model.initial_state(len(observations)))[0].numpy()
        return model(observations).numpy()


def latest(folder):
    return kyuuri_agents.load(folder / "latest.safetensors")


@pytest.fixture
def default_float64():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("name", WORKING)
def test_a_checkpoint_is_the_trained_network_and_a_seed_repeats(name):
    learner, again = learner_of(WORKING[name]), learner_of(WORKING[name])
    np.testing.assert_equal(learner.snapshot(), again.snapshot())
    seen = learner.rollout.observations[-1]
    saved, trained = (
        logits_of(each, seen) for each in (learner.policy().model, learner.agent.actor)
    )
    assert np.isfinite(trained).all()
    assert saved == pytest.approx(trained, abs=1e-5)


@pytest.mark.parametrize("name", WORKING)
def test_it_is_averaged_joins_a_league_resumes_and_starts_another_run(tmp_path, name):
    kyuuri_agents.register_model("probe")(WORKING[name])
    league = {"opponents": ["self"], "snapshots": 1, "snapshot_every": 1}
    settings = {**TINY, "eval_games": 8, "seed": 1, "steps": 1}
    first = tmp_path / "first"
    kyuuri_training.train("black_janken", first, model="probe", **league, **settings)
    assert kyuuri_training.resume(first, steps=1000).updates > 1
    copying = {**settings, "seed": 2, "start_from": first / "latest.safetensors"}
    kyuuri_training.train("black_janken", tmp_path / "copy", critic_only=True, **copying)
    np.testing.assert_equal(latest(tmp_path / "copy").weights, latest(first).weights)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause_and_the_cure(tmp_path, name):
    factory, message = REFUSED[name]
    kyuuri_agents.register_model("probe")(factory)
    with pytest.raises(ValueError, match=f"^the model probe .*{message}"):
        kyuuri_training.train("kyuuri", tmp_path, model="probe", steps=1, **TINY)
    assert not list(tmp_path.glob("[!.]*"))


def test_layers_in_a_list_are_trained_and_a_checkpoint_without_them_opens():
    before, learner = (learner_of(WORKING["listed layers"], updates) for updates in (0, 1))
    weights = learner.weights()
    for key in ("rest_0_0.weight", "biases_0", "gain"):
        assert not np.array_equal(weights[key], before.weights()[key])
    old = {key: each for key, each in weights.items() if key.startswith(("body", "head"))}
    assert trained_policy("old", learner.policy().game, learner.architecture, old).model


def test_norms_follow_the_weights_and_the_games():
    spectral = learner_of(WORKING["spectral norms"], 10).policy().model
    for layer in spectral[1:3]:
        layer(torch.zeros(WIDTH))
        assert torch.linalg.matrix_norm(layer.weight, 2).item() == pytest.approx(1, abs=0.1)

    learner = learner_of(chain(batch_norm, lambda: batch_norm().requires_grad_(False)), 10)
    model = learner.policy().model
    normalized = logits_of(model[:2], learner.rollout.observations.flatten(0, 1))
    assert np.median(normalized.std(axis=0)) == pytest.approx(1, abs=0.3)
    assert model[2].running_var.tolist() == [1] * WIDTH


def test_tied_weights_are_averaged_once():
    learner = learner_of(chain(tied), 0, averaging=8)
    before = learner.weights()["1.0.weight"]
    learner.improve(0)
    step = learner.agent.actor[1][0].weight.detach().numpy() - before
    assert learner.weights()["1.0.weight"] == pytest.approx(before + step / 1.125, abs=1e-6)


def test_a_layer_can_be_frozen_and_thawed_between_resumes(tmp_path):
    def body_after(trains, go_on):
        factory = around(lambda m, x: m.layer(x), layer=lambda: square().requires_grad_(trains))
        kyuuri_agents.register_model("probe")(factory)
        go_on()
        return latest(tmp_path).weights["layer.weight"]

    train, resume = kyuuri_training.train, kyuuri_training.resume
    first = body_after(True, lambda: train("kyuuri", tmp_path, model="probe", steps=1, **TINY))
    assert np.array_equal(body_after(False, lambda: resume(tmp_path, steps=3000)), first)
    assert not np.array_equal(body_after(True, lambda: resume(tmp_path, steps=6000)), first)


def test_a_game_that_gives_nan_is_blamed_for_it():
    learner = SelfPlayPPO(make_config("kyuuri", {}, TINY), np.random.default_rng(0))
    learner.envs.latest["observation"][0, 0] = torch.nan
    with pytest.raises(ValueError, match="the game kyuuri gave an observation that is not finite"):
        learner.improve(0)


def test_a_model_too_large_to_read_back_is_refused_before_it_trains(tmp_path, monkeypatch):
    monkeypatch.setattr(tensor_file, "MAX_FILE_BYTES", 5000)
    kyuuri_agents.register_model("probe")(chain())
    with pytest.raises(ValueError, match="could not be read back"):
        kyuuri_training.train("kyuuri", tmp_path, model="probe", steps=1, **TINY)
    assert not list(tmp_path.glob("[!.]*"))


@pytest.mark.parametrize(
    "settings", [{}, {"opponents": ["self", "champion"], "win_critic": True, "gamma": 0.9}]
)
def test_the_default_dtype_changes_nothing_in_our_trainer(tmp_path, request, settings):
    kyuuri_training.train("black_janken", tmp_path / "a", steps=2000, **settings, **TINY)
    request.getfixturevalue("default_float64")
    kyuuri_training.train("black_janken", tmp_path / "b", steps=2000, **settings, **TINY)
    np.testing.assert_equal(*(run_folder.read_state(tmp_path / each)[1] for each in "ab"))


@pytest.mark.parametrize("kind", ["sb3", "recurrent", "fresh tensors"])
def test_a_run_goes_between_default_dtypes(tmp_path, default_float64, kind):
    fresh = around(lambda m, x: x @ torch.eye(WIDTH))
    kyuuri_agents.register_model("probe")(Remembering if kind == "recurrent" else fresh)
    chosen = {"algo": "sb3"} if kind == "sb3" else {"model": "probe"}
    kyuuri_training.train("kyuuri", tmp_path, steps=1, **chosen, **TINY)
    step, chances = kyuuri_env.batch("kyuuri", 8, 0).reset(), []
    for steps, dtype in ((2000, torch.float32), (4000, torch.float64)):
        kyuuri_training.resume(tmp_path, steps=steps)
        torch.set_default_dtype(dtype)
    for dtype in (torch.float32, torch.float64):
        torch.set_default_dtype(dtype)
        policy = latest(tmp_path)
        chances.append(policy.probabilities(step.observation, step.action_mask, np.arange(8)))
    assert chances[0] == pytest.approx(chances[1], abs=1e-5)


def test_the_exploiter_works_with_another_default_dtype(kuhn, default_float64, monkeypatch):
    monkeypatch.setattr(policy_iteration, "_GAMES", 256)
    found = kyuuri_training.exploit(kuhn, "random", steps=4000, games=40, threads=1, num_envs=64)
    assert [each.start for each in found.attempts] == ["scratch", "rollouts"]
