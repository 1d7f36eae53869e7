"""The one check of a user's model before training: rebuild it, load it, compare, call it again.

Afterwards a seed repeats, and a checkpoint plays as the network that was trained.
"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor, nn

from kyuuri_agents.networks.loose_parts import loose_parts, loose_tensors, register_tensors
from kyuuri_agents.networks.own_random import OwnRandom, shared_generators_seeded
from kyuuri_agents.networks.policy import ModelArchitecture
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_agents.networks.user_model import (
    as_stored,
    batch_norm_cure,
    build_model,
    described_error,
    differing,
    logits_after,
    trial_observations,
    uncompiled,
    weights_of,
)
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError
from kyuuri_training.config import Config
from kyuuri_training.ppo.running_statistics import adapting_layers, catch_up
from kyuuri_training.settings import variants_of

_ROWS = 64
_CALLS = 20  # A layer may be dropped only now and then.
_NUDGE, _TOLERANCE = 0.05, 1e-4
_MOST_NAMED = 3


class CheckedModel(NamedTuple):
    model: nn.Module
    # The paths of the layers that keep running statistics.
    adapting: list[str]


def checked_model(config: Config, first_weights: Tensors | None) -> CheckedModel:
    """The model to train. What would change it is tried on another one from the same factory."""
    check = _Check(config, first_weights)
    model, trial = check.twins()
    with check.blaming_the_model(), uncompiled(), OwnRandom(0):
        check.can_be_trained(trial)
        check.repeats_itself(trial)
        check.keeps_rows_apart(trial)
        adapting = adapting_layers(trial, check.logits, check.samples)
        unsaved = check.can_be_rebuilt(trial)
    register_tensors(model, unsaved)
    if not first_weights:
        catch_up(model, adapting, check.logits, check.samples)
    return CheckedModel(model, adapting)


class _Check:
    def __init__(self, config: Config, first_weights: Tensors | None) -> None:
        self._game, self._seed, self._weights = get_game(config.game), config.seed, first_weights
        self._architecture = ModelArchitecture(config.model, config.hidden)
        self._observations = torch.tensor(trial_observations(self._game, variants_of(config)))
        self.samples = torch.tensor(np.random.default_rng(0).permutation(len(self._observations)))
        self._rows = self.samples[:_ROWS]

    def logits(self, model: nn.Module, samples: Tensor) -> Tensor:
        return logits_after(model, self._observations[samples - 1], self._observations[samples])

    def twins(self) -> tuple[nn.Module, nn.Module]:
        """The generators that threads share are seeded only for a model that draws from them."""
        for is_seeded in (False, True):
            first, second = self._build(is_seeded), self._build(is_seeded)
            theirs = {each.data_ptr() for each in _trained(second).values() if each.numel()}
            if shared := [
                key for key, each in _trained(first).items() if each.data_ptr() in theirs
            ]:
                raise self._refusal(
                    f"shares {_named(shared)} with every other that its factory makes, so loading"
                    " one would overwrite the learner. Make the layers inside the factory, or"
                    " return a copy.deepcopy"
                )
            self._can_be_saved(first)
            if not (unlike := differing(_tensors(first), _tensors(second))):
                return first, second
        raise self._refusal(
            f"gets other values in {_named(unlike)} each time that it is made, so no seed would"
            " repeat. Draw random numbers from torch, or give your own generator a seed"
        )

    def _build(self, is_seeded: bool) -> nn.Module:
        with shared_generators_seeded(self._seed) if is_seeded else contextlib.nullcontext():
            return build_model(self._game, self._architecture, self._seed, self._weights)

    def _can_be_saved(self, model: nn.Module) -> None:
        for key, value in model.state_dict().items():
            try:
                load(save({key: as_stored(value)}))
            except Exception as error:
                raise self._refusal(
                    f"has {key} in its state_dict, which a checkpoint cannot hold. Keep only dense"
                    " tensors of ordinary dtypes there"
                ) from error

    def can_be_trained(self, model: nn.Module) -> None:
        """It also nudges the weights, since a layer of zeros would hide all that comes before."""
        if not (trained := _trained(model)):
            raise self._refusal("has no parameters to train")
        for key, each in trained.items():
            if each.dtype == torch.float16 or each.is_complex():
                raise self._refusal(
                    f"needs {key} as {each.dtype}, which Adam cannot train here. Keep its"
                    " parameters in float32; precision bfloat16 makes their products quicker"
                )
            each.data.add_(torch.empty_like(each).normal_(0, _NUDGE))
        with torch.enable_grad():
            total = self.logits(model, self._rows).sum()
            found = total.requires_grad and torch.autograd.grad(
                total, [*trained.values()], allow_unused=True
            )
        if not found or all(each is None for each in found):
            raise self._refusal(
                "gives logits without a gradient. Do not detach them, or compute them in NumPy or"
                " under torch.no_grad"
            )

    @torch.no_grad()
    def repeats_itself(self, model: nn.Module) -> None:
        first, before = self.logits(model, self._rows), _contents(model)
        if all(_agree(first, self.logits(model, self._rows)).all() for _ in range(_CALLS)):
            return
        changed = _named(differing(before, _contents(model)))
        raise self._refusal(
            "gives other logits each time for the same observations, so PPO cannot meet the"
            " probabilities that played. Draw random numbers, and change tensors, only if"
            " self.training, as in dropout(x, p, self.training), and trace only after .eval()"
            + (f". It changes {changed}; memory belongs in initial_state" if changed else "")
        )

    @torch.no_grad()
    def keeps_rows_apart(self, model: nn.Module) -> None:
        """Half of the positions come again, in other rows and among other positions."""
        half = _ROWS // 2
        first = self.logits(model, self._rows)[half:]
        again = self.logits(model, self.samples[half : half + _ROWS].flip(0)).flip(0)[:half]
        # Another row may round differently, which now and then tips a model's own argmax.
        if _agree(first, again).sum() < half * 0.75:
            cure = batch_norm_cure(model) or (
                "Look for a mean, a norm or a softmax over dimension 0, and give attention and"
                " recurrent layers batch_first=True"
            )
            raise self._refusal(f"lets a position's logits depend on the rest of its batch. {cure}")

    @torch.no_grad()
    def can_be_rebuilt(self, model: nn.Module) -> set[str]:
        """Returns the keys of the loose tensors that a checkpoint must hold too."""
        logits, unsaved = self.logits(model, self._rows), set[str]()
        for _ in range(2):
            register_tensors(model, unsaved)
            self._can_be_saved(model)
            # With another seed, so that nothing random comes out equal by luck.
            loaded = build_model(self._game, self._architecture, self._seed ^ 1, weights_of(model))
            agrees = _agree(logits, self.logits(loaded, self._rows)).all()
            if not (unlike := differing(loose_tensors(model), loose_tensors(loaded))):
                break
            unsaved.update(unlike)
        if not agrees:
            unlike = differing(_contents(model), _contents(loaded))
            raise self._refusal(
                f"keeps {_named(unlike) or 'something'} outside its state_dict, so a checkpoint"
                " would play otherwise. Make each layer an attribute of the model, and keep each"
                " random or learned value as a tensor, with register_buffer"
            )
        return unsaved

    @contextlib.contextmanager
    def blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise self._refusal(
                f"fails in a trial of training, {described_error(error)}"
            ) from error

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"the model {self._architecture.model} {fault}")


def _trained(model: nn.Module) -> dict[str, nn.Parameter]:
    return {key: each for key, each in model.named_parameters() if each.requires_grad}


def _tensors(model: nn.Module) -> dict[str, Tensor]:
    return model.state_dict() | loose_tensors(model)


def _contents(model: nn.Module) -> dict[str, object]:
    """Copies of its tensors, arrays and numbers."""
    plain = {
        each.key: np.array(each.value)
        for each in loose_parts(model)
        if isinstance(each.value, np.ndarray | np.generic | int | float)
    }
    return {**plain, **{key: each.clone() for key, each in _tensors(model).items()}}


def _agree(ours: Tensor, theirs: Tensor) -> Tensor:
    """For each row of logits."""
    return torch.isclose(ours, theirs, _TOLERANCE, _TOLERANCE, equal_nan=True).all(dim=1)


def _named(keys: Iterable[str]) -> str:
    return ", ".join([*keys][:_MOST_NAMED])
