"""How people did against each policy on a server.

A person, and not a game, is the sample: one person's games are alike, and a keen player would
otherwise outweigh all the others.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from kyuuri_env.app.online.archive import StoredMatch
from kyuuri_env.core.contract.versions import short_id

_FINGERPRINT_SHOWN = 8


class _Opponent(NamedTuple):
    game: str
    policy: str
    weights: str


class _Game(NamedTuple):
    """One person's."""

    share: float
    fair_share: float
    resigned: bool
    mixed: bool  # Somebody else sat at the table too.


def _games_in(match: StoredMatch) -> Iterator[tuple[_Opponent, str, _Game]]:
    replay, last = match.replay, match.replay.log[-1]
    seated = [
        _Opponent(
            short_id(replay.game_id),
            f"{replay.players[seat]} (program)" if seat in match.holders else replay.players[seat],
            match.weights.get(seat, "")[:_FINGERPRINT_SHOWN],
        )
        for seat in replay.programs
    ]
    resigner = last.get("seat") if last.get("type") == "resign" else None
    for seat, person in match.holders.items():
        # Those who are left share the win of a resigned game, whatever the cards said.
        if seat not in replay.programs and resigner in (None, seat):
            share = (seat in replay.winners) / max(len(replay.winners), 1)
            for each in set(seated):
                is_mixed = seated.count(each) < len(replay.players) - 1
                yield (
                    each,
                    person,
                    _Game(share, 1 / len(replay.players), resigner == seat, is_mixed),
                )


def scoreboard(
    matches: Iterable[StoredMatch], interval: Callable[[Sequence[float]], tuple[float, float]]
) -> list[dict[str, object]]:
    """A row for each policy. `interval` bounds the mean of the people's own win shares."""
    played = defaultdict[_Opponent, defaultdict[str, list[_Game]]](lambda: defaultdict(list))
    for match in matches:
        for opponent, person, game in _games_in(match):
            played[opponent][person].append(game)
    rows: list[dict[str, object]] = []
    for opponent in sorted(played, key=lambda each: (each.game, each.policy)):
        people = played[opponent].values()
        games = [each for own in people for each in own]
        shares = [fmean(each.share for each in own) for own in people]
        low, high = interval(shares)
        rows.append(
            {
                **opponent._asdict(),
                "people": len(people),
                "games": len(games),
                "resigned": sum(each.resigned for each in games),
                "mixed": sum(each.mixed for each in games),
                "win_share": fmean(shares),
                "low": low,
                "high": high,
                "fair_share": fmean(fmean(each.fair_share for each in own) for own in people),
            }
        )
    return rows
