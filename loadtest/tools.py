"""The commands for operators, each of which has options of its own."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence
from typing import Any

from roadmesh.domain.errors import InputError, UnavailableError

TOOLS = ("fleet", "load", "capacity")


def run_tool(name: str, arguments: Sequence[str]) -> dict[str, Any]:
    tool = importlib.import_module(f"loadtest.{name}")
    parser = argparse.ArgumentParser(prog=f"python -m loadtest {name}", description=tool.__doc__)
    tool.add_options(parser)
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    try:
        return dict(tool.run(options))
    except (InputError, UnavailableError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped")
