"""A batch whose games live on a GPU."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.engine.base_batch import (
    BaseBatch,
    check_action_shape,
    check_finished,
    checked_num_envs,
    checked_seats,
)
from kyuuri_env.core.engine.cuda.kernels import kernels_of
from kyuuri_env.core.engine.cuda.launcher import Launcher, Typed
from kyuuri_env.core.engine.step import Step, StepArrays
from kyuuri_env.core.engine.transition import Slots
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import Ints, Seeds, States, View

# A tensor on any device, or what NumPy takes.
Given = Tensor | ArrayLike


def on_host(values: Given | None) -> Any:
    return values.cpu().numpy() if isinstance(values, Tensor) else values


class CudaBatch(BaseBatch):
    """As `Batch`, with torch tensors for its arrays. `kyuuri_env.batch(device="cuda")` makes one.

    `seeds`, `num_players` and `views` are still NumPy arrays and dicts.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        variants: Sequence[Options],
        seed: ArrayLike | None = None,
        *,
        launcher: Launcher,
        on_illegal: str = "raise",
        skip_forced: bool = False,
    ) -> None:
        num_envs = checked_num_envs(game, num_envs, launcher.free_bytes())
        super().__init__(game, num_envs, variants, seed, on_illegal, skip_forced)
        self.device, self._launcher = launcher.device, launcher
        self._every_row = self._tensor(self._all)
        self._states, self._finals = (
            Typed(self._zeros((num_envs, game.record.itemsize), np.uint8), game.record)
            for _ in range(2)
        )
        self._masks = self._zeros((num_envs, len(game.actions)), np.int8)
        self._variant_of = self._every_row % len(variants)
        self._templates = self._typed(game.templates(variants))

    @property
    def num_players(self) -> Ints:
        counts = np.array([each.num_players for each in self.variants], np.int64)
        return np.asarray(counts[on_host(self._variant_of)])

    def reset(self, seed: Given | None = None) -> Step:
        self._restart(self._every_row, self._seeds_of_reset(on_host(seed)))
        self._finals.data.zero_()
        self._started = True
        return self.current()

    def step(self, actions: Given, out: Step | None = None, games: Given | None = None) -> Step:
        """It waits for the GPU once, to learn whether all actions are legal."""
        rows = self._row_tensor(games)
        checked = self._checked(actions, rows)
        if out is None:
            out = self._blank_step(len(rows))
        else:
            self._check_out(out, len(rows))
        return self._play(checked, out, rows)

    def sample(self, games: Given | None = None) -> Tensor:
        rows = self._row_tensor(games)
        actions = torch.empty_like(rows)
        self._run("sample", rows, self._masks, np.int64(self._key()), actions)
        return actions

    def observe(self, seat: Given, games: Given | None = None) -> Tensor:
        return self._vectors("observe", self._states, *self._seated(seat, games))

    def state(self, games: Given | None = None) -> Tensor:
        rows = self._row_tensor(games)
        seats = torch.zeros_like(rows)
        parts = [self._vectors(kind, self._states, rows, seats) for kind in ("observe", "secrets")]
        return torch.cat(parts, dim=1)

    def views(self, games: Given | None = None) -> list[View]:
        states, rows = self.records(games), self._row_tensor(games)
        return [
            self.game.view(state, int(state.to_act), self.variants[state.variant], mask)
            for state, mask in zip(states, on_host(self._masks[rows]), strict=True)
        ]

    def final_observations(self, games: Given, seat: Given | None = None) -> Tensor:
        rows = self._row_tensor(games)
        players = self._field(self._finals, "players", torch.int64)[rows]
        check_finished(on_host(rows), on_host(players))
        if seat is not None:
            return self._vectors("observe", self._finals, *self._seated(seat, rows))
        final = self._zeros((len(rows), self.max_players, self.game.observation.size), np.float32)
        for each in range(self.max_players):
            seated = rows[each < players]
            seats = torch.full_like(seated, each)
            final[each < players, each] = self._vectors("observe", self._finals, seated, seats)
        return final

    def secrets(self, seat: Given | None = None, games: Given | None = None) -> Tensor:
        rows = self._row_tensor(games)
        if seat is not None:
            return self._vectors("secrets", self._states, *self._seated(seat, rows))
        return self._vectors("secrets", self._states, rows, self._to_act()[rows])

    # The methods below serve the package's own trainer, and may change.

    def step_unchecked(self, actions: Tensor, out: Step) -> Step:
        """For actions that are known to be legal. It never waits, so a CUDA graph can hold it."""
        return self._play(actions, out, self._every_row)

    def records(self, games: Given | None = None) -> States:
        return self._on_host(self._states, self._row_tensor(games))

    def redeal(self, games: ArrayLike, variants: Sequence[Options]) -> None:
        rows, known = self._row_tensor(games), len(self.variants)
        self._variant_of[rows] = self._tensor(np.array(self._variant_numbers(variants), np.int64))
        if len(self.variants) > known:
            self._templates = self._typed(self.game.templates(self.variants))
        self._restart(rows, self.seeds[self._rows(games)])

    def current(self, games: Given | None = None) -> Step:
        rows = self._row_tensor(games)
        seats = self._to_act()[rows]
        live: dict[str, Any] = {
            "seat": seats,
            "observation": self._vectors("observe", self._states, rows, seats),
            "action_mask": self._masks[rows],
        }
        return Step(**vars(self._blank_step(len(rows))) | live)

    def _play(self, actions: Tensor, out: Step, rows: Tensor) -> Step:
        cast(Tensor, out.observation).zero_()
        arguments = self._slots(), actions, self.skip_forced, StepArrays(**vars(out))
        # Tallies are kept on the CPU. Without them, nothing here may wait for the GPU.
        with self._tallying(
            on_host(rows) if self.tallies else self._all, lambda: on_host(out.done)
        ):
            self._run("step", rows, *arguments)
        return out

    def _final_records(self, rows: Ints) -> States:
        return self._on_host(self._finals, self._tensor(rows))

    def _on_host(self, states: Typed, rows: Tensor) -> States:
        return np.asarray(on_host(states.data[rows]).view(self.game.record)[:, 0])

    def _restart(self, rows: Tensor, seeds: Seeds) -> None:
        self._run("reset", rows, self._slots(), self._typed(seeds))

    def _vectors(self, kind: str, states: Typed, rows: Tensor, seats: Tensor) -> Tensor:
        layout = self.game.secrets if kind == "secrets" else self.game.observation
        vectors = self._zeros((len(rows), layout.size), np.float32)
        if layout.size:
            self._run(kind, rows, states, seats, vectors)
        return vectors

    def _run(self, kernel: str, rows: Tensor, *arguments: object) -> None:
        self._launcher.run(getattr(kernels_of(self.game.rules), kernel), rows, *arguments)

    def _slots(self) -> Slots:
        memory: Any = self._states, self._masks, self._finals, self._variant_of, self._templates
        return Slots(*memory)

    def _live_seeds(self) -> Seeds:
        return np.array(on_host(self._field(self._states, "seed", torch.int64))).view(np.uint64)

    def _to_act(self) -> Tensor:
        return self._field(self._states, "to_act", torch.int8).long()

    def _field(self, states: Typed, name: str, dtype: torch.dtype) -> Tensor:
        offset = cast(Any, states.dtype.fields)[name][1]
        return states.data.view(dtype)[:, offset // dtype.itemsize]

    def _row_tensor(self, games: Given | None) -> Tensor:
        rows = self._rows(on_host(games))
        return self._every_row if games is None else self._tensor(rows)

    def _seated(self, seat: Given, games: Given | None) -> tuple[Tensor, Tensor]:
        rows = self._row_tensor(games)
        return rows, self._tensor(checked_seats(on_host(seat), self.num_players[on_host(rows)]))

    def _checked(self, actions: Given, rows: Tensor) -> Tensor:
        try:
            given = torch.as_tensor(actions, device=self.device)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"actions must be whole numbers, not {short_repr(actions)}") from error
        check_action_shape(tuple(given.shape), len(rows))
        is_whole = not (
            given.is_floating_point() or given.is_complex() or given.dtype == torch.bool
        )
        if len(rows) and not is_whole:
            raise InputError(f"actions must be whole numbers, not {given.dtype}")
        checked = given.long().contiguous()
        in_range = checked.clamp(0, len(self.game.actions) - 1)
        refused = in_range != checked
        if not self.forfeits:
            refused |= self._masks[rows, in_range] == 0
        if refused.any():
            first = int(refused.nonzero()[0])
            row = int(rows[first])
            actor = f"game {row}, player_{int(self._to_act()[row])}"
            raise self.game.illegal(int(checked[first]), on_host(self._masks[row]), actor)
        return checked

    def _check_out(self, out: object, count: int) -> None:
        """A kernel writes into these tensors without looking, so look first."""
        for name, (shape, kind) in self._spec.items():
            tensor, wanted = getattr(out, name, None), ((count, *shape), _dtype(kind), self.device)
            if not (
                isinstance(tensor, Tensor)
                and tensor.is_contiguous()
                and (tensor.shape, tensor.dtype, tensor.device) == wanted
            ):
                raise InputError(
                    f"out must be a Step that this batch returned, whose {name} is a contiguous"
                    f" {wanted[1]} tensor of shape {wanted[0]} on {self.device}"
                )

    def _blank_step(self, count: int) -> Step:
        tensors: dict[str, Any] = {
            name: self._zeros((count, *shape), kind) for name, (shape, kind) in self._spec.items()
        }
        return Step(**tensors)

    def _zeros(self, shape: tuple[int, ...], kind: type) -> Tensor:
        return torch.zeros(shape, dtype=_dtype(kind), device=self.device)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, device=self.device)

    def _typed(self, array: NDArray[Any]) -> Typed:
        return Typed(self._tensor(np.frombuffer(array.tobytes(), np.uint8).copy()), array.dtype)


def _dtype(kind: type) -> torch.dtype:
    return cast(torch.dtype, getattr(torch, np.dtype(kind).name))
