"""A tournament as one HTML page."""

from collections.abc import Iterable
from html import escape

import matplotlib
from matplotlib.colors import TwoSlopeNorm, to_hex

from kyuuri_agents.duplicate_deals import figure_text
from kyuuri_agents.namesakes import namesake_notes
from kyuuri_agents.parts import habits_of
from kyuuri_agents.reports.page import (
    TRUNCATION_RULE,
    Estimate,
    interval_plot,
    page,
    settings_text,
    table,
)
from kyuuri_agents.style import ENTROPY, ENTROPY_MEANING
from kyuuri_agents.tournament import Tournament
from kyuuri_env.core.registry import get_game


def report_html(result: Tournament) -> str:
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


def _heat_map(result: Tournament) -> str:
    scale, colours = TwoSlopeNorm(result.fair_share, 0, 1), matplotlib.colormaps["RdBu"]
    cells = {
        # Only the paler part of the scale, on which dark text can be read.
        (each.policy, each.against): (
            f'<td style="background:{to_hex(colours(0.2 + 0.6 * float(scale(each.win_share))))}">'
            f"{each.win_share:.3f}<small>{each.low:.3f}–{each.high:.3f}</small>"
            + (f"<small>{each.truncated:,} truncated</small></td>" if each.truncated else "</td>")
        )
        for each in result.results
    }
    names = [each.policy for each in result.ratings]
    return table(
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
    return f"{table(meanings, rows)}<dl>{legend}</dl>"
