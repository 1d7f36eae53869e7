"""The checks that every game must pass. They need no test runner."""

import contextlib
from collections.abc import Iterator

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import InputError, RuleError, whole
from kyuuri_env.core.types import OptionValues
from kyuuri_env.testing import extensive_form, hidden_information, interfaces, positions
from kyuuri_env.testing.playing import Fault, UncompiledEpisode, blaming_the_line

__all__ = ["check_game"]


def check_game(
    game: GameOrName, *, decisions: int = 1000, seed: int = 0, **options: object
) -> None:
    """Plays a game at random, and checks that it keeps the contract.

    The rules first run as plain Python, which finds an index out of range, and then compiled.

    Args:
        game: A registered name, or a `Game`.
        decisions: About how many positions each check looks at. More find rarer faults.
        seed: Seeds the deals and the moves.
        **options: The game's own. Unless they say otherwise, both kinds of reward are checked, and
            the fewest, the usual and the most players.

    Raises:
        AssertionError: With the cause of the first fault, and the seed and moves that lead to it.
    """
    game, decisions = get_game(game), whole("decisions", decisions, 10, 10**8)
    seed, variants = whole("seed", seed, 0, 2**32), _variants(game, options)
    each = decisions // len(variants)
    for variant in variants:
        with _naming(game, variant), blaming_the_line():
            positions.check_play(UncompiledEpisode(game, variant), each, seed, resampling=True)
    for variant in variants:
        with _naming(game, variant), blaming_the_line():
            episode = Episode(game, variant)
            positions.check_play(episode, each, seed, resampling=False)
            positions.check_ends(episode, seed)
            positions.check_seeds(episode, seed)
            positions.check_events(episode, each, seed)
            hidden_information.check_resampling(episode, each, seed)
            hidden_information.check_public_moves_show(episode, each // 4, seed)
            interfaces.check_all(episode, each // 4, seed)
            if game.extensive_form:
                extensive_form.check_all(episode, each, seed)
    if game.options is Options:  # In another game, a feature may belong to an option.
        positions.warn_of_unused_features(Episode(game, variants[0]), decisions, seed)


def _variants(game: Game, given: OptionValues) -> list[Options]:
    variants, players = [game.options.parse(given)], game.options.PLAYERS
    for change in ({"reward": "dense"}, {"num_players": players[0]}, {"num_players": players[-1]}):
        with contextlib.suppress(InputError):  # The other options may rule it out.
            if (variant := game.options.parse({**change, **given})) not in variants:
                variants.append(variant)
    return variants


@contextlib.contextmanager
def _naming(game: Game, options: Options) -> Iterator[None]:
    try:
        yield
    except (Fault, RuleError) as fault:
        given = ", ".join(f"{name}={value!r}" for name, value in options.as_dict().items())
        raise AssertionError(f"{game.id}: {fault}\nOptions: {given}") from fault.__cause__
