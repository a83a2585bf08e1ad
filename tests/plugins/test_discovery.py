"""Finding plug-ins, beside broken ones."""

import os
import sys

import pytest

from roadmesh.config.plugins import Plugins
from roadmesh.domain.errors import NotFoundError
from roadmesh.pipelines.graph.catalogue import BUILT_IN
from roadmesh.plugins.hosting import BrokenError, PluginError, find, survey
from roadmesh.plugins.hosting.discovery import RESERVED
from roadmesh.runtime.worker import Worker
from tests.plugins.feeding import cars, fed
from tests.plugins.installing import MODULES, on_path, write_package


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text((MODULES / "faulty.py").read_text())
    with on_path(tmp_path):
        yield tmp_path


@pytest.mark.parametrize(
    ("code", "limit_s", "reason"),
    [
        ("\nimport absent", 120, "it raised ModuleNotFoundError at broken.py:2: No module named 'absent'"),
        ("import os; os.abort()", 120, r"it crashed \(Aborted\)"),
        ("import time; time.sleep(3600)", 1, "it did not answer within 1 s"),
        ("Mine = len", 120, "it is not a subclass"),
    ],
)
def test_one_that_cannot_be_imported_is_reported(folder, code, limit_s, reason):
    (folder / "broken.py").write_text(code)
    write_package(folder, "pack", {"broken": "broken:Mine"})
    with pytest.raises(BrokenError, match=f"the plug-in broken, from pack, cannot be used: {reason}"):
        find("broken", Plugins(start_timeout_s=limit_s))


def test_a_survey_does_not_wait_for_an_import_that_hangs(folder):
    waiting = f"while not os.path.exists({str(folder / 'go')!r}): time.sleep(0.1)"
    (folder / "slow.py").write_text(f"import os, time\n{waiting}\nfrom mine import Total")
    write_package(folder, "pack", {"slow": "slow:Total", "quick": "mine:Counter"})
    quick = find("quick", Plugins())
    found = survey(Plugins(), wait_s=0.1)
    (folder / "go").touch()
    assert (found["quick"], found["slow"].reason) == (quick, "it is still being imported")
    assert find("slow", Plugins()).owner == "Statistics"


def test_a_clash_disables_only_that_name(folder):
    write_package(folder, "one", dict.fromkeys(("same", "track", "Odd Name", "own"), "mine:Counter"), "2.5")
    write_package(folder, "two", {"same": "mine:Total"})
    for name, reason in {"same": "one, two.*share the name", "track": "built-in", "Odd Name": "a-z"}.items():
        with pytest.raises(BrokenError, match=reason):
            find(name, Plugins())
    with pytest.raises(NotFoundError):
        find("absent", Plugins())
    own = find("own", Plugins())
    assert (own.version, own.owner, own.summary) == ("2.5", "The tests", "Counts each frame's detections.")
    assert "mine" not in sys.modules
    assert BUILT_IN.keys() <= RESERVED


def test_edited_code_is_a_new_lineage_and_never_runs_under_the_old_one(folder):
    write_package(folder, "pack", {"count": "mine:Counter"}, "7")
    old, file = find("count", Plugins()).stage({}), folder / "mine.py"
    file.write_text(file.read_text().replace("objects=sum(", "objects=2 * sum("))
    os.utime(file, (1e9, 1e9))
    assert find("count", Plugins()).stage({}).parameters() != old.parameters()
    with pytest.raises(PluginError, match="its code has changed"):
        fed(Worker(old), cars(1))
