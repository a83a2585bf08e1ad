"""`roadmesh evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.files import save
from roadmesh.cli.options import ConfigFile, Data, Json, settings
from roadmesh.cli.output import emit, say
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.sheets import csv_lines


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="GRID.yaml", help="The labels, and what to vary.")],
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The folder for results.csv and plot.png.")
    ] = Path("evaluation"),
    as_json: Json = False,
    data: Data = None,
    config: ConfigFile = None,
) -> None:
    """Runs a grid of pipelines and settings over labelled data, and sets accuracy against speed."""
    from roadmesh.evaluate import report
    from roadmesh.evaluate.grid import read_grid, variants
    from roadmesh.evaluate.labels import read_labels
    from roadmesh.evaluate.trials import Bench

    grid = read_grid(file)
    chosen = variants(grid, file, settings(config, data=data))
    labels = read_labels(grid.labels, grid.files or grid.labels.parent)
    bench, title = Bench(labels, chosen), f"{grid.labels.name}, {counted(len(labels.files), 'file')}"
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: {out}: {error.strerror}") from None
    trials: list[report.Trial] = []
    for number, variant in enumerate(chosen, 1):
        say(f"Variant {number} of {len(chosen)}")
        trials.append(trial := bench.run(variant))
        if trial.failure:
            say(f"error: variant {number}: {trial.failure}", style="red")
        # After each, so that an interrupted grid leaves what it has measured.
        save(out / "results.csv", map(str.encode, csv_lines(report.table(trials))))
        if any(trial.figures for trial in trials):
            save(out / "plot.png", [report.plot(trials, title)])
        else:
            (out / "plot.png").unlink(missing_ok=True)
    rows = report.table(trials)
    emit(rows, as_json, [name for name in rows[0] if name != "failure"])
    say(f"Saved in {out}")
    raise typer.Exit(any(trial.failure for trial in trials))
