"""How many vehicles in a drive-by clip give exactly one sighting, with the right plate."""

from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.clips import drive_by, pick, write_video
from loadtest.harness import process, show, times_read
from roadmesh.config import Config
from roadmesh.inference.models import Models


def run(quick: bool) -> dict[str, float]:
    vehicles = pick(30 if quick else None)
    with TemporaryDirectory() as folder:
        sightings, _ = process(
            write_video(Path(folder, "drive-by.mp4"), drive_by(vehicles)), Models(Config())
        )
    plates = [sighting.plate for sighting in sightings if sighting.plate]
    counts = times_read(vehicles, plates)
    rows = []
    for region in ("eu", "br", "us", "all"):
        own = [n for n, vehicle in zip(counts, vehicles, strict=True) if region in (vehicle.region, "all")]
        rows.append((region, len(own), own.count(1) / len(own), own.count(0), sum(n > 1 for n in own)))
    show("Drive-by, by plate key", ("region", "vehicles", "exactly once", "missed", "doubled"), rows)
    # The photographs show other vehicles too, so a plate that is not labelled need not be wrong.
    return {f"once_{row[0]}": row[2] for row in rows} | {"unlabelled_plates": len(plates) - sum(counts)}
