"""A person's figures, for the analysis screen, for `kyuuri stats` and for a spreadsheet."""

import csv
import io
import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean

from kyuuri_env.app.profile.poem_report import poem_report
from kyuuri_env.app.profile.store import Profile, Row
from kyuuri_env.core.contract.versions import asked_id, short_id
from kyuuri_env.games import GAMES
from kyuuri_env.games.karuta.geometry import COLUMNS, ROWS, SIDE
from kyuuri_env.games.karuta.poems import LONGEST_KIMARIJI, POEMS, kimariji
from kyuuri_env.match.karuta.scoring import charged_ms, is_reaction

# These are listed even before their first try.
_FIRST_DRILLS = ("flash", "branching")
# As the person sees the field, from the top left.
ZONES = [
    (territory, row, part)
    for territory, rows in (("far", range(ROWS)[::-1]), ("own", range(ROWS)))
    for row in rows
    for part in ("left", "middle", "right")
]
_EDGE_COLUMNS = 5
_RUNS = "SELECT * FROM runs ORDER BY rowid"
_PLAYED = """SELECT matches.*, round(accuracy, 4) AS accuracy, round(luck, 4) AS luck
    FROM matches LEFT JOIN reviews ON match = id WHERE mode != 'policies' ORDER BY played_at, id"""


def analyse(profile: Profile) -> dict[str, list[Row]]:
    """Tables of flat rows, by name. A figure that nothing was counted for is None."""
    matches = [row | {"game": short_id(row["game"])} for row in profile.rows(_PLAYED)]
    ours = (short_id(asked_id(name)) for name in GAMES)
    poems = profile.rows("SELECT * FROM poems")
    by_match, by_poem = _grouped(poems, lambda p: p["match"]), _grouped(poems, lambda p: p["poem"])
    by_length = _grouped(poems, lambda poem: poem["kimariji"])
    by_zone = _grouped(poems, lambda poem: _zone(poem["place"]))
    tried = (row["drill"] for row in profile.rows("SELECT DISTINCT drill FROM drills"))
    drills = dict.fromkeys([*_FIRST_DRILLS, *tried])
    lain = {poem["poem"] for poem in poems if poem["place"] is not None}

    def slowness(card: Row) -> float:
        """A card that lay on the field and was never taken is the slowest of all."""
        never_taken = math.inf if card["poem"] in lain else -math.inf
        return never_taken if card["take_ms"] is None else float(card["take_ms"])

    cards = [
        {"poem": poem, "kimariji": kimariji(poem, written=True), **_taking(by_poem[poem])}
        for poem in POEMS
    ]
    return {
        "summary": [
            _summary(game, [each for each in matches if each["game"] == game], by_match)
            for game in dict.fromkeys([*ours, *(each["game"] for each in matches)])
        ],
        "matches": [_match(each, by_match[each["id"]]) for each in matches],
        "by_kimariji": [
            {"length": length, **_taking(by_length[length])}
            for length in range(1, LONGEST_KIMARIJI + 1)
        ],
        "by_place": [
            {**dict(zip(("territory", "row", "part"), zone, strict=True)), **_taking(by_zone[zone])}
            for zone in ZONES
        ],
        "cards": sorted(cards, key=slowness, reverse=True),
        "drills": [drill_record(drill, drill_tries(profile, drill)) for drill in drills],
        "poems": poem_report(profile),
        "runs": profile.rows(_RUNS),
    }


def _grouped(rows: Sequence[Row], key: Callable[[Row], Hashable]) -> dict[Hashable, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _mean(values: Sequence[float | None], digits: int | None) -> float | None:
    counted = [each for each in values if each is not None]
    return round(fmean(counted), digits) if counted else None


def _zone(place: int | None) -> Hashable:
    if place is None:
        return None
    own = place < SIDE
    column = place % COLUMNS if own else COLUMNS - 1 - place % COLUMNS
    part = "left" if column < _EDGE_COLUMNS else "middle"
    part = "right" if column >= COLUMNS - _EDGE_COLUMNS else part
    return "own" if own else "far", place % SIDE // COLUMNS, part


def _taking(poems: Sequence[Row]) -> Row:
    return {
        "read": len(poems),
        "takes": sum(poem["take_ms"] is not None for poem in poems),
        "take_ms": _mean([poem["take_ms"] for poem in poems], None),
        "fouls": sum(poem["fouls"] for poem in poems),
        "foul_rate": _mean([poem["fouls"] for poem in poems], 4),
    }


def _summary(game_id: str, matches: Sequence[Row], poems: dict[Hashable, list[Row]]) -> Row:
    shares = [each["share"] for each in matches]
    return {
        "game": game_id,
        "matches": len(matches),
        "wins": round(sum(filter(None, shares)), 3),
        "win_rate": _mean(shares, 4),
        **_taking([poem for each in matches for poem in poems[each["id"]]]),
        **{key: _mean([each[key] for each in matches], 4) for key in ("accuracy", "luck")},
    }


def _match(match: Row, poems: Sequence[Row]) -> Row:
    return {
        **{key: match[key] for key in ("played_at", "game", "mode")},
        "opponents": json.loads(match["opponents"]),
        "share": match["share"],
        **_taking(poems),
        **({"take_ms": _charged_mean(poems)} if match["share"] is None else {}),
        "replay": match["file"],
        **{key: match[key] for key in ("accuracy", "luck")},
    }


def _charged_mean(poems: Sequence[Row]) -> int | None:
    """Alone, a guess, a foul or a card left lying must not make a match look quicker."""
    cards = sum(poem["place"] is not None for poem in poems)
    total = sum(charged_ms(p["place"] is not None, p["take_ms"], p["fouls"]) for p in poems)
    return round(total / cards) if cards else None


def drill_tries(profile: Profile, drill: str) -> list[Row]:
    return profile.rows(
        "SELECT poem, correct, ms FROM drills WHERE drill = ? ORDER BY rowid", drill
    )


def drill_record(drill: str, tries: Sequence[Row]) -> Row:
    streak = best_streak = 0
    for each in tries:
        streak = streak + 1 if each["correct"] else 0
        best_streak = max(best_streak, streak)
    times = [each["ms"] for each in tries if each["correct"] and is_reaction(each["ms"])]
    return {
        "drill": drill,
        "tries": len(tries),
        "correct_rate": _mean([each["correct"] for each in tries], 4),
        "best_streak": best_streak,
        "mean_ms": _mean(times, None),
        "best_ms": min(times, default=None),
    }


_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    # Without the byte order mark, Excel reads Japanese as another encoding.
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe."""
    if isinstance(value, list):
        return " / ".join(f"{_cell(each)}" for each in value)
    if not isinstance(value, str):
        return value
    # Where the separator is a semicolon, a spreadsheet begins a new cell after one.
    parts = on_one_line(value).split(";")
    return ";".join(
        f"'{each}" if each.lstrip(' "　').startswith(_FORMULA_STARTS) else each for each in parts
    )


def on_one_line(text: str) -> str:
    return "".join(each if each.isprintable() or each in "　\u200d" else " " for each in text)
