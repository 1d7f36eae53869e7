"""`kyuuri analyze`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kyuuri_scripts.arguments import (
    WHOLE,
    as_json,
    game_options,
    load_policy,
    parse_options,
    table_size,
)
from kyuuri_scripts.terminal import print_table, progress_bar

if TYPE_CHECKING:
    from kyuuri_env.match.coach import Analysis
    from kyuuri_env.match.grading import Review

_LISTS = ("--hand", "--scores", "--played")
_UNKNOWN = "?", "？"


class _TakingLists(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Joins `--hand 2 5 9`, which the shell has split."""
        joined: list[str] = []
        for word in args:
            goes_on = joined[1:] and joined[-2] in _LISTS and not word.startswith("-")
            if goes_on and word != "kyuuri":
                joined[-1] += f" {word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


@click.command(cls=_TakingLists)
@click.argument("subject", metavar="kyuuri|REPLAY")
@click.option("--hand", metavar="CARDS", help="The cards that you hold, such as 2,5,9,Q,K,A.")
@click.option("--scores", metavar="N,N...", help="Yours, then the others' in the order of play.")
@click.option("--played", metavar="CARDS", help="All of this deal's cards so far, in order.")
@table_size
@game_options
@click.option("--seat", type=WHOLE, help="Of a replay, the seat to review. [yours, or else 0]")
@click.option("--policy", default="champion", show_default=True, help="It plays on in your seat.")
@click.option(
    "--opponents",
    metavar="P,P...",
    help="In the order of play after you, with ? for a person. [the replay's, or else unknown]",
)
@click.option("--samples", type=WHOLE, help="Draws of the hidden cards. [a few hundred]")
@click.option("--seed", type=WHOLE, default=0, show_default=True, help="Seeds those draws.")
@as_json
def analyze(
    subject: str,
    players: int | None,
    pairs: tuple[str, ...],
    seat: int | None,
    policy: str,
    opponents: str | None,
    samples: int | None,
    seed: int,
    as_json: bool,
    **typed: str | None,
) -> None:
    """Give each move's chance to win: in a hand of Kyuuri, or through a replay."""
    from kyuuri_env.core.contract.registry import registered
    from kyuuri_env.core.typed import word

    given = {name: text for name, text in typed.items() if text is not None}
    options = parse_options(pairs, players)
    search = {"policy": policy, "opponents": opponents, "samples": samples, "seed": seed}
    if word(subject) in ("kyuuri", "kyuuri-v0"):
        if "hand" not in given:
            raise click.UsageError("a typed position needs --hand, such as --hand 2,5,9,Q,K,A")
        if seat is not None:
            raise click.UsageError("--seat is for replays; in a typed position you are seat 0")
        _analyze_hand({**given, **options}, search, as_json)
    elif subject in registered():
        raise click.UsageError(f"only kyuuri can be typed in; give a replay of {subject} instead")
    elif given or options:
        raise click.UsageError(
            f"to type a position, name kyuuri, not {subject!r}; a replay takes no cards or options"
        )
    else:
        _review(subject, seat, search, as_json)


def _loaded(search: dict[str, Any], game: str, players: int) -> dict[str, Any]:
    """With policies for their names. One opponent fills all the other seats."""
    from kyuuri_agents.loading import split_names

    loaded = {**search, "policy": load_policy(search["policy"], game)}
    if search["opponents"] is not None:
        names = split_names(search["opponents"])
        policies = [None if each in _UNKNOWN else load_policy(each, game) for each in names]
        loaded["opponents"] = policies if policies[1:] else policies * (players - 1)
    return loaded


def _analyze_hand(typed: dict[str, Any], search: dict[str, Any], as_json: bool) -> None:
    import kyuuri_agents
    from kyuuri_env.games.kyuuri import GAME, typed_view

    view, policy = typed_view(**typed), search["policy"]
    analysis = kyuuri_agents.analyze(
        view, **_loaded(search, GAME.id, view["options"]["num_players"])
    )
    if as_json:
        click.echo(json.dumps({"game": GAME.id, "policy": policy, **asdict(analysis)}, indent=2))
    else:
        click.echo(f"{GAME.text_of(view)}\n")
        _print_moves(analysis, policy, search["opponents"] or "unknown players")


def _print_moves(analysis: "Analysis", policy: str, opponents: str) -> None:
    print_table(
        f"Your moves against {opponents}, if {policy} then plays your seat (± one standard error)",
        ["move", "win chance", "cost", "takes the penalty", f"{policy} plays it"],
        [
            [
                each.name,
                f"{each.win_share:.1%} ±{100 * each.error:.1f}",
                f"{each.cost:.1%} ±{100 * each.cost_error:.1f}" if each.cost else "best",
                f"{each.loss_chance:.0%}",
                f"{each.probability:.0%}",
            ]
            for each in analysis.moves
        ],
    )


def _review(path: str, seat: int | None, search: dict[str, Any], as_json: bool) -> None:
    import kyuuri_agents
    from kyuuri_env.core.contract.versions import short_id
    from kyuuri_env.core.files import input_path
    from kyuuri_env.match.replay import read_replay

    replay = read_replay(input_path(path))
    game, seat = short_id(replay.game_id), (replay.seat or 0) if seat is None else seat
    policy, loaded = (
        search["policy"],
        _loaded(search, game, len(replay.players)),
    )
    with progress_bar("Analyzing") as show:
        review = kyuuri_agents.review(path, seat, on_progress=lambda done: show(done, ""), **loaded)
    if not as_json:
        _print_review(review, seat)
        return
    decisions = [
        {**row, "moves": list(each.analysis)}
        for row, each in zip(review, review.decisions, strict=True)
    ]
    figures = {
        name: getattr(review, name) for name in ("accuracy", "deserved", "luck", "cost", "share")
    }
    click.echo(
        json.dumps({"game": game, "policy": policy, **figures, "decisions": decisions}, indent=2)
    )


def _print_review(review: "Review", seat: int) -> None:
    from kyuuri_env.match.grading import is_excused

    if review.accuracy is None:
        click.echo("That seat had no choice that mattered.")
        return
    print_table(
        f"Seat {seat}'s choices, with their costs in % to win (± one standard error)",
        ["played", "step", "win chance", "cost", "grade", "better"],
        [
            [
                each.played.name,
                f"{each.step}",
                f"{each.played.win_share:.1%}",
                f"{each.played.cost:.1%} ±{100 * each.played.cost_error:.1f}",
                "good (mixed)" if is_excused(each.analysis, each.action) else each.grade,
                each.best.name if each.is_fault else "",
            ]
            for each in review.decisions
        ],
    )
    click.echo(
        f"Accuracy: {review.accuracy:.0%}. At this table, such play earns {review.deserved:.0%} to"
        " win. `kyuuri replay` shows these moves at the table."
    )
