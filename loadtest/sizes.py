"""The bytes that a camera and a sighting take on the real Kafka and Cassandra, for `capacity`."""

import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import cv2

from loadtest.city import City
from loadtest.clips import drive_by, pick, write_video
from loadtest.fleet import PLACEMENT, Fleet
from loadtest.harness import show
from loadtest.replay import Clip
from loadtest.rig import note, open_mesh, own_stack
from loadtest.target import Target
from roadmesh.config import Config
from roadmesh.config.cassandra import Cassandra
from roadmesh.store import open_store
from stack.stack import start

_WAIT_S = 1500


def run(quick: bool) -> dict[str, float]:
    vehicles, rows = pick(10 if quick else 40), 10_000 if quick else 100_000
    with own_stack() as stack:
        note("starting Kafka and Cassandra, and making the video")
        start([stack.kafka, stack.cassandra])
        clip = Clip(write_video(stack.folder / "clip.mp4", drive_by(vehicles)))
        with open_mesh(stack, PLACEMENT, {}) as mesh:
            aim = Target(mesh.server("ingest"))
            with aim.client() as client, (fleet := Fleet(aim, client, 1)).registered(1, None, True):
                if fleet.play(clip, round(clip.length_s), _WAIT_S)["unfinished"]:
                    raise TimeoutError(f"waited {_WAIT_S} s for the clip to be analysed")
                topics = _topic_bytes(stack.kafka.folder / "data")
                crops = [len(client.crop(one.id)) for one in client.sightings()]
        note(f"storing {rows:,} sightings")
        section = Cassandra(**stack.cassandra.settings(), keyspace="sizes")
        with open_store(Config(cassandra=section)) as store:
            for batch in City.of(rows).batches(5000):
                store.put(batch)
        stack.cassandra.kill()
        stack.cassandra.start()  # It writes its commit log out as tables.
        tables = (path for path in stack.cassandra.folder.glob("**/sizes/*/*") if path.is_file())
        stored = sum(path.stat().st_size for path in tables)
    per_s = {name: size / clip.length_s for name, size in sorted(topics.items())}
    show(f"One camera with {len(crops)} sightings", ("topic", "bytes a second"), per_s.items())
    pictures = (frame for n, frame in enumerate(drive_by(vehicles)) if n % 25 == 0)
    state = sum(size for name, size in per_s.items() if name.endswith("-state"))
    with_crops = per_s["sightings"] + per_s["objects"]
    return {
        "topics_per_group": len(topics),
        "segments_per_video_byte": per_s["segments"] / clip.bytes_per_s,
        "records_bytes_per_s": sum(per_s.values()) - per_s["segments"] - with_crops - state,
        "state_bytes_per_s": state,
        "sighting_kafka_bytes": with_crops * clip.length_s / len(crops),
        "crop_bytes": fmean(crops),
        "row_bytes": stored / rows,
        "jpeg_bytes": fmean(
            len(cv2.imencode(".jpg", f, [cv2.IMWRITE_JPEG_QUALITY, 95])[1]) for f in pictures
        ),
    }


def _topic_bytes(folder: Path) -> Counter[str]:
    """Of the brokers' files, so after compression, and with headers and transactions' markers."""
    sizes = Counter[str]()
    for path in folder.glob("*.cam.*/*.log"):
        if found := re.search(r"\.cam\.[^.]+\.([^.]+)\.", path.parent.name):
            sizes[found[1]] += path.stat().st_size
    return sizes
