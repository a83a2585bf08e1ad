"""Works out what a number of cameras need, from measured costs. It starts nothing."""

import argparse
import math
from dataclasses import dataclass, fields

from loadtest.target import between
from roadmesh.config import Config
from roadmesh.config.kafka import Kafka

# Measured. docs/capacity.md says where and how.
DETECTOR_FRAMES_PER_GPU_S = 637
CORES_PER_BUSY_CAMERA = 0.95
DETECTOR_SHARE, DECODER_SHARE = 0.58, 0.05
INGEST_CAMERAS, INGEST_MBIT_PER_S = 200, 40
CASSANDRA_CORE_S_PER_WRITE = 0.0013
SIZES = {
    "topics_per_group": 13,
    "segments_per_video_byte": 1.014,
    "records_bytes_per_s": 2900,
    "state_bytes_per_s": 131_000,
    "sighting_kafka_bytes": 59_000,
    "crop_bytes": 10_600,
    "row_bytes": 790,
    "jpeg_bytes": 160_000,
}
"""As `loadtest sizes` prints them."""

# Assumed.
IN_VIEW_S, PEAK_HOUR_SHARE, UTILISATION, WRITES_PER_SIGHTING, REPLICAS = 4, 0.1, 0.7, 2, 3

_DAY_S = 86_400
_IDLE_FRAMES_PER_S = 1 / 3  # At most.
_KAFKA_OVERSTAY = 9 / 8  # It expires whole segments, of an eighth of the period.
_USUAL, _KAFKA = Config(), Kafka(servers=["localhost:9092"])


@dataclass(frozen=True)
class Site:
    mbit: float = 2
    vehicles: float = 5000
    retention_days: float = _USUAL.retention_days
    video_hours: float = _KAFKA.video_retention_hours
    cameras_per_gpu: float | None = None


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="the same")
    parser.add_argument("--cameras", type=between(1, 10**6), nargs="+", default=[10, 100, 1000, 10_000])
    for name, least, most, meaning in [
        ("mbit", 0.01, 1000, "each camera's Mbit/s"),
        ("vehicles", 0, 10**6, "that each camera sees in a day"),
        ("retention_days", 0.01, 1830, "of sightings"),
        ("video_hours", 0.01, 10**5, "for which Kafka keeps video"),
        ("cameras_per_gpu", 0.01, 10**5, "as `make check-gpu` measures it"),
    ]:
        option, kind = f"--{name.replace('_', '-')}", between(least, most, float)
        parser.add_argument(option, type=kind, default=getattr(Site, name), metavar="N", help=meaning)


def run(options: argparse.Namespace) -> dict[str, dict[str, float]]:
    site = Site(**{field.name: getattr(options, field.name) for field in fields(Site)})
    print(table(site, options.cameras))
    return {str(cameras): needs(site, cameras) for cameras in options.cameras}


