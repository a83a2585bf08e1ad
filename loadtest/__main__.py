"""Each benchmark prints a table for people, and ends with one line of JSON."""

import argparse
import importlib
import json
import sys

from roadmesh.domain.errors import InputError

BENCHMARKS = ("pipeline", "memory", "plates", "driveby", "detector", "tracking", "mesh", "chaos", "gpu")

parser = argparse.ArgumentParser(prog="python -m loadtest", description=__doc__)
parser.add_argument("name", choices=BENCHMARKS)
parser.add_argument("--quick", action="store_true", help="the same work, at a size that takes a few minutes")
parser.add_argument(
    "--broken-checkpoints",
    action="store_true",
    help="for chaos, which must then fail: stages lose their state",
)
arguments = parser.parse_args()
if arguments.broken_checkpoints and arguments.name != "chaos":
    parser.error("--broken-checkpoints is for chaos")
options = {"broken_checkpoints": True} if arguments.broken_checkpoints else {}
try:
    figures = importlib.import_module(f"loadtest.{arguments.name}").run(arguments.quick, **options)
except InputError as error:
    sys.exit(f"error: {error}")
print(json.dumps({key: round(value, 3) for key, value in figures.items()}))
sys.exit(any(figures.get(key) for key in ("lost", "duplicated", "unfinished", "unrecovered")))
