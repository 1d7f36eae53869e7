"""Random play for the checks, and the faults that they report."""

import contextlib
import itertools
import json
import linecache
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.loops import Loops, loops_of
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import RuleError
from kyuuri_env.core.types import Bools, Floats, Mask, View

_MOVES_LISTED = 40
_TOO_NARROW = " Give the field a wider dtype in record_dtype, or compute with wide(field)."
_OUR_FOLDERS = [Path(__file__).parent, Path(__file__).parents[1] / "core"]


class Fault(Exception):
    """A way in which a game breaks the contract."""


class UncompiledEpisode(Episode):
    """Runs the rules as plain Python, where every index is checked."""

    def _make_loops(self) -> Loops:
        return Loops._make(getattr(each, "py_func", each) for each in loops_of(self.game.rules))


class Position(NamedTuple):
    episode: Episode
    seed: int
    moves: list[int]

    def fault(self, cause: str) -> Fault:
        moves = f"the actions {self.moves}" if self.moves else "the start"
        where = f"{len(self.moves):,} actions" if len(self.moves) > _MOVES_LISTED else moves
        return Fault(
            f"{cause}\nSeen with seed {self.seed}, {'after' if self.moves else 'at'} {where}."
        )


class Perception(NamedTuple):
    """All that one seat is given."""

    observation: Floats
    mask: Mask
    view: View

    @classmethod
    def of(cls, episode: Episode, seat: int) -> "Perception":
        is_asked = episode.game.simultaneous and episode.to_act != NOBODY
        mask = episode.mask_on_turn(seat) if is_asked else episode.mask(seat)
        return cls(episode.observe(seat), mask, episode.view(seat))

    def frozen(self) -> tuple[bytes, bytes, str]:
        return self.observation.tobytes(), self.mask.tobytes(), json.dumps(self.view)


def everything(episode: Episode) -> list[object]:
    seats = range(episode.options.num_players)
    return [episode.state().tobytes(), *(Perception.of(episode, seat).frozen() for seat in seats)]


def random_play(episode: Episode, seed: int) -> Iterator[Position]:
    """Plays at random, and pauses at each position up to and including the last."""
    rng, position = np.random.default_rng(seed), Position(episode, seed, [])
    episode.reset(seed)
    yield position
    while episode.to_act != NOBODY:
        legal = np.flatnonzero(episode.mask(episode.to_act))
        if not len(legal):
            raise position.fault(
                f"the mask is empty: `legal` gives seat {episode.to_act} no action on its turn."
                " Allow one, pass the turn on, or end the episode with finish(state)."
            )
        position.moves.append(int(legal[rng.integers(len(legal))]))
        episode.step(position.moves[-1])
        yield position


def random_positions(episode: Episode, count: int, seed: int) -> Iterator[Position]:
    episodes = (random_play(episode, each) for each in itertools.count(seed))
    return itertools.islice(itertools.chain.from_iterable(episodes), count)


def features_at(layout: Layout, marked: Bools) -> str:
    return ", ".join(f"`{each.name}`" for each in layout.features if marked[each.span].any())


@contextlib.contextmanager
def blaming_the_line() -> Iterator[None]:
    """Turns an exception in the game's own code into a fault that names the line."""
    try:
        yield
    except (Fault, RuleError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [each for each in frames if _is_authors(Path(each.filename))]
        if not own:
            raise Fault(f"{type(error).__name__}: {error}") from error
        last, cause = own[-1], f"{type(error).__name__} is raised"
        if isinstance(error, IndexError):
            cause = "an index is out of range"
        source = linecache.getline(last.filename, last.lineno or 0).strip()
        advice = _TOO_NARROW if isinstance(error, OverflowError) else ""
        raise Fault(
            f'{cause} in `{last.name}` ("{last.filename}", line {last.lineno}):\n'
            f"    {source}\n{error}.{advice}"
        ) from error


def _is_authors(file: Path) -> bool:
    libraries = [Path(np.__file__).parent, Path(json.__file__).parent, Path(contextlib.__file__)]
    return not any(file.is_relative_to(each) for each in (*_OUR_FOLDERS, *libraries))
