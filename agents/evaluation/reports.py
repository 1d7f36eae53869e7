"""Results as HTML pages that need no other file."""

import io
import warnings
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import matplotlib
from matplotlib.colors import TwoSlopeNorm, to_hex
from matplotlib.figure import Figure

from kyuuri_agents.evaluation.comparison import Comparison
from kyuuri_agents.evaluation.duplicate_deals import figure_text
from kyuuri_agents.evaluation.style import ENTROPY, ENTROPY_MEANING
from kyuuri_agents.evaluation.tournament import Tournament
from kyuuri_agents.evaluation.win_share import Result
from kyuuri_agents.loading import namesake_notes
from kyuuri_env.core.contract.game import Game, habits_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.types import OptionValues

TRUNCATION_RULE = (
    "A game that is truncated for its length counts as the fair share, or as lost in a solo game."
)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222 }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 0 }
p, dl, small { color: #555 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: center; border: 2px solid white }
th { font-weight: 600; font-size: .9rem; overflow-wrap: anywhere; min-width: 5rem }
tbody th { text-align: right; min-width: 9rem }
td { background: #f4f4f4 }
td small { display: block; color: #333; font-size: .72rem; white-space: nowrap }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }
dt { font-weight: 600 } dd { margin: 0 }
svg, img { max-width: 100%; height: auto }
figure { margin: 1.5rem 0; max-width: 45rem } figcaption { margin-bottom: .4rem }
"""


class Estimate(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def page(title: str, body: str) -> str:
    """`body` is finished HTML."""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
{body}
</html>
"""


def settings_text(seed: int, options: OptionValues) -> str:
    return escape(f"Seed {seed}; {', '.join(f'{name}={each}' for name, each in options.items())}.")


def table(headings: Iterable[str], rows: dict[str, Iterable[str]]) -> str:
    """`rows` holds finished cells, by their heading."""
    head = "".join(
        f"<th scope=col>{escape(each).replace(':', ':<wbr>')}</th>" for each in ("", *headings)
    )
    body = "\n".join(
        f"<tr><th scope=row>{escape(name)}</th>{''.join(cells)}</tr>"
        for name, cells in rows.items()
    )
    return f"<div class=wide><table><thead><tr>{head}</tr></thead><tbody>\n{body}</table></div>"


def interval_plot(
    estimates: Sequence[Estimate], label: str, number_format: str, line_at: float | None = None
) -> str:
    """As SVG, with the first at the top."""
    figure = Figure((8, 0.8 + 0.36 * len(estimates)), layout="constrained")
    axes = figure.subplots()
    if line_at is not None:
        axes.axvline(line_at, color="grey", linestyle="--", linewidth=1)
    for row, each in enumerate(estimates):
        axes.plot([each.low, each.high], [row, row], color="#2166ac", marker="|", markersize=10)
        axes.plot(each.value, row, "o", color="#2166ac", markersize=4)
        number = format(each.value, number_format)
        axes.annotate(number, (each.high, row), (8, 0), textcoords="offset points", va="center")
    # A file's name need not be valid Unicode.
    names = [each.name[-40:].encode(errors="replace").decode() for each in estimates]
    axes.set_yticks(range(len(estimates)), names, parse_math=False)
    axes.set(xlabel=label, ylim=(len(estimates) - 0.4, -0.6))
    axes.margins(x=0.15)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return as_svg(figure)


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    # The browser draws the text, so glyphs that matplotlib's own font lacks do no harm.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def comparison_html(result: Comparison) -> str:
    first, *others = entries = result.results
    differences = [
        Estimate(each.policy, each.difference, each.difference_low, each.difference_high)
        for each in others
    ]
    shares = [Estimate(each.policy, each.win_share, each.low, each.high) for each in entries]
    rows: dict[str, Iterable[str]] = {
        f"{place}. {each.policy}": [f"<td>{cell}</td>" for cell in each.cells().values()]
        for place, each in enumerate(entries, 1)
    }
    adjusted = " The luck that a critic sees has been subtracted." if result.luck_adjusted else ""
    body = f"""<p>Each policy played {first.games:,} games against {escape(result.against)}, all on
the same deals.{adjusted} {settings_text(result.seed, result.options)}</p>
<h2>Differences from {escape(first.policy)}</h2>
<p>The 95% intervals are paired by deal. For an entry with several training seeds, they include the
spread between those. An interval that crosses the dashed line shows no difference.</p>
{interval_plot(differences, "difference in win share", "+.4f", 0)}
<h2>Win shares</h2>
<p>The dashed line is the fair share. Two of these intervals may overlap although the difference
above is clear.</p>
{interval_plot(shares, "win share", ".4f", result.fair_share)}
{table(first.cells(), rows)}
<p>{TRUNCATION_RULE}</p>"""
    return page(f"Comparison: {result.game}", body)


def tournament_html(result: Tournament) -> str:
    notes = namesake_notes(get_game(result.game), [each.policy for each in result.ratings])
    ratings = [Estimate(each.policy, each.rating, each.low, each.high) for each in result.ratings]
    body = f"""<p>{result.results[0].games:,} games for each pairing, all on the same deals, with
the lone policy in every seat in turn.
{settings_text(result.seed, result.options)} {escape(" ".join(notes))}</p>
<h2>Ratings</h2>
<p>Bradley–Terry strengths on the Elo scale, with 95% intervals from redrawing the deals. One number
cannot show who counters whom: the table below does.</p>
{interval_plot(ratings, "rating", "+.0f")}
<h2>Win shares</h2>
<p>The row's policy, against a table of the column's, with the 95% interval. The fair share is
{result.fair_share:.3f}: blue is above it and red below. {result.truncation()}.
{TRUNCATION_RULE}</p>
{_heat_map(result)}
<h2>Style</h2>
<p>Habits are the share of chances taken, on the same positions for every policy.</p>
{_style_table(result)}"""
    return page(f"Tournament: {result.game}", body)


def share_cell(result: Result, note: str = "") -> str:
    scale = TwoSlopeNorm(min(result.fair_share, 0.999), 0, 1)
    # Only the paler part of the scale, on which dark text can be read.
    colour = to_hex(matplotlib.colormaps["RdBu"](0.2 + 0.6 * float(scale(result.win_share))))
    truncated = f"{result.truncated:,} truncated" if result.truncated else ""
    notes = filter(None, (f"{result.low:.3f}–{result.high:.3f}", note, truncated))
    smaller = "".join(f"<small>{each}</small>" for each in notes)
    return f'<td style="background:{colour}">{result.win_share:.3f}{smaller}</td>'


def _heat_map(result: Tournament) -> str:
    cells = {(each.policy, each.against): share_cell(each) for each in result.results}
    names = [each.policy for each in result.ratings]
    return table(
        names, {row: [cells.get((row, column), "<td></td>") for column in names] for row in names}
    )


def _style_table(result: Tournament) -> str:
    game = get_game(result.game)
    rows: dict[str, Iterable[str]] = {
        each.policy: [f"<td>{figure_text(value)}</td>" for value in each.style.values()]
        for each in result.ratings
    }
    figures = {each.name: f"Over its pairings: {each.label}" for each in game.figures}
    return table(result.ratings[0].style, rows) + habit_legend(game, **figures)


def habit_legend(game: Game, /, **more: str) -> str:
    habits = {name: each.meaning for name, each in habits_of(game).items()}
    meanings = {ENTROPY: ENTROPY_MEANING, **habits, **more}
    terms = (f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in meanings.items())
    return f"<dl>{''.join(terms)}</dl>"
