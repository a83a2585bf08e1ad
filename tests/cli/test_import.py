import csv
import json
import subprocess

from roadmesh.domain.plates import plate_key
from tests.support import COMMAND, refusal, roadmesh, rows, shared


def test_rejected_rows_are_listed_and_importing_again_adds_nothing(tmp_path):
    file = tmp_path / "reads.csv"
    file.write_text("vehicle,time,lat,lon\nA1,01/02/2026 13:00,1,2\nB2,01/02/2026 13:00,99,2\n")
    command = ("import", file, "--data", tmp_path, "--timezone", "Asia/Kolkata", "--date-order", "dmy")
    result = roadmesh(*command, "--json")
    assert result.returncode == 0
    assert json.loads(result.stdout) == {"imported": 1, "rejected": 1, "duplicates": 0, "not_vehicles": 0}
    assert "line 3: latitude 99" in result.stderr
    assert rows(*command) == [{"imported": 0, "rejected": 1, "duplicates": 1, "not_vehicles": 0}]
    assert [row["time"] for row in rows("sightings", "--data", tmp_path)] == ["2026-02-01T07:30:00.000Z"]


def test_file_of_only_bad_rows_fails(tmp_path):
    file = tmp_path / "reads.csv"
    file.write_text("plate,time,lat,lon\nA1,2026-02-01 13:00,1,2\n")
    message = refusal("import", file, "--data", tmp_path)
    assert "--timezone" in message
    assert "every row was rejected" in message


def test_missing_file_is_named_and_makes_no_store(tmp_path):
    assert "absent.csv: No such file" in refusal("import", tmp_path / "absent.csv", "--data", tmp_path)
    assert not list(tmp_path.iterdir())


def test_two_imports_of_real_traces_at_once_store_each_row_once(tmp_path):
    lines = shared("city/sf_cabs_2008-05-21.csv").read_text().splitlines()[:12_001]
    file = tmp_path / "cabs.csv"
    file.write_text("\n".join(lines))
    command = [*COMMAND, "import", file, "--data", tmp_path, "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert sum(json.loads(process.communicate()[0])["imported"] for process in both) == len(set(lines[1:]))
    north = {plate_key(row["vehicle"]) for row in csv.DictReader(lines) if float(row["lat"]) >= 37.8}
    [found] = rows("count", "--area", "37.8,-123,38,-122", "--data", tmp_path)
    assert found["identified"] == len(north) > 0
