"""A tournament as one HTML page that needs no other file."""

import io
import warnings
from collections.abc import Iterable
from html import escape

import matplotlib
from matplotlib.colors import TwoSlopeNorm, to_hex
from matplotlib.figure import Figure

from kyuuri_agents.duplicate_deals import figure_text
from kyuuri_agents.namesakes import namesake_notes
from kyuuri_agents.parts import habits_of
from kyuuri_agents.style import ENTROPY, ENTROPY_MEANING
from kyuuri_agents.tournament import Tournament
from kyuuri_env.core.registry import get_game

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222 }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 0 }
p, dl, small { color: #555 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: center; border: 2px solid white }
th { font-weight: 600; font-size: .9rem; overflow-wrap: anywhere; min-width: 5rem }
tbody th { text-align: right }
td { background: #f4f4f4 }
td small { display: block; color: #333; font-size: .72rem; white-space: nowrap }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }
dt { font-weight: 600 } dd { margin: 0 }
svg { max-width: 100%; height: auto }
"""


def report_html(result: Tournament) -> str:
    options = ", ".join(f"{name}={value}" for name, value in result.options.items())
    notes = namesake_notes(get_game(result.game), [each.policy for each in result.ratings])
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tournament: {escape(result.game)}</title>
<style>{_STYLE}</style>
<h1>Tournament: {escape(result.game)}</h1>
<p>{result.results[0].games:,} games for each pairing, all on the same deals, with the lone policy
in every seat in turn. Seed {result.seed}; {escape(options)}. {escape(" ".join(notes))}</p>
<h2>Ratings</h2>
<p>Bradley–Terry strengths on the Elo scale, with 95% intervals from redrawing the deals. One number
cannot show who counters whom: the table below does.</p>
{_rating_plot(result)}
<h2>Win shares</h2>
<p>The row's policy, against a table of the column's, with the 95% interval. The fair share is
{result.fair_share:.3f}: blue is above it and red below.</p>
{_heat_map(result)}
<h2>Style</h2>
<p>Habits are the share of chances taken, on the same positions for every policy.</p>
{_style_table(result)}
</html>
"""


def _table(headings: Iterable[str], rows: dict[str, Iterable[str]]) -> str:
    """`rows` holds finished cells, by their heading."""
    head = "".join(
        f"<th scope=col>{escape(each).replace(':', ':<wbr>')}</th>" for each in ("", *headings)
    )
    body = "\n".join(
        f"<tr><th scope=row>{escape(name)}</th>{''.join(cells)}</tr>"
        for name, cells in rows.items()
    )
    return f"<div class=wide><table><thead><tr>{head}</tr></thead><tbody>\n{body}</table></div>"


def _heat_map(result: Tournament) -> str:
    scale, colours = TwoSlopeNorm(result.fair_share, 0, 1), matplotlib.colormaps["RdBu"]
    cells = {
        # Only the paler part of the scale, on which dark text can be read.
        (each.policy, each.against): (
            f'<td style="background:{to_hex(colours(0.2 + 0.6 * float(scale(each.win_share))))}">'
            f"{each.win_share:.3f}<small>{each.low:.3f}–{each.high:.3f}</small></td>"
        )
        for each in result.results
    }
    names = [each.policy for each in result.ratings]
    return _table(
        names, {row: [cells.get((row, column), "<td></td>") for column in names] for row in names}
    )


def _style_table(result: Tournament) -> str:
    game = get_game(result.game)
    meanings = {
        ENTROPY: ENTROPY_MEANING,
        **{name: each.meaning for name, each in habits_of(game).items()},
    }
    meanings |= {each.name: f"Over its pairings: {each.label}" for each in game.figures}
    rows: dict[str, Iterable[str]] = {
        each.policy: [f"<td>{figure_text(each.style[name])}</td>" for name in meanings]
        for each in result.ratings
    }
    legend = "".join(
        f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in meanings.items()
    )
    return f"{_table(meanings, rows)}<dl>{legend}</dl>"


def _rating_plot(result: Tournament) -> str:
    entrants = result.ratings[::-1]
    figure = Figure((8, 0.8 + 0.36 * len(entrants)), layout="constrained")
    axes = figure.subplots()
    for row, each in enumerate(entrants):
        axes.plot([each.low, each.high], [row, row], color="#2166ac", marker="|", markersize=10)
        axes.plot(each.rating, row, "o", color="#2166ac", markersize=4)
        axes.annotate(
            f"{each.rating:+.0f}", (each.high, row), (8, 0), textcoords="offset points", va="center"
        )
    # A file's name need not be valid Unicode.
    labels = [each.policy[-40:].encode(errors="replace").decode() for each in entrants]
    axes.set_yticks(range(len(entrants)), labels, parse_math=False)
    axes.set(xlabel="rating", ylim=(-0.6, len(entrants) - 0.4))
    axes.margins(x=0.1)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    text = io.StringIO()
    # The browser draws the text, so glyphs that matplotlib's own font lacks do no harm.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]
