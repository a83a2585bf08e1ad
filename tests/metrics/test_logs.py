"""Everything that a process writes to standard error, in each format."""

import json
import subprocess
import sys

import pytest

PASSWORD, KEY = "p@ss/wo'rd\\9", "a-key-of-many-characters-0123456789"
PROGRAM = """
import logging, os, sys, threading, warnings
from roadmesh.cli import logs
from roadmesh.config import Config
from roadmesh.runtime.context import work_on

format, level, password, key = sys.argv[1:]
kafka = {"servers": "kafka.example:9092", "username": "mesh", "password": password}
logs.start()
config = Config(logs={"format": format, "level": level}, kafka=kafka, serve={"api_keys": {"a": key}})
logs.configure(config, "index")
own = logging.getLogger("roadmesh.test")

def fail():
    work_on(camera="gate", stream="monday")
    raise ValueError(f"refused {password!r}")

own.info("two\\nlines, with rtsp://admin:se@cret@camera.example/main")
try:
    raise KeyError(key)
except KeyError:
    own.exception("it should be rtsp://USER:PASSWORD@HOST")
if format.lower() == "json":
    logging.getLogger("library").info("chatter")
    logging.getLogger("library").warning("logging in with %s", password)
    logging.getLogger("library").error("%d is no number", "x")
    warnings.warn("deprecated")
    (thread := threading.Thread(target=fail)).start(), thread.join()
    os.write(2, b"[h264] \\xff damaged " + key.encode() + b"\\nunfinished")
    raise RuntimeError("the end")
"""


def logged(*settings):
    result = subprocess.run([sys.executable, "-c", PROGRAM, *settings, PASSWORD, KEY], capture_output=True)
    text = result.stderr.decode()
    assert [secret for secret in ("p@ss", KEY, "cret") if secret in text] == []
    return text


@pytest.fixture(scope="module")
def lines():
    return [json.loads(line) for line in logged("JSON", "debug").splitlines()]


def test_libraries_native_code_and_crashes_are_json_too(lines):
    assert {(line["logger"], line["level"], line["message"].partition(":")[0]) for line in lines} == {
        ("roadmesh.test", "info", "two\nlines, with rtsp"),
        ("roadmesh.test", "error", "it should be rtsp"),
        ("library", "warning", "logging in with ***"),
        ("library", "error", "%d is no number"),
        ("py.warnings", "warning", "<string>"),
        ("roadmesh", "error", "A thread failed"),
        ("stderr", "warning", "[h264] \\xff damaged ***"),
        ("stderr", "warning", "unfinished"),
        ("roadmesh", "critical", "The process failed"),
    }
    assert all(line["service"] == "index" and line["time"].endswith("Z") for line in lines)


def test_a_thread_s_failure_has_its_traceback_camera_and_stream(lines):
    (line,) = (line for line in lines if "camera" in line)
    assert (line["camera"], line["stream"]) == ("gate", "monday")
    assert line["exception"].startswith("Traceback")
    assert "ValueError: refused" in line["exception"]


def test_text_has_the_traceback_and_nothing_below_its_level():
    text = logged("text", "warning")
    assert text.startswith("it should be rtsp://USER:PASSWORD@HOST\nTraceback")
    assert text.endswith("KeyError: '***'\n")
