"""On real traces of taxis, as a user would import them."""

import csv
from collections import Counter, defaultdict
from datetime import datetime
from itertools import islice, pairwise

import pytest

from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.store import open_store
from tests.support import rows, shared
from tests.watch.history.cases import tried

ROWS = 8000


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    """The store, and each taxi's times and cameras. A camera is a square of a hundredth of a degree."""
    folder, by_taxi = tmp_path_factory.mktemp("traces"), defaultdict(list)
    with shared("city/sf_cabs_2008-05-21.csv").open() as source, (folder / "fixes.csv").open("w") as copy:
        writer = csv.DictWriter(copy, ["vehicle", "time", "lat", "lon", "camera"])
        writer.writeheader()
        for row in islice(csv.DictReader(source), ROWS):
            camera = f"{float(row['lat']):.2f}{float(row['lon']):.2f}"
            writer.writerow(row | {"camera": camera})
            time_ms = round(datetime.fromisoformat(row["time"]).timestamp() * 1000)
            by_taxi[plate_key(row["vehicle"])].append((time_ms, camera))
    assert rows("import", folder / "fixes.csv", "--data", folder / "data")[0]["imported"] == ROWS
    with open_store(Config(data=folder / "data")) as store:
        yield store, by_taxi


def test_it_finds_each_taxi_that_went_from_one_square_to_another_in_time(traces):
    store, by_taxi = traces
    moves = Counter((a, b) for fixes in by_taxi.values() for (_, a), (_, b) in pairwise(fixes) if a != b)
    ((start, end), _), *_ = moves.most_common()
    expected = [
        (taxi, left_ms, came_ms)
        for taxi, fixes in by_taxi.items()
        for left_ms, first in fixes
        for came_ms, second in fixes
        if (first, second) == (start, end) and 0 < came_ms - left_ms < 300_000
    ]
    matches, summary = tried(
        store,
        f"""SELECT SEQ(Object[1], Object[2]) FROM Sightings WHERE Object[1].plate = Object[2].plate
            AND Object[1].camera = '{start}' AND Object[2].camera = '{end}' WITHIN_TIME_WINDOW 5 minutes""",
    )
    found = [(plate_key(m.objects[0].plate), *(one.time_ms for one in m.objects)) for m in matches]
    assert len(expected) > 100
    assert sorted(found) == sorted(expected)
    assert summary.startswith(f"{len(expected):,} matches in {ROWS:,} sightings")


def test_it_counts_the_taxis_of_each_square_and_window(traces):
    store, by_taxi = traces
    visits = {(t // 600_000, camera, taxi) for taxi, fixes in by_taxi.items() for t, camera in fixes}
    expected = {key: n for key, n in Counter(visit[:2] for visit in visits).items() if n >= 10}
    matches, _ = tried(
        store,
        """SELECT Object.camera AS camera, COUNT(DISTINCT Object.plate) AS taxis FROM Sightings
            GROUP BY Object.camera HAVING COUNT(DISTINCT Object.plate) >= 10 WITHIN_TIME_WINDOW 10 minutes""",
    )
    assert len(expected) > 20
    assert {(m.time_ms // 600_000, m.values["camera"]): m.values["taxis"] for m in matches} == expected
