"""Stock MaskablePPO, in one seat, against the league."""

import io
import json
import zipfile
from collections.abc import Generator, Sequence
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from kyuuri_agents.networks.checkpoint import FORMAT_VERSION, Trained, header_of
from kyuuri_agents.networks.mlp import Architecture
from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.sb3 import ACTOR_CRITIC, HEADER_FILE, policy_weights
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_agents.networks.user_model import as_stored
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.files import write_atomically
from kyuuri_env.core.types import Floats
from kyuuri_training.config import Config
from kyuuri_training.league import League
from kyuuri_training.learner import Learner, check_fit
from kyuuri_training.sb3.vec_env import sb3_env


class MaskableLearner(Learner):
    def __init__(
        self, config: Config, rng: np.random.Generator, opponents: Sequence[Policy]
    ) -> None:
        self.config, self.architecture = config, Architecture(config.hidden)
        # SB3 is given no seed, with which it would reseed Python, NumPy and torch for everyone.
        seed = int(rng.integers(2**32))
        self.env = sb3_env(
            config.game, config.num_envs, seed=seed, series=config.series, **config.options
        )
        self._random = OwnRandom(seed)
        with self._random:
            self.model = MaskablePPO(
                "MlpPolicy",
                self.env,
                n_steps=config.rollout_steps,
                batch_size=_batch_size(config),
                n_epochs=config.epochs,
                gamma=config.gamma,
                gae_lambda=config.gae_lambda,
                clip_range=config.clip,
                max_grad_norm=config.max_grad_norm,
                policy_kwargs={
                    "net_arch": {"pi": list(config.hidden), "vf": list(config.critic_hidden)},
                    "activation_fn": torch.nn.ReLU,
                },
                device=config.device,
            )
        self.model.policy.float()  # SB3 feeds it float32, whatever torch's default dtype is.
        self.model.rollout_buffer = _ShuffledBuffer(self.model, rng)
        self.model.set_logger(Logger(None, []))
        self.networks, self.optimizer = self.model.policy, self.model.policy.optimizer
        self.league = League(config, self.policy(), opponents)

    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        model, decisions = self.model, self.config.num_envs * self.config.rollout_steps
        model.learning_rate, model.ent_coef = self.schedule(fraction)
        model.lr_schedule = ConstantSchedule(model.learning_rate)
        self.env.seats.set_pool(self.league.policies)
        # One iteration never reaches the log interval, so the metrics stay there to be read.
        with self._random:
            model.learn(decisions, reset_num_timesteps=False, log_interval=2)
        return decisions, {name: float(value) for name, value in model.logger.name_to_value.items()}

    def weights(self) -> dict[str, Floats]:
        return policy_weights(self.networks.state_dict(), ACTOR_CRITIC)

    def snapshot(self) -> Tensors:
        tensors = {f"model/{name}": tensor for name, tensor in self.networks.state_dict().items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
        own = {name: as_stored(each.float()) for name, each in tensors.items()}
        return own | self.league.snapshot()

    def restore(self, tensors: Tensors) -> None:
        expected = self.snapshot()
        if any(name.startswith("optimizer/") for name in tensors):
            for index, parameter in enumerate(self.networks.parameters()):
                shapes = {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
                for name, shape in shapes.items():
                    expected[f"optimizer/{index}/{name}"] = np.zeros(shape, np.float32)
        check_fit(tensors, expected)

        weights = {}
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, array in tensors.items():
            match key.split("/"):
                case ["model", name]:
                    weights[name] = torch.tensor(array)
                case ["optimizer", place, name]:
                    moments.setdefault(int(place), {})[name] = torch.tensor(array)
        self.networks.load_state_dict(weights)
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        self.league.restore(tensors)

    def save(self, policy: Trained, path: Path) -> None:
        """Also as a `.zip` that SB3 itself can load."""
        super().save(policy, path)
        content = io.BytesIO()
        self.model.save(content)
        with zipfile.ZipFile(content, "a") as archive:
            archive.writestr(
                HEADER_FILE, json.dumps({"format_version": FORMAT_VERSION, **header_of(policy)})
            )
        write_atomically(path.with_suffix(".zip"), content.getvalue())


class _ShuffledBuffer(MaskableRolloutBuffer):
    """Shuffles with a generator of its own, where SB3's uses NumPy's global one."""

    _COLUMNS = (
        *("observations", "actions", "values", "log_probs"),
        *("advantages", "returns", "action_masks"),
    )

    def __init__(self, model: MaskablePPO, rng: np.random.Generator) -> None:
        spaces = model.observation_space, model.action_space
        super().__init__(
            model.n_steps, *spaces, model.device, model.gae_lambda, model.gamma, model.n_envs
        )
        self._rng = rng

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        if not self.generator_ready:
            for name in self._COLUMNS:
                setattr(self, name, self.swap_and_flatten(getattr(self, name)))
            self.generator_ready = True
        order = self._rng.permutation(self.buffer_size * self.n_envs)
        size = batch_size or len(order)
        for rows in np.split(order, range(size, len(order), size)):
            yield self._get_samples(rows)


def _batch_size(config: Config) -> int:
    """Never one that leaves a last minibatch of one row, which MaskablePPO turns into NaN."""
    rows = config.num_envs * config.rollout_steps
    size = max(-(-rows // config.minibatches), 2)
    while rows % size == 1:
        size += 1
    return size
