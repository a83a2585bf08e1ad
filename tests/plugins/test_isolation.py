"""Whatever a plug-in does, its run ends with a reason and leaves no process."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from roadmesh.plugins.hosting import PluginError
from roadmesh.runtime.threads import StoppedError
from tests.plugins.feeding import cars, fed, values, worker_of
from tests.plugins.installing import faulty_plugins  # noqa: F401
from tests.support import eventually

pytestmark = pytest.mark.usefixtures("faulty_plugins", "assorted_plugins")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spinning(file):
    """The plug-in's process, and the one that it started."""
    eventually(lambda: file.exists() and file.read_text().endswith("\n"))
    return [int(pid) for pid in file.read_text().split()]


@pytest.mark.parametrize(
    ("plugin", "settings", "reason"),
    [
        (
            "raises",
            {},
            r"on the frame at 1970-01-01T00:00:01.000Z: it raised ValueError at faulty.py:\d+: the moon",
        ),
        ("hangs", {"timeout_s": 1}, "it did not answer within 1 s"),
        ("crashes", {}, r"it crashed \(Segmentation fault\)"),
        ("lost", {}, "it gave a faulty Detection: label: .*'car'.*; box.2"),
        ("unruly", {"how": "start"}, "as it started: it raised FileNotFoundError at assorted.py"),
        ("unruly", {"how": "exit"}, r"it called exit\(3\)"),
        ("unruly", {"how": "vanish"}, r"it exited with status 7; it last printed: out of \[31mlicences"),
        ("unruly", {"how": "dict"}, "it gave a value of type dict, but `process` is annotated with Note"),
        ("unruly", {"how": "endless"}, "it gave over 1,000 values for one frame"),
        ("unruly", {"how": "huge"}, "it gave over 256,000 bytes for one frame"),
        ("unruly", {"how": "hoard"}, "while its state was saved: its state has grown past"),
        ("unruly", {"how": "spoil"}, "its state does not fit its type: items.0"),
    ],
)
def test_a_fault_stops_the_run_with_its_reason(plugin, settings, reason):
    worker, before = worker_of(plugin, **settings), set(psutil.Process().children())
    with pytest.raises(PluginError, match=f"the plug-in {plugin} failed .*{reason}") as raised:
        fed(worker, cars(1000, 0.9))
        worker.snapshot()
    assert raised.value.node == plugin
    assert set(psutil.Process().children()) <= before


def test_printing_harms_neither_its_results_nor_the_commands_output(capfd):
    assert (
        values(fed(worker_of("unruly", how="print"), cars(1), cars(2)))
        == [{"text": "done", "when": None}] * 2
    )
    assert capfd.readouterr().out == ""


def test_others_go_on_beside_a_hung_plugin_until_it_is_closed(tmp_path):
    hung = worker_of("unruly", 3600, how="spin", file=str(tmp_path / "pids"))
    with ThreadPoolExecutor() as pool:
        call = pool.submit(fed, hung, cars(1))
        try:
            pids = spinning(tmp_path / "pids")
            assert values(fed(worker_of("count"), cars(1, 0.5))) == [{"objects": 1}]
        finally:
            hung.stage.close()
    assert isinstance(call.exception(), StoppedError), "and the frame is no dead letter"
    eventually(lambda: all(map(is_gone, pids)))


def test_a_plugin_outlives_the_thread_that_started_it_but_not_its_stage():
    worker, before = worker_of("count"), set(psutil.Process().children())
    with ThreadPoolExecutor() as pool:
        pool.submit(fed, worker, cars(1)).result()
    assert values(fed(worker, cars(2, 0.5))) == [{"objects": 1}]
    (child,) = set(psutil.Process().children()) - before
    assert child.nice() == min(psutil.Process().nice() + 10, 19)
    del worker
    assert not child.is_running()


def test_a_killed_worker_takes_a_hung_plugin_and_its_children_with_it(tmp_path):
    code = (
        "import sys; from tests.plugins.feeding import *;"
        "fed(worker_of('unruly', 3600, how='spin', file=sys.argv[1]), cars(1))"
    )
    command = [sys.executable, "-c", code, tmp_path / "pids"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as worker:
        try:
            pids = spinning(tmp_path / "pids")
        finally:
            worker.kill()
    eventually(lambda: all(map(is_gone, pids)))
