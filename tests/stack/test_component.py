import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml

from stack import Component, Stack, StackError
from stack.component import listening
from stack.install import conda_program, installed


def stack(*args):
    command = [sys.executable, "-m", "stack", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


class Script(Component):
    name = "script"

    def __init__(self, folder, text):
        super().__init__(folder)
        self.text = text

    def command(self):
        return ["sh", "-c", self.text]

    def ready(self):
        return (self.folder / "ready").exists()


def test_up_outlives_its_command_and_comes_back_at_the_same_address(tmp_path):
    with Stack(tmp_path / "my stack") as own:
        first = stack("up", "mediamtx", "--folder", own.folder)
        assert own.mediamtx.address in first.stdout, first.stderr
        assert yaml.safe_load((own.folder / "roadmesh.yaml").read_text()) == {"data": "data"}
        process = own.mediamtx.process()
        own.mediamtx.start()
        assert own.mediamtx.process() == process

        assert stack("down", "--folder", own.folder).returncode == 0
        assert not listening(own.mediamtx.port())
        assert stack("up", "mediamtx", "--folder", own.folder).stdout == first.stdout


def test_an_unknown_component_is_refused_with_the_known_ones(tmp_path):
    result = stack("up", "kafak", "--folder", tmp_path)
    assert result.returncode != 0
    assert "kafak" in result.stderr and "kafka, cassandra" in result.stderr


@pytest.mark.parametrize("name", ["kafka", "cassandra", "triton", "mediamtx"])
def test_listens_on_loopback_only(started, name):
    sockets = started(name).process().net_connections()
    hosts = {s.laddr.ip for s in sockets if not s.raddr and s.laddr}
    assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}


def test_a_process_that_took_over_the_id_is_left_alone(tmp_path):
    script = Script(tmp_path, "touch ready; exec sleep 100")
    script.start()
    process, record = script.process(), script.folder / "process.json"
    try:
        record.write_text(json.dumps({"pid": process.pid, "created": process.create_time() - 60}))
        script.stop()
        script.kill()
        assert not script.running
        assert process.status() != psutil.STATUS_ZOMBIE
    finally:
        process.kill()


def test_kill_takes_the_children_too(tmp_path):
    script = Script(tmp_path, "(sleep 100 & touch ready; wait) & wait")
    script.start()
    children = script.process().children(recursive=True)
    script.kill()
    deadline = time.monotonic() + 30
    while any(
        p.info["status"] != psutil.STATUS_ZOMBIE for p in psutil.process_iter(["status"]) if p in children
    ):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(children) >= 2


def test_a_failed_start_shows_the_log(tmp_path):
    with pytest.raises(StackError, match=r"(?s)script has ended.*no room"):
        Script(tmp_path, "echo no room >&2").start()


def test_a_broken_installation_is_made_again_and_a_whole_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def half(folder):
        (folder / "half").mkdir(parents=True)
        raise StackError("the network went")

    with pytest.raises(StackError):
        installed("thing", half)
    assert list(installed("thing", Path.mkdir).iterdir()) == []
    assert list(installed("thing", half).iterdir()) == []


def test_a_missing_installer_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StackError, match="install micromamba"):
        conda_program("mediamtx", "1")
