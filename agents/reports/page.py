"""What the reports share: the page, its tables and its plots."""

import io
import warnings
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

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
tbody th { text-align: right }
td { background: #f4f4f4 }
td small { display: block; color: #333; font-size: .72rem; white-space: nowrap }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }
dt { font-weight: 600 } dd { margin: 0 }
svg { max-width: 100%; height: auto }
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
    text = io.StringIO()
    # The browser draws the text, so glyphs that matplotlib's own font lacks do no harm.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]
