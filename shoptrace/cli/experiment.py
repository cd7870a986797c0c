"""The commands that repeat the paper's experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shoptrace.basics.errors import InputError, MissingExtraError
from shoptrace.cli.common import CommandGroup, end_with, note, say, say_table
from shoptrace.cli.consensus import Search, SearchOption, SeedOption

if TYPE_CHECKING:
    from shoptrace.research.results import Results

app = typer.Typer(cls=CommandGroup, no_args_is_help=True, help="Repeat the paper's experiments.")

OutputOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the CSVs and plots go.")
]


@app.command()
def uci(
    data: Annotated[
        Path, typer.Option(metavar="FOLDER", help="CSV files of numbers, with the class last.")
    ],
    output: OutputOption = Path("experiment-uci"),
    stride: Annotated[
        int, typer.Option(min=1, help="Constraint pairs between points of Figure 2 (paper: 1).")
    ] = 10,
    repeats: Annotated[int, typer.Option(min=1, help="Runs to average at each point.")] = 1,
    whiten: Annotated[bool, typer.Option(help="Rescale the data by the must-links first.")] = True,
    search: SearchOption = Search.FAST,
    seed: SeedOption = 0,
) -> None:
    """Constrained k-means, CC and CCC on tables: Table 3, Figures 2 and 3, and the t-tests."""
    from shoptrace.research.samples import read_samples
    from shoptrace.research.uci import Design, run_uci

    samples = read_samples(data)
    if output.resolve() == data.resolve():
        raise InputError("--output must not be the --data folder, where each CSV is a dataset")
    output.mkdir(parents=True, exist_ok=True)
    _publish(run_uci(samples, Design(search.value, whiten, stride, repeats, seed)), output)


@app.command()
def cap(
    dataset: Annotated[Path, typer.Argument(help="A dataset folder.")],
    output: OutputOption = Path("experiment-cap"),
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead of the dataset's labels.csv.")
    ] = None,
    algorithm_labels: Annotated[
        bool,
        typer.Option("--algorithm-labels", help="Score even against the algorithm's own labels."),
    ] = False,
    search: SearchOption = Search.PAPER,
    seed: SeedOption = 0,
) -> None:
    """The paper's section 4 on labelled shops, and the default method beside it."""
    from shoptrace.research.cap import run_cap
    from shoptrace.research.labelled_shops import read_labelled_shops
    from shoptrace.research.labels import read_labels

    labels = labels or dataset / "labels.csv"
    truth = read_labels(labels)
    if truth.from_algorithm and not algorithm_labels:
        raise InputError(
            f"{labels} holds the algorithm's own labels, so scores against them say nothing of "
            "accuracy. Check them and set every source to analyst (--labels FILE reads a corrected "
            "copy, CSV or XLSX), or pass --algorithm-labels"
        )
    shops = read_labelled_shops(dataset, truth)
    results = run_cap(
        shops.distances(),
        shops.truth,
        shops.mined,
        default=shops.default,
        search=search.value,
        seed=seed,
    )
    output.mkdir(parents=True, exist_ok=True)
    _publish(results, output)
    if truth.from_algorithm:
        note("These labels are the default method's own, so its score says nothing of accuracy.")
    end_with(shops.skipped)


def _publish(results: "Results", folder: Path) -> None:
    from shoptrace.research.plots import draw

    for sheet in [*results.sheets, *(figure.as_sheet() for figure in results.figures)]:
        sheet.save(folder)
        if sheet.title:
            say(sheet.title)
            say_table(sheet.header, sheet.rows)
            say()
    try:
        for figure in results.figures:
            draw(figure, folder)
    except MissingExtraError as error:
        note(error)
    say(f"The results are in {folder}")
