"""`kyuuri stats`."""

import json
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import as_json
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
def stats(as_json: bool, as_csv: bool) -> None:
    """Show your history, win rates, accuracy and Karuta times."""
    from kyuuri_env.app.profile import analysis
    from kyuuri_env.app.profile.analysis import analyse

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    profile = open_profile()
    for line in profile.left_out.values():
        click.echo(f"Left out: {analysis.on_one_line(line)}", err=True)
    tables = analyse(profile)
    if as_json:
        click.echo(json.dumps(tables, indent=2))
    elif as_csv:
        rows = [{"table": name, **row} for name, table in tables.items() for row in table]
        click.echo(analysis.as_csv(rows), nl=False)
    else:
        _print(tables)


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
