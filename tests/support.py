"""Helpers for every test: the shared data, and the command as users run it."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from loadtest.data import SHARED_DATA

COMMAND = [sys.executable, "-m", "roadmesh"]


def shared(relative):
    """A path in the shared test data. The test is skipped where that is absent."""
    path = Path(SHARED_DATA, relative)
    if not path.exists():
        pytest.skip(f"the shared test data has no {relative}")
    return path


def roadmesh(*args, **options):
    return subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, **options)


def rows(*args):
    """The JSON Lines of a command that must succeed."""
    result = roadmesh(*args, "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def refusal(*args, **options):
    """The message of a command that must fail cleanly."""
    result = roadmesh(*args, **options)
    assert result.returncode != 0, result.stdout
    assert "Traceback" not in result.stderr, result.stderr
    return result.stderr


def eventually(condition, deadline_s=90):
    """The first true value. The deadline only keeps a broken test from hanging."""
    end = time.monotonic() + deadline_s
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return value
