"""`kyuuri stats`."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import UserPath, as_json
from kyuuri_scripts.terminal import open_profile, print_table

if TYPE_CHECKING:
    from kyuuri_env.app.profile.store import Row

_TITLES = {
    "summary": "All matches",
    "matches": "The last matches",
    "by_kimariji": "Karuta, by the length of the kimariji",
    "by_place": "Karuta, by place on the field",
    "cards": "Karuta's cards, the slowest first",
    "drills": "Karuta's drills",
    "poems": "Karuta's weakest poems",
    "runs": "The last runs against the clock",
}
_MATCHES_PRINTED, _POEMS_PRINTED = 20, 10
_UNPRINTED = ("replay", "recent_ms", "romaji", "weakness_ms")


@click.command()
@as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print one CSV table, for a spreadsheet.")
@click.option(
    "--db",
    type=UserPath(exists=True, dir_okay=False),
    help="A server's database: show how people did against each policy there.",
)
@click.option(
    "--save-replays", "folder", type=UserPath(), metavar="DIR", help="With --db, save its matches."
)
def stats(as_json: bool, as_csv: bool, db: Path | None, folder: Path | None) -> None:
    """Show your history, win rates, accuracy and Karuta times, or a server's results."""
    from kyuuri_env.app.profile import analysis

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    if folder and not db:
        raise click.UsageError("--save-replays needs --db; your own are in the data folder already")
    tables = _of_server(db, folder) if db else _of_profile()
    if as_json:
        click.echo(json.dumps(tables, indent=2))
    elif as_csv:
        rows = [{"table": name, **row} for name, table in tables.items() for row in table]
        click.echo(analysis.as_csv(rows), nl=False)
    elif db:
        _print_scoreboard(tables["policies"])
    else:
        _print(tables)


def _of_profile() -> dict[str, list["Row"]]:
    from kyuuri_env.app.profile.analysis import analyse, on_one_line

    profile = open_profile()
    for line in profile.left_out.values():
        click.echo(f"Left out: {on_one_line(line)}", err=True)
    return analyse(profile)


def _of_server(database: Path, folder: Path | None) -> dict[str, list["Row"]]:
    from kyuuri_agents.evaluation.interval import share_interval
    from kyuuri_env.app.online.archive import StoredMatch, stored_matches
    from kyuuri_env.app.online.scoreboard import scoreboard
    from kyuuri_env.app.profile.analysis import on_one_line
    from kyuuri_env.core.files import output_folder
    from kyuuri_env.match.replay import write_replay

    causes, saved = Counter[str](), Counter[str]()

    def kept(match: StoredMatch) -> StoredMatch:
        if folder:
            # A replay never changes, and its name is its own.
            if not (path := folder / match.replay.file_name).exists():
                write_replay(path, match.replay)
            saved[match.replay.game] += 1
        return match

    folder = folder and output_folder(folder)
    matches = stored_matches(database, lambda cause: causes.update([cause]))
    rows = scoreboard(map(kept, matches), share_interval)
    for cause, count in causes.items():
        click.echo(f"Matches left out: {count}, since {on_one_line(cause)}", err=True)
    if folder:
        counts = ", ".join(f"{count} of {game}" for game, count in saved.items())
        click.echo(f"Replays in {folder}: {counts or 'none'}", err=True)
    return {"policies": rows}


def _print_scoreboard(rows: list["Row"]) -> None:
    from kyuuri_env.app.profile.analysis import on_one_line

    if not rows:
        click.echo("Nobody has finished a game against a policy on this server yet.")
        return
    counts = ("people", "games", "resigned", "mixed")
    for game in dict.fromkeys(row["game"] for row in rows):
        cells = [
            [
                on_one_line(row["policy"]) + _which_weights(row, rows),
                f"{row['win_share']:.3f}",
                f"{row['low']:.3f} to {row['high']:.3f}",
                f"{row['fair_share']:.3f}",
                *(f"{row[key]:,}" for key in counts),
            ]
            for row in rows
            if row["game"] == game
        ]
        headings = ["against", "win share", "95% interval", "fair share", *counts]
        print_table(f"People's win share in {game}", headings, cells)
    click.echo(
        "Each person counts once. To resign, or to run out of time, is to lose."
        " A mixed game had other opponents too."
    )


def _which_weights(row: "Row", rows: list["Row"]) -> str:
    """Only where the name has stood for several."""
    alike = [
        each for each in rows if (each["game"], each["policy"]) == (row["game"], row["policy"])
    ]
    return f" ({row['weights'] or 'earlier'})" if alike[1:] else ""


def _print(tables: dict[str, list["Row"]]) -> None:
    from datetime import datetime

    from kyuuri_env.app.profile.analysis import on_one_line
    from kyuuri_env.render.words import Words, kinds_note

    def text(key: str, value: object) -> str:
        if key == "played_at":
            return f"{datetime.fromisoformat(str(value)).astimezone():%Y-%m-%d %H:%M}"
        if isinstance(value, list):
            return on_one_line(", ".join(map(str, value)))
        return (
            "-"
            if value is None
            else f"{value:.3g}"
            if isinstance(value, float) and value < 1
            else f"{value}"
        )

    latest = {name: tables[name][-_MATCHES_PRINTED:] for name in ("matches", "runs")}
    for name, rows in {**tables, **latest, "poems": tables["poems"][:_POEMS_PRINTED]}.items():
        if name not in ("summary", *latest):
            rows = [row for row in rows if row.get("read") or row.get("tries")]
        if rows:
            keys = [key for key in rows[0] if key not in _UNPRINTED]
            # The columns of one game say nothing of another.
            keys = [key for key in keys if any(row[key] is not None for row in rows)]
            headings = [key.replace("_", " ") for key in keys]
            print_table(_TITLES[name], headings, [[text(k, row[k]) for k in keys] for row in rows])
        opponents = (each for row in rows for each in row.get("opponents", ()))
        if note := kinds_note(opponents, Words("en")):
            click.echo(f"{note}\n")
