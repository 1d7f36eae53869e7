"""The report card as one HTML page."""

import base64
import io
from collections.abc import Iterable
from html import escape
from typing import Any

from matplotlib.figure import Figure
from matplotlib.image import imsave

from kyuuri_agents.evaluation.diagnosis import Diagnosis
from kyuuri_agents.evaluation.duplicate_deals import figure_text
from kyuuri_agents.evaluation.report_card import Cell, ReportCard
from kyuuri_agents.evaluation.reports import (
    TRUNCATION_RULE,
    Estimate,
    as_svg,
    habit_legend,
    interval_plot,
    page,
    settings_text,
    share_cell,
    table,
)
from kyuuri_agents.evaluation.win_share import truncation_text
from kyuuri_agents.loading import namesake_notes
from kyuuri_env.core.contract.game import Game, populations_of
from kyuuri_env.core.contract.view_text import position

_WORST = 3
_COLOURS = ("#2166ac", "#888888")


def report_card_html(card: ReportCard) -> str:
    sections = [_summary(card), _shares(card), _series(card), _habits(card), _losses(card)]
    return page(f"Report card: {card.policy} at {card.game.id}", "\n".join(sections))


def _summary(card: ReportCard) -> str:
    cells = card.usual_cells
    beaten = sum(each.own.low > each.own.fair_share for each in cells)
    lost = sum(each.own.high < each.own.fair_share for each in cells)
    casual = [each for each in cells if each.own.against in populations_of(card.game)]
    worst = sorted(cells, key=lambda each: each.own.win_share)[:_WORST]
    lines = [
        f"With {card.options['num_players']} players, the fair share is"
        f" {cells[0].own.fair_share:.3f}. It is clearly above that against {beaten} of"
        f" {len(cells)} opponents, and clearly below it against {lost}.",
        *([f"Among casual players it wins {_listed(casual)}."] if casual else []),
        *([] if casual or cells[1:] else [f"It wins {_listed(cells)}."]),
        *([f"Its worst opponents: it wins {_listed(worst)}."] if cells[1:] else []),
    ]
    if card.diagnosis and card.diagnosis.rows and card.diagnosis.rows[0]["low"] > 0:
        costliest = card.diagnosis.rows[0]
        lines.append(f"It loses most in {costliest['group']}: {costliest['cost']:.3f} in a game.")
    return f"<ul>{''.join(f'<li>{escape(each)}</li>' for each in lines)}</ul>"


def _listed(cells: Iterable[Cell]) -> str:
    return ", ".join(
        f"{own.win_share:.3f} against {own.against}"
        + (f" (the champion {champions.win_share:.3f})" if champions else "")
        for own, champions in cells
    )


def _shares(card: ReportCard) -> str:
    names = [each.own.against for each in card.usual_cells]
    rows: dict[str, Iterable[str]] = {
        name: [_cell(cells[place]) for cells in card.cells.values()]
        for place, name in enumerate(names)
    }
    headings = [
        f"{size} players, fair {1 / size:.3f}, {cells[0].own.games:,} games"
        for size, cells in card.cells.items()
    ]
    results = [each.own for cells in card.cells.values() for each in cells]
    truncated = truncation_text(sum(r.truncated for r in results), sum(r.games for r in results))
    return f"""<h2>Win shares</h2>
<p>The row's policy fills all the other seats. Each share has its 95% interval, and is blue above
the fair share and red below. {escape(" ".join(namesake_notes(card.game, names)[:1]))}</p>
{table(headings, rows)}
<p>{settings_text(card.seed, card.options)} {truncated}. {TRUNCATION_RULE}</p>"""


def _cell(cell: Cell) -> str:
    beside = f"champion {cell.champions.win_share:.3f}" if cell.champions else ""
    return share_cell(cell.own, beside)


def _series(card: ReportCard) -> str:
    figure = Figure((8, 3), layout="constrained")
    axes = figure.subplots()
    for each, colour in zip(card.series, _COLOURS, strict=False):
        (shares, low, high), games = (
            zip(*each.by_game, strict=True),
            range(1, len(each.by_game) + 1),
        )
        label = each.name[-40:].encode(errors="replace").decode().replace("$", r"\$")
        axes.plot(games, shares, color=colour, marker=".", label=f" {label}")
        axes.fill_between(games, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.axhline(card.usual_cells[0].own.fair_share, color="grey", linestyle="--", linewidth=1)
    axes.set(xlabel="game of the series", ylabel="win share")
    axes.set_ylim(bottom=0)
    axes.locator_params("x", integer=True)
    axes.legend(frameon=False, ncols=2, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    first = card.series[0]
    return f"""<h2>Over a series</h2>
<p>The same players stay for {len(first.by_game)} games against {escape(first.against)}, in
{first.games:,} games in all. A policy that learns its table climbs, and any other stays level.</p>
{as_svg(figure)}"""


def _habits(card: ReportCard) -> str:
    rows: dict[str, Iterable[str]] = {
        name: [f"<td>{figure_text(each)}</td>" for each in style.values()]
        for name, style in card.styles.items()
    }
    return f"""<h2>Habits</h2>
<p>How often it shows each where it could, on the same positions for every row.</p>
{table(card.styles[card.policy], rows)}{habit_legend(card.game)}"""


def _losses(card: ReportCard) -> str:
    if not (diagnosis := card.diagnosis):
        return "<h2>Where it loses</h2><p>Search cannot price the decisions of this game.</p>"
    costs = [
        Estimate(str(row["group"]), row["cost"], row["low"], row["high"]) for row in diagnosis.rows
    ]
    return f"""<h2>Where it loses</h2>
<p>The coach priced {diagnosis.total["decisions"]:,} decisions in {diagnosis.games:,} games.
{_totals(diagnosis, card.measured_loss)}</p>
{interval_plot(costs, "win share lost in a game", "z.3f", 0)}
<h2>Its costliest decisions</h2>
{"".join(_example(card.game, each) for each in diagnosis.examples) or "<p>None was found.</p>"}"""


def _totals(diagnosis: Diagnosis, measured: tuple[float, float, float] | None) -> str:
    text = "In its opinion they lose {cost:.3f} of a win in a game ({low:.3f} to {high:.3f})."
    played = " In play against champions, the policy won {:.3f} less than the champion did"
    return text.format(**diagnosis.total) + (
        (played + " ({:.3f} to {:.3f}).").format(*measured) if measured else ""
    )


def _example(game: Game, example: dict[str, Any]) -> str:
    from kyuuri_env.render.screen import frame  # It imports pygame.

    picture = io.BytesIO()
    imsave(picture, frame(game, example["view"]), format="jpeg", pil_kwargs={"quality": 85})
    caption = (
        f"In {example['group']}, it chose “{example['move']}”. With “{example['better']}”, its"
        f" chance to win would have been {100 * example['cost']:.0f} points higher."
    )
    return (
        f"<figure><figcaption>{escape(caption)}</figcaption>"
        f'<img alt="{escape(position(game, example["view"]))}"'
        f' src="data:image/jpeg;base64,{base64.b64encode(picture.getvalue()).decode()}"></figure>'
    )
