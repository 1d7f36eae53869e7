"""A comparison as one HTML page."""

from collections.abc import Iterable
from html import escape

from kyuuri_agents.comparison import Comparison
from kyuuri_agents.reports.page import (
    TRUNCATION_RULE,
    Estimate,
    interval_plot,
    page,
    settings_text,
    table,
)


def report_html(result: Comparison) -> str:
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
    adjusted = " The luck that a critic sees has been subtracted." * result.luck_adjusted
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
