"""Layouts and counts, by gRPC and by `roadmesh road`."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from roadmesh.cli.road import app
from roadmesh.domain.errors import InputError
from roadmesh.watch.road.files import read_layout, to_values
from tests.watch.rig import WatchSite
from tests.watch.road.street import EAST, LINE, NOON_MS, ONE_WAY, WEST, ZONE, Street, drive, layout
from tests.watch.standing.asking import refusal

TYPED = "lines:\n  - name: Gate\n    points: [[0.5, 0.9], [0.5, 0.4]]\n"


def counts(user, *fields, **asked):
    found = [count for page in user.CountCrossings(**asked) for count in page.counts]
    return [(*(getattr(one, name) for name in fields), one.left_to_right, one.right_to_left) for one in found]


def printed(*args):
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def read(tmp_path, text):
    (tmp_path / "layout.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_layout(tmp_path / "layout.yaml")


def test_counts_are_split_by_line_step_and_type_and_leave_out_people(tmp_path):
    with WatchSite(tmp_path) as site:
        site.ann.SetLayout(camera="gate", layout=layout([LINE, {"name": "Sky", "points": [[0, 0], [1, 0]]}]))
        film = drive(Street(site.config, site.store).film(), EAST).gap(3600)
        drive(drive(film, WEST, id="b", label="truck"), EAST, id="c", label="person").end()
        day = {"from_ms": NOON_MS, "to_ms": NOON_MS + 86_400_000}
        assert counts(site.ann, "line") == [("Gate", 1, 1), ("Sky", 0, 0)]
        assert counts(site.ann, "label", by_label=True) == [("car", 1, 0), ("truck", 0, 1)]
        assert counts(site.ann, line=" gate", labels=["Person"]) == [(1, 0)]
        assert counts(site.ann, line="Gate", period={"from_ms": NOON_MS + 60_000}) == [(0, 1)]
        hours = counts(site.ann, "from_ms", period=day, step="1h")
        assert hours == [(NOON_MS, 1, 0), (NOON_MS + 3_600_000, 0, 1)]
        assert "'van' is not a type" in refusal(counts, site.ann, labels=["van"])


def test_only_its_owner_or_an_admin_changes_a_layout_and_not_over_a_newer_one(tmp_path):
    with WatchSite(tmp_path) as site:
        site.bob.RegisterCamera(camera={"id": "gate", "position": {"lat": 51.5, "lon": 0}}, private=True)
        alerting = LINE | {"alert_left_to_right": True}
        first = site.bob.SetLayout(camera="gate", layout=layout([alerting]), replaces=0).layout
        assert site.bob.SetLayout(camera="gate", layout=first).layout.version == first.version == 1
        drive(Street(site.config, site.store).film(), EAST).end()
        assert (counts(site.bob), counts(site.eve), counts(site.eve, camera="gate")) == ([(1, 0)], [], [])
        told = [sum(len(page.alerts) for page in user.ListAlerts()) for user in (site.bob, site.eve)]
        assert told == [1, 0]
        assert not site.eve.GetLayout(camera="gate").layout.lines
        assert refusal(site.eve.SetLayout, camera="gate", layout={}).startswith("PERMISSION_DENIED")
        newer = site.ann.SetLayout(camera="gate", layout=layout(zones=[ZONE])).layout
        stale = refusal(site.bob.SetLayout, camera="gate", layout=first, replaces=1)
        assert stale.startswith("FAILED_PRECONDITION") and site.bob.GetLayout(camera="gate").layout == newer


def test_what_show_prints_is_a_file_for_set_and_counts_are_rows(street, tmp_path):
    here, file = ("--data", street.config.data), tmp_path / "gate.yaml"
    drawn = layout(
        [LINE | {"name": "No"}], [ONE_WAY | {"name": "007: Straße 👨\N{ZWJ}🎨", "stopped_after_s": 5}]
    )
    street.draw(**to_values(drawn))
    for options in ((), ("--json",)):
        file.write_text(printed("show", "gate", *options, *here))
        assert json.loads(printed("set", "yard", file, "--json", *here)) == to_values(drawn)
    drive(street.film(), WEST).end()
    row = json.loads(printed("counts", "--camera", "gate", "--json", *here))
    assert (row["line"], row["left_to_right"], row["right_to_left"], row["total"]) == ("No", 0, 1, 1)


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace("\n", "\r\n").encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.replace("0.", ".").replace("Gate", "' Gate '") + "zones:\n",
        TYPED.replace("[0.5, 0.4]", "[0.5, 0.4], [0.5, 0.4]"),
        json.dumps({"lines": [LINE]}, indent="\t"),
    ],
    ids=["windows", "utf-16", "typed loosely", "a point twice", "json"],
)
def test_file_is_read_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == layout([LINE])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "it is empty"),
        ({"line": [LINE]}, "did you mean lines?"),
        ({"lines": [LINE, LINE | {"name": "GATE"}]}, "two lines are called 'GATE'"),
        ({"lines": [LINE | {"name": " "}]}, "line 1 in the list needs a name"),
        ({"lines": [LINE] * 51}, "at most 50"),
        ({"lines": [LINE | {"points": [[640, 0], [640, 720]]}]}, "has 640; give fractions"),
        ({"lines": [LINE | {"points": [[0, 5, 0, 9], [0, 5, 0, 4]]}]}, "two numbers with decimal points"),
        ({"lines": [LINE | {"points": [[0.5, 0.5], [0.5, 0.501]]}]}, "two points that are apart"),
        ({"lines": [LINE | {"points": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}, "crosses itself"),
        ({"zones": [ZONE | {"corners": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}, "sides that cross"),
        ({"zones": [ZONE | {"flow": [[0, 0]]}]}, "flow that is not two points"),
        ({"zones": [ZONE | {"stopped_after_s": 0}]}, "may wait 3 to 604,800 s"),
    ],
)
def test_bad_file_names_its_fault(tmp_path, values, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, json.dumps(values))


def test_the_manuals_example_is_a_layout(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "road.md").read_text()
    found = read(tmp_path, re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert found.lines and found.zones[0].flow
