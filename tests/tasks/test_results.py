import csv
import io
import json

from roadmesh.domain.sheets import as_written
from roadmesh.store.results.rows import Row
from roadmesh.tasks.results import sheet


def read(*values):
    rows = [Row(0, "gate", 0, "last", "mine.Thing", "0_0", value) for value in values]
    return list(csv.DictReader(io.StringIO("".join(sheet(lambda: rows)).removeprefix("\ufeff"), newline="")))


def test_neither_a_field_s_name_nor_its_value_runs_in_a_spreadsheet():
    (row,) = read({"=cmd()": "@SUM(A1)", "list": ["x;=1+1"], "number": -1})
    assert (row["'=cmd()"], row["number"]) == ("'@SUM(A1)", "-1")
    assert ";=" not in row["list"] and json.loads(as_written(row["list"])) == ["x;=1+1"]


def test_no_field_is_lost_to_a_late_start_a_clash_or_the_limit():
    first, second = read({"camera": "gate"}, {"camera": "mine"} | {f"f{n}": n for n in range(300)})
    assert (first["camera"], first["f0"], second["camera"], second["value camera"]) == (
        "gate",
        "",
        "gate",
        "mine",
    )
    fields = {name: int(cell) for name, cell in second.items() if name[0] == "f"}
    assert len(second) == 201
    assert fields | json.loads(second["other fields"]) == {f"f{n}": n for n in range(300)}
