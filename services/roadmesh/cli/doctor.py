"""`roadmesh doctor`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from roadmesh.cli import options as shared
from roadmesh.cli.output import emit, printable, say
from roadmesh.doctor.checks import Finding, failure, run_checks
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted

_STYLES = {"ok": "green", "skipped": "dim", "warning": "yellow", "failure": "bold red"}
_PIPED_COLUMNS = 10_000


def doctor(
    camera: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Try this camera, and no others. Repeatable.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, max=600, help="How long each check may take.")
    ] = 10,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Checks what the configuration names, and says how to mend what is wrong. It changes nothing."""
    from roadmesh.doctor.plan import checks_for

    try:
        chosen = shared.settings(config, server, data=data)
    except InputError as error:
        mend = "Correct it. Nothing else was checked."
        findings = [("configuration", failure("reading", line, mend)) for line in str(error).splitlines()]
    else:
        findings = run_checks(checks_for(chosen, camera or ()), timeout)
    counts = Counter(finding.status for _, finding in findings)
    if as_json:
        emit(({"part": part, **finding._asdict()} for part, finding in findings), True, ())
    else:
        _show(findings)
        say(f"{counted(counts['failure'], 'failure')}, {counted(counts['warning'], 'warning')}")
    raise typer.Exit(int(counts["failure"] > 0))


def _show(findings: Sequence[tuple[str, Finding]]) -> None:
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for part, (status, subject, found, mend) in findings:
        table.add_row(Text(status, _STYLES[status]), part, Text(printable(f"{subject}: {found}")))
        if mend:
            table.add_row("", "", Text(printable(f"-> {mend}"), "bold"))
    console = Console(highlight=False)
    if console.is_terminal:
        console.print(table)
        return
    for line in Console(width=_PIPED_COLUMNS).render_lines(table, pad=False):
        print("".join(piece.text for piece in line).rstrip())
