"""Cards, and a position from a real table, as a person types them."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from kyuuri_env.core import typed
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import InputError, listed, short_repr, whole
from kyuuri_env.core.types import View
from kyuuri_env.games.kyuuri import rules
from kyuuri_env.games.kyuuri.rules import ACE, LIMIT, RANK_NAMES, TWO, KyuuriOptions
from kyuuri_env.games.kyuuri.search_plan import rewind

Typed = str | Sequence[int | str]

_NAMES = {rank: name.lower() for rank, name in RANK_NAMES.items()}
_RANKS = {f"{rank}": rank for rank in _NAMES} | {name: rank for rank, name in _NAMES.items()}
_RANKS |= {"t": 10, "ten": 10, "jack": 11, "queen": 12, "king": 13, "ace": ACE, "1": ACE}
_SUIT_SIGNS = "♠♥♦♣♤♡♢♧\ufe0f"
_MOST_WORDS = 100


def respell(word: str) -> str:
    """A card as its rank's name, and a suit's sign alone as nothing. Other words stay."""
    rank = _RANKS.get(word) or _RANKS.get(word.strip(f"shdc{_SUIT_SIGNS}"))
    return _NAMES[rank] if rank else word.strip(_SUIT_SIGNS)


def typed_view(hand: Typed, scores: Typed = (), played: Typed = (), **options: object) -> View:
    """The view of a player who is to act, and who gets seat 0.

    Cards are ranks from 2 to A, in any case, with commas or spaces between them, or as a list.

    Args:
        hand: The cards that the player holds now.
        scores: The player's own, and then the others' in the order of play. With 30 or more, a
            player is out. By default all are 0.
        played: Every card of this deal so far, the player's own too, in the order of play.
        **options: The game's own, such as `num_players=5`. By default, as many play as have scores.
    """
    points = [_score(word) for word in _words("scores", scores)]
    game, counted = get_game("kyuuri-v0"), {"num_players": len(points)} if points[1:] else {}
    parsed = KyuuriOptions.parse({**counted, **options})
    points = _checked_scores(points or [0] * parsed.num_players, parsed)
    held, shown_cards = _cards("hand", hand), _cards("played", played)
    still_in = [seat for seat, score in enumerate(points) if score < LIMIT]
    _check_counts(len(held), len(shown_cards), len(still_in), parsed.hand_size)

    plays = _with_seats(shown_cards, points, still_in, parsed)
    known = {"seat": 0, "to_act": 0, "deal": 0, "leader": 0, "scores": points}
    partial = cast(View, {**known, "hand": held, "plays": plays})
    worlds = Worlds.of(game, game.guesses([partial], parsed))
    # Playing the deal again from its start lets the rules themselves judge every card.
    worlds.resample(np.zeros(1, np.uint64))
    worlds.states["event_count"] = 0
    worlds.rewind(rewind)
    for number, (seat, rank) in enumerate(plays, 1):
        if not worlds.masks[0, rank - TWO]:
            who = f"player_{seat} (you are player_0)" if seat else "you"
            raise InputError(
                f"card {number} of played is impossible: {who} played {RANK_NAMES[rank]} under"
                f" {RANK_NAMES[int(worlds.states[0].to_match)]} while holding a lower card, and"
                " only the lowest may go under"
            )
        worlds.play(np.array([rank - TWO]))
    return game.view(worlds.states[0], 0, parsed, worlds.masks[0])


def _words(name: str, given: Typed) -> list[str]:
    words = typed.words(given) if isinstance(given, str) else given
    return [typed.word(f"{each}") for each in listed(name, words, 0, _MOST_WORDS)]


def _cards(name: str, given: Typed) -> list[int]:
    cards = [card for card in map(respell, _words(name, given)) if card]
    for card in cards:
        if card not in _RANKS:
            raise InputError(
                f"{short_repr(card.upper())} in {name} is no card: write 2 to 10, J, Q, K or A,"
                " with commas or spaces between them"
            )
    return [_RANKS[card] for card in cards]


def _score(word: str) -> int:
    score = typed.number(word)
    return whole("a score", word if score is None else score, 0, LIMIT - 1 + ACE)


def _checked_scores(scores: list[int], options: KyuuriOptions) -> list[int]:
    if len(scores) != options.num_players:
        raise InputError(
            f"{options.num_players} players need {options.num_players} scores, yours first, not"
            f" {len(scores)}"
        )
    if scores[0] >= LIMIT:
        raise InputError(f"the first score is yours, and with {scores[0]} points you are out")
    if sum(score < LIMIT for score in scores) < min(len(scores), 3):
        raise InputError(f"the game is over, since too few players have under {LIMIT} points")
    return scores


def _check_counts(held: int, played: int, players: int, dealt: int) -> None:
    if not 1 <= held <= dealt:
        raise InputError(f"hand must hold from 1 to {dealt} cards, not {held}")
    done = (dealt - held) * players
    if not done <= played < done + players:
        raise InputError(
            f"with {held} cards in your hand and {players} players, this is trick"
            f" {dealt - held + 1}, so played must list {done} to {done + players - 1} cards, not"
            f" {played}: all of this deal's, your own too"
        )


def _with_seats(
    ranks: list[int], scores: list[int], still_in: list[int], options: KyuuriOptions
) -> list[list[int]]:
    """Only one first leader brings the turn to seat 0."""
    for opener in still_in:
        [state] = get_game("kyuuri-v0").templates([options])
        state.playing[: len(scores)] = np.array(scores) < LIMIT
        rules.open_deal(state, opener)
        plays = []
        for rank in ranks:
            plays.append([int(state.to_act), rank])
            rules.show_card(state, rank)
        if state.to_act == 0:
            break
    return plays
