"""The domain's topics on Kafka, and the replicas that read them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from roadmesh.doctor.checks import Finding, failure, ok, skipped, some, warning
from roadmesh.domain.plurals import counted
from roadmesh.mesh.placement import PIPELINE, VISION
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.membership import stages_of
from roadmesh.runtime.registry import Cameras

Described = Mapping[str, Mapping[str, Any]]
_STAGES = (*PIPELINE, "watch")
_USUAL_COPIES = 3


def layout(admin: Admin, described: Described, brokers: int) -> Iterator[Finding]:
    own = {name: topic for name, topic in described.items() if name.startswith(f"{admin.domain}.")}
    if not own:
        found = f"there are none yet in the domain {admin.domain}"
        yield warning("topics", found, "Run `roadmesh migrate`, or correct kafka.domain.")
        return
    wanted = admin.cluster.config.replication or min(brokers, _USUAL_COPIES)
    settings = admin.own_settings(list(own))
    # Transactions and consumer groups stop with Kafka's own two topics.
    needed = own | {name: topic for name, topic in described.items() if name.startswith("__")}
    faults = [*_copies(needed, settings, wanted), *_strays(settings), *_partitions(admin, own)]
    yield from faults or [
        ok("topics", f"{len(own):,}, each with its settings and {counted(wanted, 'replica')}")
    ]


def replicas(admin: Admin, cameras: Cameras) -> Iterator[Finding]:
    if not cameras:
        yield skipped("stages", "replicas are seen only once there is a camera")
        return
    listed = {group for group, *_ in admin.ask(lambda client, _: client.list_consumer_groups())}
    # Asking about a group on a new cluster would make Kafka's topic of offsets.
    groups = sorted(listed & set(map(admin.consumer_group, _STAGES)))
    # One at a time: aiokafka misreads an answer about several.
    answers = [admin.ask(partial(_describe, group)) for group in groups]
    counts = Counter(
        stage
        for (answer,) in answers
        for group in answer.to_object()["groups"]
        for member in group["members"]
        for stage in stages_of(member["client_id"])
    )
    is_live = any(camera.url and not camera.paused for camera in cameras.values())
    is_fed = is_live or counts["ingest"]
    # `roadmesh process` is its own ingest, and runs the stages itself where nothing decodes.
    needed = {"ingest": is_live, "index": is_fed} | dict.fromkeys(VISION, is_fed or counts[VISION[0]])
    missing = [stage for stage in _STAGES if not counts[stage]]
    if vital := [stage for stage in missing if needed.get(stage)]:
        found = f"no replica runs {', '.join(vital)}, so no new video becomes sightings"
        yield failure("stages", found, f"Run `roadmesh serve {','.join(vital)}`, or see why it has stopped.")
    if rest := [stage for stage in missing if stage not in vital]:
        found = f"no replica runs {', '.join(rest)}" + (
            ", so no alerts are raised" if "watch" in rest else ""
        )
        yield warning("stages", found, f"Run `roadmesh serve {','.join(rest)}`.")
    if not missing:
        yield ok("stages", "replicas: " + ", ".join(f"{stage} {counts[stage]}" for stage in _STAGES))


def _describe(group: str, client: Any, _: object) -> Any:
    return client.describe_consumer_groups([group])


def _copies(topics: Described, settings: Mapping[str, Mapping[str, str]], wanted: int) -> Iterator[Finding]:
    few, stuck, behind = set(), set(), set()
    for name, topic in topics.items():
        least = int(settings.get(name, {}).get("min.insync.replicas", 1))
        for partition in topic["partitions"]:
            if len(partition["replicas"]) < wanted:
                few.add(name)
            if partition["leader"] < 0 or len(partition["isr"]) < least:
                stuck.add(name)
            elif len(partition["isr"]) < len(partition["replicas"]):
                behind.add(name)
    if stuck:
        found = f"too few replicas are in sync to write to {some(stuck)}"
        yield failure("replication", found, "Bring back the brokers that are down.")
    if behind:
        found = f"some replicas are out of sync in {some(behind)}"
        yield warning("replication", found, "Bring back the broker that is down, or let it catch up.")
    if few:
        found = f"there are fewer than {wanted} replicas of {some(few)}"
        yield warning("replication", found, "Add replicas with kafka-reassign-partitions.sh.")


def _strays(settings: Mapping[str, Mapping[str, str]]) -> Iterator[Finding]:
    """roadmesh makes no topic without settings of its own."""
    if bare := [name for name, values in settings.items() if not values]:
        found = f"{some(bare)}: made with the brokers' defaults, as by auto-creation, and not by roadmesh"
        mend = (
            "Set auto.create.topics.enable=false. Then delete those that are empty, or give them the "
            "retention and cleanup.policy of their like with kafka-configs.sh."
        )
        yield failure("topics", found, mend)


def _partitions(admin: Admin, topics: Described) -> Iterator[Finding]:
    prefix = f"{admin.domain}.cam."
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for name, topic in topics.items():
        if name.startswith(prefix):
            groups[name.removeprefix(prefix).partition(".")[0]][name] = len(topic["partitions"])
    for group, counts in sorted(groups.items()):
        usual = counts.get(admin.streams_topic(group)) or max(counts.values())
        if odd := [f"{name} has {count}" for name, count in counts.items() if count != usual]:
            yield failure(
                "partitions",
                f"the group {group} has {counted(usual, 'partition')}, but {some(odd)}",
                "Raise the smaller counts with kafka-topics.sh --alter, so that all of its topics agree.",
            )
