"""A registered model: how it is built to the contract, and how it plays, in torch on the CPU."""

import contextlib
import sys
import traceback
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kyuuri_agents.networks.loose_parts import move, register_layers, register_tensors
from kyuuri_agents.networks.models import ModelSpec, factory_of
from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.policy import ModelArchitecture, TrainedPolicy
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Floats, Mask, Seeds

_TRIAL_ROWS = (3, 1)  # A stray squeeze() shows only with one.
_TRIAL_GAMES, _TRIAL_STEPS = 32, 32
_OTHER_FLOATS = {torch.float16, torch.bfloat16, torch.float64}
_LIBRARIES = ("torch", "contextlib", "kyuuri_agents", "kyuuri_training")
_RUNAWAY_WEIGHT = 100  # Sound training leaves every weight far below this.


def is_recurrent(model: nn.Module) -> bool:
    return hasattr(model, "initial_state")


def initial_state(model: Any, count: int, device: torch.device) -> Tensor:
    state: Tensor = model.initial_state(count)
    # As from `torch.zeros`, where the program's default dtype is not the model's.
    is_foreign = state.dtype in _OTHER_FLOATS and state.dtype not in _dtypes(model)
    return state.to(device, torch.float32 if is_foreign else None)


def logits_after(model: nn.Module, earlier: Tensor, observations: Tensor) -> Tensor:
    """A recurrent model sees `earlier` first, so that its state counts."""
    if not is_recurrent(model):
        return torch.as_tensor(model(observations)).float()
    first = initial_state(model, len(earlier), earlier.device)
    _, state = model(earlier, first)
    logits, _ = model(observations, state.to(first.dtype))
    return torch.as_tensor(logits).float()


def trial_observations(game: Game, variants: Sequence[Options]) -> Floats:
    """From random play, to try a model on."""
    games = Batch(game, _TRIAL_GAMES, variants, 0)
    steps = [games.reset(), *(games.step(games.sample()) for _ in range(_TRIAL_STEPS - 1))]
    return np.concatenate([each.observation for each in steps])


def plays_as_rebuilt(module: nn.Module, rebuilt: nn.Module, observations: Floats) -> bool:
    """Leaves the module on its device, and each of its layers in its mode."""
    like = next((each for each in module.parameters() if each.is_floating_point()), torch.zeros(0))
    modes, seen = {each: each.training for each in module.modules()}, torch.tensor(observations)
    try:
        with torch.no_grad(), uncompiled():
            given = seen.to(like, copy=True)
            ours = logits_after(module.eval(), given.flip(0), given).cpu()
            theirs = logits_after(rebuilt, seen.flip(0), seen)
    finally:
        for each, mode in modes.items():
            each.training = mode
    rounding = 1e-4 if like.is_cpu and like.element_size() >= 4 else 0.05
    return torch.allclose(ours, theirs, rounding, rounding)


def build_model(
    game: Game,
    architecture: ModelArchitecture,
    seed: int = 0,
    weights: Mapping[str, Any] | None = None,
) -> nn.Module:
    """In evaluation mode for good, since PPO must meet the same probabilities that played."""
    name, spec = architecture.model, ModelSpec.of(game, architecture.hidden)
    faults = []
    # A model that casts its own tensors may run only in the dtype that it was made in.
    for adapt in (_to_float32, lambda model: None, _cast_inputs):
        with OwnRandom(seed):
            model = factory_of(name)(spec)
            if not isinstance(model, nn.Module):
                kind = type(model).__name__
                raise InputError(f"the model {name} is a {kind}, not a torch.nn.Module")
            added, is_float32 = register_layers(model), not _dtypes(model) & _OTHER_FLOATS
            adapt(model.eval())
            with uncompiled():
                faults.append(_fault_in_trials(model, spec))
        if is_float32 or not faults[-1]:
            break
    if faults[-1]:
        raise InputError(f"the model {name} {faults[0]}")
    for each in model.modules():
        if isinstance(each, nn.RNNBase):  # cuDNN gives their gradients only in training mode.
            each.train().dropout = 0
    if weights is not None:
        register_tensors(model, set(weights))
        load_weights(model, weights, name, optional=added)  # Earlier releases did not save those.
    return model


