"""Asks the query service in this process, about made-up cities."""

import math
import random

from roadmesh.access.caller import Caller, caller
from roadmesh.config import Config
from roadmesh.domain.geo import EARTH_RADIUS_M
from roadmesh.query.service import QueryService
from roadmesh.rpc.local import LocalStub
from roadmesh.v1.access_pb2 import ROLE_ADMIN
from tests.stores import HOUR_MS, sighting

MINUTE_MS = 60_000
LAT, LON = 51.5, -0.12


def stub(store, name="root", role=ROLE_ADMIN, **config):
    caller.set(Caller(name, role))
    return LocalStub(QueryService(store, Config(**config)))


def items(responses, field):
    return [item for response in responses for item in getattr(response, field)]


def north(metres):
    return LAT + math.degrees(metres / EARTH_RADIUS_M)


def seen(plate, at_s, north_m=0, stay_s=0, **fields):
    """At a fixed camera that is named for its place on one long road."""
    usual = {"camera": f"m{north_m}", "lat": north(north_m), "confidence": 0.99, "plate": plate}
    times = {"time_ms": round(at_s * 1000), "last_seen_ms": round((at_s + stay_s) * 1000)}
    return sighting(f"{plate}-{at_s}-{north_m}", **usual | times | fields)


def jumble(seed, size=250, hours=8, start_ms=-2 * HOUR_MS):
    """Few plates, cameras and minutes, so that ties, overlaps and borders abound. No two begin together."""
    rng = random.Random(seed)
    plates = ["AB8", "ABB", "A8B", "AB", "AB88", "AB3", "ABX", "XY5", "XYS", "ЖЯ7", None, None]
    found = []
    for n, minute in enumerate(rng.sample(range(hours * 60), size)):
        north_m = rng.choice([0, 40, 400, 3000, 9000, 60_000])
        time_ms = start_ms + minute * MINUTE_MS
        found.append(
            sighting(
                f"s{n}",
                track=f"t{rng.randrange(30)}",
                plate=rng.choice(plates),
                confidence=rng.choice([None, 0.8, 0.99, 0.99]),
                time_ms=time_ms,
                last_seen_ms=time_ms + rng.choice([0, 0, 2500, 7000, MINUTE_MS, 9 * MINUTE_MS, 3 * HOUR_MS]),
                lat=north(north_m),
                camera=rng.choice([f"m{north_m}"] * 8 + [None, "van"]),
                label=rng.choice(["car", "car", "sedan", "truck", None]),
                color=rng.choice(["gray", "gray", "red", None]),
                direction=rng.choice(["left", "left", "stationary", None]),
                mobile=rng.random() < 0.1,
            )
        )
    return found
