"""Each benchmark prints a table for people, and ends with one line of JSON."""

import argparse
import importlib
import json
import sys
from typing import Any, NoReturn

from loadtest.tools import TOOLS, run_tool
from roadmesh.domain.errors import InputError

BENCHMARKS = (
    *(
        "pipeline",
        "presets",
        "quiet",
        "overhead",
        "memory",
        "plates",
        "driveby",
        "detector",
        "tracking",
        "mesh",
        "chaos",
        "gpu",
    ),
    *("queries", "coverage", "views", "health", "standing", "sizes", "storage"),
    *("reuse", "reid", "reid_index", "tasks", "reconnects"),
)


def rounded(figure: Any) -> Any:
    if isinstance(figure, dict):
        return {key: rounded(value) for key, value in figure.items()}
    return round(figure, 3)


def finish(figures: dict[str, Any]) -> NoReturn:
    print(json.dumps(rounded(figures)))
    faults = ("lost", "duplicated", "unfinished", "unrecovered", "wrong", "failed", "unsent")
    sys.exit(any(figures.get(key) for key in faults))


if sys.argv[1:] and sys.argv[1] in TOOLS:
    finish(run_tool(sys.argv[1], sys.argv[2:]))
parser = argparse.ArgumentParser(prog="python -m loadtest", description=__doc__)
parser.add_argument("name", choices=BENCHMARKS, help=f"or, with their own options: {', '.join(TOOLS)}")
parser.add_argument("--quick", action="store_true", help="the same work, at a size that takes a few minutes")
parser.add_argument(
    "--broken-checkpoints",
    action="store_true",
    help="for chaos, which must then fail: stages lose their state",
)
parser.add_argument(
    "--cassandra", action="store_true", help="for queries: on Cassandra, which takes over an hour"
)
parser.add_argument("--rows", type=int, help="with --cassandra: the most rows to load")
parser.add_argument("--load-minutes", type=float, help="with --cassandra: the longest that loading may take")
parser.add_argument("--only", metavar="PART", help="for standing: one of its measurements")
arguments = parser.parse_args()
limits = {"rows": arguments.rows, "load_minutes": arguments.load_minutes}
if any(limit is not None and not (arguments.cassandra and limit > 0) for limit in limits.values()):
    parser.error("--rows and --load-minutes are for `queries --cassandra`, and must be above 0")
if arguments.cassandra and arguments.name != "queries":
    parser.error("--cassandra is for queries")
module = "queries_cassandra" if arguments.cassandra else arguments.name
if arguments.broken_checkpoints and arguments.name != "chaos":
    parser.error("--broken-checkpoints is for chaos")
options = {"broken_checkpoints": True} if arguments.broken_checkpoints else {}
if arguments.cassandra:
    options = limits
if arguments.only:
    if arguments.name != "standing":
        parser.error("--only is for standing")
    options = {"only": arguments.only}
try:
    figures = importlib.import_module(f"loadtest.{module}").run(arguments.quick, **options)
except InputError as error:
    sys.exit(f"error: {error}")
finish(figures)