def uncompiled() -> contextlib.AbstractContextManager[object]:
    """For a few calls, for each of which `torch.compile` would compile the model again."""
    is_in_use = "torch._dynamo" in sys.modules  # Importing it takes seconds.
    return torch.compiler.set_stance("force_eager") if is_in_use else contextlib.nullcontext()


def _dtypes(model: nn.Module) -> set[torch.dtype]:
    return {each.dtype for each in (*model.parameters(), *model.buffers())}


def _to_float32(model: nn.Module) -> None:
    move(model, torch.device("cpu"), torch.float32)


def _cast_inputs(model: nn.Module) -> None:
    dtype = min(_dtypes(model) & _OTHER_FLOATS, key=str)
    if not isinstance(model, torch.jit.ScriptModule):  # It takes no hooks.
        model.register_forward_pre_hook(lambda _, inputs: tuple(each.to(dtype) for each in inputs))


def _fault_in_trials(model: nn.Module, spec: ModelSpec) -> str | None:
    """These also give lazy layers their weights."""
    for rows in _TRIAL_ROWS:
        try:
            if fault := _fault_in_trial(model, spec, rows):
                return fault
        except Exception as error:
            cure = batch_norm_cure(model) or "It must take float32 observations, for any B"
            shape = [rows, spec.observation_size]
            return f"fails on observations {shape}, {described_error(error)}. {cure}"
    return None


@torch.no_grad()
def _fault_in_trial(model: Any, spec: ModelSpec, rows: int) -> str | None:
    observation = torch.zeros(rows, spec.observation_size, dtype=torch.float32)
    if is_recurrent(model):
        state = model.initial_state(rows)
        if not isinstance(state, Tensor) or state.shape[:1] != (rows,):
            return (
                f"must give one tensor [B, ...] as initial_state(B), but for B = {rows} it"
                f" gives {_described(state)}. Join several, such as an LSTM's, with torch.stack"
            )
        result = model(observation, initial_state(model, rows, observation.device))
        if not isinstance(result, tuple | list) or len(result) != 2:
            return f"has initial_state, so it must return (logits, state), not {_described(result)}"
        logits, after = result
        if not isinstance(after, Tensor) or after.shape != state.shape:
            return f"must return a state like {_described(state)}, not {_described(after)}"
    else:
        logits = model(observation)
    if not isinstance(logits, Tensor) or logits.shape != (rows, spec.num_actions):
        return (
            f"must give logits [B, {spec.num_actions}], but for B = {rows} it gives"
            f" {_described(logits)}. The trainer brings the critic"
        )
    return None


def batch_norm_cure(model: nn.Module) -> str | None:
    """If a layer may normalize each position by the others in its batch."""
    for path, layer in model.named_modules():
        kind = getattr(layer, "original_name", type(layer).__name__)  # TorchScript keeps it there.
        if "BatchNorm" in kind and getattr(layer, "running_mean", None) is None:
            return f"Give the {kind} {path} track_running_stats=True, or use nn.LayerNorm"
        if "BatchNorm" in kind and isinstance(layer, torch.jit.TracedModule):  # type: ignore[attr-defined]
            return f"The {kind} {path} keeps the mode that it was traced in: trace after .eval()"
    return None


def not_finite(name: str, model: nn.Module, fault: str) -> InputError:
    """The learning rate is blamed only if the weights have run away."""
    trained = [each for each in model.parameters() if each.requires_grad and each.numel()]
    largest = max((float(each.detach().abs().max()) for each in trained), default=0)
    cure = (
        "Look in it for a sqrt, log, exp, power or division that can be out of range, also in a"
        " branch that torch.where does not take"
        if largest < _RUNAWAY_WEIGHT
        else f"Its weights have reached {largest:.3g}: train it again with a lower learning rate"
    )
    return InputError(f"the model {name} gives {fault} not finite. {cure}")


def described_error(error: Exception) -> str:
    """In one line, with the place in the user's code, since a command shows no traceback."""
    places = [
        f"in line {line} of {Path(frame.f_code.co_filename).name}, "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
    ]
    lines = str(error).strip().splitlines() or [""]
    cause = lines[-1 if "TorchScript" in lines[0] else 0]
    return f"{''.join(places[-1:])}with {type(error).__name__}: {cause.rstrip('.')}"


