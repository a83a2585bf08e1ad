"""Convoys and clones in a busy town, and in real taxis' traces."""

import csv
import random

from roadmesh.domain.times import parse_time
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import LON, items, seen, stub
from tests.support import shared

SIDE, BLOCK_M, BLOCK_DEG = 8, 700, 0.0101


def test_planted_convoy_and_clones_lead_among_misreads_and_skewed_clocks(embedded):
    rng = random.Random(7)
    skew_s = {(x, y): rng.uniform(-8, 8) for x in range(SIDE) for y in range(SIDE)}

    def route(at_s):
        x, y = rng.randrange(SIDE), rng.randrange(SIDE)
        for _ in range(14):
            yield at_s, x, y
            x, y = rng.choice([to for to in skew_s if abs(to[0] - x) + abs(to[1] - y) == 1])
            at_s += rng.uniform(45, 75)

    def read(plate, passes, behind_s=0, misread=0.02):
        for at_s, x, y in passes:
            text, confidence = plate, rng.uniform(0.88, 1)
            if rng.random() < misread:
                text, confidence = f"P{rng.randrange(500)}", rng.uniform(0.78, 0.97)
            place = {"lon": LON + x * BLOCK_DEG, "camera": f"{x},{y}", "confidence": confidence}
            if rng.random() < 0.9:
                yield seen(text, at_s + behind_s + skew_s[x, y], y * BLOCK_M, **place)

    for n in range(500):
        embedded.put(list(read(f"P{n}", route(rng.uniform(0, 3000)))))
    convoy, twins = list(route(900)), {f"TWIN{n}" for n in range(3)}
    embedded.put([*read("LEAD", convoy), *read("TAIL", convoy, behind_s=25)])
    embedded.put(s for plate in sorted(twins) for _ in range(2) for s in read(plate, route(1000)))

    service = stub(embedded)
    found = service.Clones(pb.ClonesRequest()).findings
    assert {finding.first.plate for finding in found[:3]} == twins and len(found) > 10
    tail, *chance = service.Companions(pb.CompanionsRequest(plate="LEAD", min_places=2)).companions
    assert tail.plate == "TAIL" and tail.places > chance[0].places
    busiest = items(service.Journeys(pb.JourneysRequest()), "routes")[:50]
    assert all(45 - 16 < hop.median_s < 75 + 16 and hop.distance_m < 1.01 * BLOCK_M for hop in busiest)


def test_two_real_taxis_with_one_name_lead_the_jumps_of_gps(embedded):
    with shared("city/sf_cabs_2008-05-21.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "T14:" in row["time"]]
    embedded.put(
        [
            seen(
                r["vehicle"],
                parse_time(r["time"]) / 1000,
                lat=float(r["lat"]),
                lon=float(r["lon"]),
                camera=None,
            )
            for r in rows
        ]
    )
    first, second, *rest = stub(embedded).Clones(pb.ClonesRequest()).findings
    assert first.first.plate == "upthin" and first.pairs > 3 * second.pairs
    assert len(rest) < 15