def needs(site: Site, cameras: int) -> dict[str, float]:
    """Processors and the network are for the peak hour."""
    peak_per_s = site.vehicles * PEAK_HOUR_SHARE / 3600
    busy = min(peak_per_s * IN_VIEW_S, 1)
    analysed_per_s = cameras * (busy * _USUAL.sampled_fps + (1 - busy) * _IDLE_FRAMES_PER_S)
    gpus = analysed_per_s / DETECTOR_FRAMES_PER_GPU_S / UTILISATION
    cores = cameras * CORES_PER_BUSY_CAMERA / UTILISATION
    beside_gpus = cores * (DECODER_SHARE + busy * (1 - DETECTOR_SHARE - DECODER_SHARE))
    detecting = cores * DETECTOR_SHARE * analysed_per_s / cameras / _USUAL.sampled_fps

    # Few partitions of many cameras suit the brokers, and many of few let more replicas share the work.
    per_group, per_consumer = (min(cameras, 32), 4) if cameras <= 100 else (min(cameras, 500), 25)
    sized = _KAFKA.model_copy(update={"cameras_per_group": per_group, "cameras_per_consumer": per_consumer})
    shares = math.ceil(cameras / per_group) * sized.partitions

    video_per_s = site.mbit * 1e6 / 8 * SIZES["segments_per_video_byte"]
    records_per_s, per_sighting = SIZES["records_bytes_per_s"], SIZES["sighting_kafka_bytes"]
    written_per_s = (
        video_per_s + records_per_s + busy * SIZES["state_bytes_per_s"] + peak_per_s * per_sighting
    )
    half_days = site.retention_days / 2
    in_kafka = video_per_s * min(site.video_hours / 24, half_days) * _DAY_S
    in_kafka += (records_per_s * _DAY_S + site.vehicles * per_sighting) * min(
        _USUAL.log_retention_days, half_days
    )
    kept = cameras * site.vehicles * site.retention_days
    return {
        "gpus": math.ceil(cameras / site.cameras_per_gpu if site.cameras_per_gpu else gpus),
        "cores_beside_gpus": math.ceil(beside_gpus),
        "cores_without_gpus": math.ceil(beside_gpus + detecting),
        "ingest_processes": math.ceil(cameras * max(1 / INGEST_CAMERAS, site.mbit / INGEST_MBIT_PER_S)),
        "cameras_per_group": per_group,
        "cameras_per_consumer": per_consumer,
        "stage_partitions": shares,
        "partitions": shares * int(SIZES["topics_per_group"]),
        "camera_mbit_per_s": cameras * site.mbit,
        "kafka_mbit_per_s": cameras * written_per_s * REPLICAS * 8e-6,
        "split_mbit_per_s": analysed_per_s * SIZES["jpeg_bytes"] * REPLICAS * 8e-6,
        "kafka_tb": cameras * in_kafka * _KAFKA_OVERSTAY * REPLICAS / 1e12,
        "sightings_per_s": cameras * peak_per_s,
        "store_cores": math.ceil(
            cameras * peak_per_s * WRITES_PER_SIGHTING * CASSANDRA_CORE_S_PER_WRITE * REPLICAS / UTILISATION
        ),
        "million_sightings": kept / 1e6,
        "cassandra_tb": kept * SIZES["row_bytes"] * REPLICAS / 1e12,
        "crops_tb": kept * SIZES["crop_bytes"] / 1e12,
    }


_LABELS = {
    "gpus": "GPUs for the detector",
    "cores_beside_gpus": "Cores beside them, to decode and read plates",
    "cores_without_gpus": "Or cores, with no GPU",
    "ingest_processes": "Ingest processes",
    "cameras_per_group": "`kafka.cameras_per_group`",
    "cameras_per_consumer": "`kafka.cameras_per_consumer`",
    "stage_partitions": "Partitions that a stage's replicas share",
    "partitions": "Partitions of all topics, before replication",
    "camera_mbit_per_s": "From the cameras, Mbit/s",
    "kafka_mbit_per_s": "Into the brokers, with replication, Mbit/s",
    "split_mbit_per_s": "More if stages are split, Mbit/s",
    "kafka_tb": "Kafka's disks, TB",
    "sightings_per_s": "Sightings a second",
    "store_cores": "Cores to store them",
    "million_sightings": "Sightings kept, millions",
    "cassandra_tb": "Cassandra's disks without crops, TB",
    "crops_tb": "Crops, one copy, TB",
}


def table(site: Site, counts: list[int]) -> str:
    """In Markdown, as docs/capacity.md has it."""
    columns = [needs(site, cameras) for cameras in counts]
    rows = [["Cameras", *map(_rounded, counts)], ["---"] * (len(counts) + 1)]
    rows += [[label, *(_rounded(column[key]) for column in columns)] for key, label in _LABELS.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _rounded(figure: float) -> str:
    """A count is exact. Of anything else, two digits are all that is known."""
    return f"{figure:,}" if isinstance(figure, int) else f"{float(f'{figure:.2g}'):,.12g}"