def _described(value: object) -> str:
    if isinstance(value, Tensor):
        return f"a tensor {list(value.shape)}"
    return f"a {type(value).__name__}"


def weights_of(model: nn.Module) -> Tensors:
    return {name: as_stored(each) for name, each in model.state_dict().items()}


def as_stored(tensor: Tensor) -> Any:
    """A copy in NumPy, which has no bfloat16."""
    plain = tensor.detach().float() if tensor.dtype == torch.bfloat16 else tensor.detach()
    return plain.cpu().numpy().copy()


def differing(ours: Mapping[str, object], theirs: Mapping[str, object]) -> list[str]:
    """The keys under which both hold a tensor or an array, and not the same one."""

    def as_bytes(value: object) -> bytes:
        array = as_stored(value.to_dense()) if isinstance(value, Tensor) else value
        return np.asarray(array).tobytes()

    return [key for key in ours if key in theirs and as_bytes(ours[key]) != as_bytes(theirs[key])]


def load_weights(
    model: nn.Module, weights: Mapping[str, Any], name: str, optional: Collection[str] = ()
) -> None:
    have = {key: tuple(np.shape(each)) for key, each in model.state_dict().items()}
    given = {key: np.shape(each) for key, each in weights.items()}
    for key in sorted(have.keys() - optional | given.keys()):
        if have.get(key) != given.get(key):
            raise InputError(
                f"its tensors do not fit the model {name} as that is now registered: {key} is"
                f" {given.get(key, 'missing')} here, and {have.get(key, 'missing')} in the model"
            )
    model.load_state_dict({key: torch.tensor(each) for key, each in weights.items()}, strict=False)


@dataclass(frozen=True, eq=False, repr=False)
class ModelPolicy(TrainedPolicy[ModelArchitecture]):
    """`kyuuri_agents.load` makes one from the checkpoint of a registered model."""

    model: nn.Module = field(init=False)
    # A recurrent model's state in each episode that is under way.
    _states: dict[int, Floats] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        model = build_model(self.game, self.architecture, weights=self.weights)
        object.__setattr__(self, "model", model)

    def __getstate__(self) -> dict[str, object]:
        """Without the module, whose class another process may not be able to import."""
        return {name: value for name, value in vars(self).items() if name != "model"}

    def __setstate__(self, saved: dict[str, object]) -> None:
        vars(self).update(saved)
        self.__post_init__()

    @property
    def needs_episodes(self) -> bool:
        return is_recurrent(self.model)

    def forget(self, episodes: Seeds) -> None:
        for episode in np.asarray(episodes, np.uint64).tolist():
            self._states.pop(episode, None)

    def _network_name(self) -> str:
        return self.architecture.model

    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats:
        if not len(mask):
            return np.zeros(mask.shape, np.float32)
        seen = torch.tensor(observation)  # A copy, since a model may write to its input.
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            found = self._recall(seen, mask, episodes) if self.needs_episodes else self.model(seen)
        logits: Floats = found.float().numpy()
        if not np.isfinite(logits[mask != 0]).all():
            fault = f"policy {self.name} logits that are"
            raise not_finite(self.architecture.model, self.model, fault)
        return logits

    def _recall(self, seen: torch.Tensor, mask: Mask, episodes: Seeds | None) -> torch.Tensor:
        numbers = np.asarray([] if episodes is None else episodes, np.uint64).ravel().tolist()
        if len(numbers) != len(mask) or len(set(numbers)) != len(mask):
            raise InputError(
                f"policy {self.name} is recurrent, so it needs episodes=, with another number for"
                f" each of these {len(mask)} positions: one for each seat of each game"
            )
        first = initial_state(self.model, len(numbers), seen.device)
        before = map(self._states.get, numbers, as_stored(first))
        logits, after = self.model(seen, torch.tensor(np.array([*before]), dtype=first.dtype))
        states = as_stored(after)
        # As in training, which never shows it a forced move.
        for row in np.flatnonzero(mask.sum(axis=1) > 1).tolist():
            self._states[numbers[row]] = states[row].copy()
        return torch.as_tensor(logits)
