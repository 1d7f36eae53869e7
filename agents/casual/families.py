"""What every family of casual players shares: its traits, its lapses, and the choice of a move."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyuuri_agents.loading import Mixture, PolicyOrName, load
from kyuuri_env.core.contract.chance import draw, uniform
from kyuuri_env.core.contract.events import LatestEvents
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import CHAMPION
from kyuuri_env.core.contract.state import clear
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.jit.compiled import jitable, kernel, wide
from kyuuri_env.core.seats.asking import checked_inputs, with_probabilities
from kyuuri_env.core.seats.series import checked_numbers, random_keys
from kyuuri_env.core.types import Floats, Ints, Key, Mask, Seeds

_MOST_LAPSES = 0.25
_LAPSE_TRAIT = 1000  # Above any that a family numbers.


class Player(NamedTuple):
    """One member of a family, and what it has just seen happen."""

    traits: Key
    seat: int
    players: int
    ring: NDArray[np.integer]
    events: int  # how many there have been


# (observation, mask, player, logits): a jitable function that fills `logits`, which start at 0.
Taste = Callable[[Floats, Mask, Player, Floats], None]


@jitable
def trait(player: Player, number: int, low: float, high: float) -> float:
    return low + (high - low) * uniform(player.traits, number)


@jitable
def recalled(player: Player) -> int:
    """How many of the latest events it can look back on."""
    return min(player.events, len(player.ring))


@jitable
def event_value(player: Player, age: int, column: int) -> int:
    """Column 0 is its kind. The latest event has the age 0."""
    return wide(player.ring[(player.events - 1 - age) % len(player.ring), column])


@jitable
def _choose(mask: Mask, traits: Key, logits: Floats) -> None:
    """Turns logits into probabilities. Now and then a player lapses into any legal move."""
    best, total, legal = -np.inf, 0.0, 0
    for action in range(len(mask)):
        best = max(best, logits[action]) if mask[action] else best
    for action in range(len(mask)):
        logits[action] = np.exp(logits[action] - best) if mask[action] else 0
        total, legal = total + logits[action], legal + mask[action]
    lapses = _MOST_LAPSES * uniform(traits, _LAPSE_TRAIT) ** 3
    for action in range(len(mask)):
        logits[action] = (1 - lapses) * logits[action] / total + lapses * mask[action] / legal


class _Casual:
    needs_series = _has_traits = True

    def __init__(self, name: str, game: Game) -> None:
        self.name, self.game = f"casual:{name}", game

    def __repr__(self) -> str:
        return f"<The family {self.name} of {self.game.id}>"

    def act(
        self, observation: Floats, action_mask: Mask, rng: np.random.Generator, **needed: object
    ) -> Ints:
        return sample(self.probabilities(observation, action_mask, **needed), rng)

    def probabilities(
        self,
        observation: Floats,
        action_mask: Mask,
        series: object = None,
        latest_events: object = None,
    ) -> Floats:
        """Without `series` it is one fixed member, and without events it has seen none."""
        seen, mask = checked_inputs(self.game, observation, action_mask)
        numbers = checked_numbers(np.zeros(len(mask), int) if series is None else series, len(mask))
        if not isinstance(latest_events, LatestEvents):
            latest_events = LatestEvents.of(np.zeros(len(mask), self.game.record))
        return self._probabilities(seen, mask, random_keys(numbers), latest_events)

    def _probabilities(
        self, seen: Floats, mask: Mask, traits: Seeds, events: LatestEvents
    ) -> Floats:
        raise NotImplementedError


class Family(_Casual):
    """Players who follow one taste, each with its own traits."""

    _needs_latest_events = True

    def __init__(self, game: Game, taste: Taste) -> None:
        super().__init__(taste.__name__, game)
        self._taste = taste

    def _probabilities(
        self, seen: Floats, mask: Mask, traits: Seeds, events: LatestEvents
    ) -> Floats:
        chances = np.empty(mask.shape, np.float32)
        _kernel_of(self._taste)(seen, mask, traits, events, chances)
        return chances


@functools.cache
def _kernel_of(taste: Taste) -> Callable[..., None]:
    def chances(
        seen: Floats, masks: Mask, traits: Seeds, events: LatestEvents, out: Floats
    ) -> None:
        for row in range(len(masks)):
            seat, players = events.seats[row], events.players[row]
            player = Player(traits[row], seat, players, events.rings[row], events.counts[row])
            clear(out[row])
            taste(seen[row], masks[row], player, out[row])
            _choose(masks[row], traits[row], out[row])

    return kernel(chances)


class LooseNetwork(_Casual):
    """A shipped network, which each player follows more or less closely."""

    def __init__(self, game: Game, name: str, coolest: float, hottest: float) -> None:
        super().__init__(name, game)
        self._network, self._temperatures = with_probabilities(load(name, game)), (coolest, hottest)

    def _probabilities(
        self, seen: Floats, mask: Mask, traits: Seeds, events: LatestEvents
    ) -> Floats:
        logits = np.log(self._network.probabilities(seen, mask) + np.float32(1e-30))
        _loosen(mask, traits, *self._temperatures, logits)
        return np.asarray(logits)


@kernel
def _loosen(masks: Mask, traits: Seeds, coolest: float, hottest: float, logits: Floats) -> None:
    for row in range(len(masks)):
        temperature = coolest * (hottest / coolest) ** uniform(draw(traits[row], 0), 0)
        for action in range(masks.shape[1]):
            logits[row, action] /= temperature
        _choose(masks[row], traits[row], logits[row])


def anybody(game: Game, crowd: Mixture) -> Mixture:
    """Whom the coach expects in a seat that it knows nothing of: most people are no experts."""
    frog, catfish, dog, tiger, owl, _ = game.ladder
    learners = {"random": 4, frog: 6, catfish: 6, dog: 6, tiger: 1.5, owl: 1.5, CHAMPION: 2}
    members: list[PolicyOrName] = [crowd, LooseNetwork(game, CHAMPION, 1.5, 8.0), *learners]
    return Mixture(members, [70, 3, *learners.values()], game, name="anybody")
