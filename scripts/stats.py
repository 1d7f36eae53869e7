"""`kyuuri stats`."""

import csv
import io
import json
from typing import TYPE_CHECKING

import click

from kyuuri_scripts.arguments import as_json
from kyuuri_scripts.terminal import open_profile, print_table

if TYPE_CHECKING:
    from kyuuri_env.app.profile.analysis import Row

_TITLES = {
    "summary": "All matches",
    "matches": "The last matches",
    "by_kimariji": "Karuta, by the length of the kimariji",
    "by_place": "Karuta, by place on the field",
    "cards": "Karuta's cards, the slowest first",
    "drills": "Karuta's drills",
}
_MATCHES_PRINTED = 20
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@click.command()
@as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print one CSV table, for a spreadsheet.")
def stats(as_json: bool, as_csv: bool) -> None:
    """Show your history, win rates, accuracy and Karuta times."""
    from kyuuri_env.app.profile.analysis import analyse

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    profile = open_profile()
    for line in profile.left_out.values():
        click.echo(f"Left out: {_plain(line)}", err=True)
    tables = analyse(profile)
    if as_json:
        click.echo(json.dumps(tables, indent=2))
    elif as_csv:
        # Without the byte order mark, Excel reads Japanese as another encoding.
        click.echo(_csv(tables).encode("utf-8-sig", "replace"), nl=False)
    else:
        _print(tables)


def _csv(tables: dict[str, list["Row"]]) -> str:
    rows = [{"table": name, **row} for name, table in tables.items() for row in table]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe."""
    if isinstance(value, list):
        return " / ".join(f"{_cell(each)}" for each in value)
    if not isinstance(value, str):
        return value
    # Where the separator is a semicolon, a spreadsheet begins a new cell after one.
    parts = _plain(value).split(";")
    return ";".join(
        f"'{each}" if each.lstrip(' "　').startswith(_FORMULA_STARTS) else each for each in parts
    )


def _plain(text: str) -> str:
    return "".join(each if each.isprintable() or each in "　\u200d" else " " for each in text)


def _print(tables: dict[str, list["Row"]]) -> None:
    from datetime import datetime

    from kyuuri_env.render.policy_kinds import kinds_note
    from kyuuri_env.render.words import Words

    def text(key: str, value: object) -> str:
        if key == "played_at":
            return f"{datetime.fromisoformat(str(value)).astimezone():%Y-%m-%d %H:%M}"
        if isinstance(value, list):
            return _plain(", ".join(value))
        return (
            "-"
            if value is None
            else f"{value:.3g}"
            if isinstance(value, float) and value < 1
            else f"{value}"
        )

    for name, rows in {**tables, "matches": tables["matches"][-_MATCHES_PRINTED:]}.items():
        if name not in ("summary", "matches"):
            rows = [row for row in rows if row.get("read") or row.get("tries")]
        if rows:
            keys = [key for key in rows[0] if key != "replay"]
            # The columns of one game say nothing of another.
            keys = [key for key in keys if any(row[key] is not None for row in rows)]
            headings = [key.replace("_", " ") for key in keys]
            print_table(_TITLES[name], headings, [[text(k, row[k]) for k in keys] for row in rows])
        opponents = (each for row in rows for each in row.get("opponents", ()))
        if note := kinds_note(opponents, Words("en")):
            click.echo(f"{note}\n")
