"""`kyuuri plot`."""

import click

from kyuuri_scripts.arguments import split


@click.command()
@click.argument("experiments", nargs=-1, required=True, metavar="RUN[,RUN...]...")
@click.option("--out", required=True, metavar="FILE", help="Ends in .png, .svg or .pdf.")
@click.option(
    "--metric", metavar="NAME", help="A column of metrics.csv. [NashConv, else the win share]"
)
@click.option(
    "--by",
    type=click.Choice(["steps", "seconds", "updates"], case_sensitive=False),
    default="steps",
    show_default=True,
    help="What the horizontal axis counts.",
)
@click.option("--labels", metavar="A,B", help="For the legend. [from the folders' names]")
@click.option("--overwrite", is_flag=True, help="Replace a file that is there.")
def plot(
    experiments: tuple[str, ...],
    out: str,
    metric: str | None,
    by: str,
    labels: str | None,
    overwrite: bool,
) -> None:
    """Draw learning curves, with a band across seeds.

    Folders joined by commas, as in runs/a1,runs/a2,runs/a3, are the seeds of one experiment. Its
    line is their mean, and its band reaches from the lowest to the highest.
    """
    from kyuuri_training.run import curves

    curves.plot(
        [split(each) for each in experiments],
        out,
        metric=metric,
        by=by,
        labels=None if labels is None else split(labels),
        overwrite=overwrite,
    )
    click.echo(f"Wrote {out}", err=True)
