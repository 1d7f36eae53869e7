"""Turns a function that scores actions into a compiled policy."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numba.core.ccallback import CFunc

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.state import clear
from kyuuri_env.core.engine.cpu.compiled_policies import Script, compile_script
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.engine.masks import mark_best
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.seats.asking import checked_inputs
from kyuuri_env.core.types import Floats, Ints, Mask

# (observation, mask, settings, scores): a jitable function that fills `scores`, which start at 0.
Score = Callable[[Floats, Mask, Floats, Floats], None]


@dataclass(frozen=True, eq=False)
class ScriptedPolicy:
    """Picks uniformly among the legal actions with the best score."""

    name: str
    game: Game
    score: Score
    settings: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def __repr__(self) -> str:
        return f"<ScriptedPolicy {self.name!r} for {self.game.id}: a hand-written heuristic>"

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        seen, mask = checked_inputs(self.game, observation, action_mask)
        chances = np.empty(mask.shape, np.float32)
        _chances(self.score)(seen, mask, self.settings, chances)
        return chances

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        return sample(self.probabilities(observation, action_mask), rng)

    def _kyuuri_script(self) -> Script:
        address = _script(self.score, self.game).address
        assert address is not None
        return Script(address, self.settings.ctypes.data, len(self.settings))


@functools.cache
def _chances(score: Score) -> Callable[..., None]:
    def chances(observations: Floats, masks: Mask, settings: Floats, out: Floats) -> None:
        for row in range(len(masks)):
            clear(out[row])
            score(observations[row], masks[row], settings, out[row])
            ties = mark_best(masks[row], out[row])
            for action in range(out.shape[1]):
                out[row, action] /= np.float32(ties)

    return kernel(chances)


@functools.cache
def _script(score: Score, game: Game) -> CFunc:
    return compile_script(score, game.observation.size, len(game.actions))
