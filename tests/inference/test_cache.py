"""`roadmesh models` and its cache, with real exports of a tiny detector."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from roadmesh.domain.errors import InputError
from roadmesh.inference.cache import prepared_detector, source_identity
from roadmesh.inference.openvino_cpu import _core
from tests.inference.tiny import tiny_detector
from tests.support import COMMAND, refusal


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return tiny_detector(tmp_path_factory.mktemp("source"))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADMESH_MODELS", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start(source, cache):
    return subprocess.Popen(
        [*COMMAND, "models", source, "--device", "cpu", "--json"],
        env=os.environ | {"ROADMESH_MODELS": str(cache), "HF_HUB_OFFLINE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in a shell's background would hand down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def exporter_of(command):
    while command.poll() is None:
        for child in psutil.Process(command.pid).children():
            if "roadmesh.inference.export" in child.cmdline():
                return child
        time.sleep(0.02)
    raise AssertionError(command.communicate())


def folders(cache):
    return [path for path in cache.iterdir() if path.is_dir()]


@pytest.fixture(scope="module")
def after_a_kill(source, tmp_path_factory):
    """A cache in which one export was killed, and two were then asked for at once; and those two's output."""
    cache = tmp_path_factory.mktemp("cache")
    with start(source, cache) as killed:
        exporter = exporter_of(killed)
        killed.kill()
    while exporter.is_running() and exporter.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    (abandoned,) = folders(cache)
    assert not (abandoned / "manifest.json").exists(), "the export outlived its command"
    commands = [start(source, cache), start(source, cache)]
    outputs = [command.communicate() for command in commands]
    assert [command.returncode for command in commands] == [0, 0], outputs
    return cache, outputs


def test_two_commands_at_once_share_one_export_and_clear_a_killed_one(after_a_kill, source):
    cache, ((first, first_log), (second, second_log)) = after_a_kill
    assert (first_log + second_log).count("exporting") == 1
    assert first == second
    detector, *text_models = map(json.loads, first.splitlines())
    assert (detector["model"], [detector["cached_in"]]) == (str(source), [*map(str, folders(cache))])
    kind = "bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
    assert [row["runs_on"] for row in text_models] == [f"OpenVINO on the CPU, {kind}"] * 2


def test_a_copied_folder_is_found_in_a_copied_cache(after_a_kill, source, cache, tmp_path, monkeypatch):
    (expected,) = folders(shutil.copytree(after_a_kill[0], cache))
    shutil.copytree(source, tmp_path / "moved", copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path)
    assert {prepared_detector(name).folder for name in ("moved", "./moved/", str(source))} == {expected}


def test_new_weights_are_a_new_model_even_with_the_same_size_and_time(tmp_path):
    weights = tiny_detector(tmp_path) / "model.safetensors"
    before, stat = source_identity(str(tmp_path)), weights.stat()
    tiny_detector(tmp_path, seed=1)
    os.utime(weights, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert weights.stat().st_size == stat.st_size
    assert source_identity(str(tmp_path)) != before


@pytest.mark.parametrize("ending", ["memory", "ctrl-c"])
def test_a_damaged_entry_is_made_again_and_a_stopped_export_leaves_nothing(
    after_a_kill, source, cache, ending
):
    (entry,) = folders(shutil.copytree(after_a_kill[0], cache))
    (entry / "int8.bin").unlink()
    command = start(source, cache)
    exporter = exporter_of(command)
    if ending == "memory":
        exporter.kill()
    else:
        command.send_signal(signal.SIGINT)
        exporter.send_signal(signal.SIGINT)
    _, log = command.communicate()
    assert command.returncode != 0 and "Traceback" not in log
    assert ("lack of memory" in log) == (ending == "memory")
    assert folders(cache) == []


class _EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()

    do_GET = do_HEAD


def test_an_unknown_name_is_refused_and_leaves_nothing(cache, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), _EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        message = refusal("models", "nobody/nothing", "--device", "cpu")
        hub.shutdown()
    assert "nobody/nothing is no folder, and could not be fetched" in message
    assert "check the name and the network" in message
    assert folders(cache) == []


@pytest.mark.parametrize("name", ["./missing", "a/b/c", "https://example.org/a/b", "two words", "best.pt"])
def test_what_is_neither_a_folder_nor_a_name_is_refused_at_once(name, cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "best.pt").touch()
    with pytest.raises(InputError, match="neither a folder nor a Hugging Face name"):
        prepared_detector(name)
    assert not cache.exists()


def test_a_folder_that_holds_no_model_is_refused(tmp_path):
    assert f"{tmp_path} is not a Hugging Face model's folder" in refusal(
        "models", tmp_path, "--device", "cpu"
    )


def test_a_cache_that_cannot_be_written_names_the_variable_that_moves_it(source, cache):
    cache.touch()
    with pytest.raises(InputError, match=r"cannot be written.*ROADMESH_MODELS"):
        prepared_detector(str(source))
