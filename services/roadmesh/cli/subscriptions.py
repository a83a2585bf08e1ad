"""`roadmesh pipelines`: subscribing cameras, and reading the results."""

import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import connected_with_registry, utf8
from roadmesh.cli.options import settings
from roadmesh.cli.output import Row, emit, printable, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.structs import plain
from roadmesh.domain.times import format_time
from roadmesh.rpc.limits import NO_DEADLINE_S
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import pipelines_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.runtime.registry import Registry
    from roadmesh.store import Store
    from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceStub

Name = Annotated[str, typer.Argument(metavar="PIPELINE", callback=utf8, help="Its published name.")]
Version = Annotated[
    int, typer.Option(metavar="N", min=0, max=10**6, show_default=False, help="This version.")
]
_Cameras = Annotated[list[str], typer.Argument(metavar="CAMERA...", callback=utf8, help="Their ids.")]
_Camera = Annotated[str | None, typer.Option(metavar="ID", callback=utf8, help="Only this camera's.")]
_Owner = Annotated[str, typer.Option(metavar="USER", callback=utf8, help="For admins: whose they are.")]
_COLUMNS = ("pipeline", "version", "camera", "owner", "reached", "missed_frames", "state")


def subscribe(
    name: Name,
    cameras: _Cameras,
    version: Version = 0,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Runs a pipeline on these cameras from now on. Without --version it follows the latest."""
    request = pb.SubscribeRequest(pipeline=name, cameras=cameras, version=version)
    with open_pipelines(settings(config, server, data=data), purpose, create=True) as service:
        made = service.Subscribe(request).subscriptions
    _show(made, as_json)
    say(f"`roadmesh pipelines results {made[0].pipeline} --follow` shows what it finds.")


def unsubscribe(
    name: Name,
    cameras: _Cameras,
    owner: _Owner = "",
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Stops running a pipeline on these cameras. Its results stay."""
    with open_pipelines(settings(config, server, data=data), purpose) as service:
        service.Unsubscribe(pb.UnsubscribeRequest(pipeline=name, cameras=cameras, owner=owner))
    if as_json:
        emit(({"pipeline": name, "unsubscribed": camera} for camera in cameras), as_json, ())
    say(f"Unsubscribed {', '.join(cameras)} from {name}.")


def subscriptions(
    name: Annotated[str, typer.Argument(metavar="[PIPELINE]", callback=utf8, help="Only this one's.")] = "",
    camera: _Camera = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists your subscriptions, or an admin everybody's, each with its state."""
    request = pb.ListSubscriptionsRequest(pipeline=name, camera=camera)
    with open_pipelines(settings(config, server, data=data)) as service:
        _show(service.ListSubscriptions(request).subscriptions, as_json)


def retry(
    name: Name,
    cameras: _Cameras,
    owner: _Owner = "",
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lets failed subscriptions go on from where they stopped."""
    request = pb.RetrySubscriptionRequest(pipeline=name, cameras=cameras, owner=owner)
    with open_pipelines(settings(config, server, data=data), purpose) as service:
        _show(service.RetrySubscription(request).subscriptions, as_json)


def results(
    name: Name,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Print each as it is stored.")] = False,
    last: Annotated[int, typer.Option(metavar="N", min=0, max=10**9, help="Only the latest N.")] = 0,
    camera: _Camera = None,
    node: Annotated[str, typer.Option(metavar="NAME", callback=utf8, help="Only this node's.")] = "",
    version: Version = 0,
    start: From = None,
    end: To = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Prints what a pipeline has found on the cameras that you may see, oldest first."""
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.ReadResultsRequest(pipeline=name, camera=camera, node=node, version=version, last=last)
    request.period.CopyFrom(to_period(period_of(config, start, end, False)))
    request.follow = follow
    with open_pipelines(config, purpose) as service:
        read = service.ReadResults
        pages = read(request, timeout=NO_DEADLINE_S) if follow and config.server else read(request)
        rows = (_result(one) for page in pages for one in page.results)
        if follow:
            for row in rows:
                line = f"{row['time']}  {row['camera']}  {row['node']}  {words(row['value'])}"
                print(json.dumps(row) if as_json else printable(line), flush=True)
        else:
            shown = rows if as_json else ({**row, "value": words(row["value"])} for row in rows)
            empty = "There are no such results. `roadmesh pipelines subscriptions` shows what is running."
            emit(shown, as_json, ("time", "camera", "version", "node", "value"), empty)


def open_pipelines(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["PipelineServiceStub"]:
    from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceStub

    return connected_with_registry(config, PipelineServiceStub, _local, purpose, create)


def _local(store: "Store", registry: "Registry", config: Config) -> object:
    from roadmesh.pipelines.service import PipelineService

    return PipelineService(store, registry, config)


def words(fields: object) -> str:
    assert isinstance(fields, Mapping)
    return " ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in fields.items())


def _result(result: pb.PipelineResult) -> Row:
    return {
        "time": format_time(result.time_ms),
        "camera": result.camera,
        "pipeline": result.pipeline,
        "version": result.version,
        "node": result.node,
        "type": result.type,
        "key": result.key,
        "value": plain(result.value),
        "recordings": list(result.recordings),
    }


def _show(found: Iterable[pb.Subscription], as_json: bool) -> None:
    empty = "There are no subscriptions. Add one with `roadmesh pipelines subscribe`."
    emit(map(_row if as_json else _line, found), as_json, _COLUMNS, empty)


def _row(one: pb.Subscription) -> Row:
    return {
        "pipeline": one.pipeline,
        "version": one.version,
        "pinned": bool(one.pinned_version),
        "camera": one.camera,
        "owner": one.owner,
        "subscribed": format_time(one.subscribed_ms),
        "state": enum_word(pb.Subscription.State, one.state),
        "reason": one.reason or None,
        "node": one.failed_node or None,
        "reached": format_time(one.reached_ms) if one.reached_ms else None,
        "missed_frames": one.missed_frames,
    }


def _line(one: pb.Subscription) -> Row:
    row = _row(one)
    state = f"{row['state']} at node {one.failed_node}" if one.failed_node else str(row["state"])
    version = f"{one.version} (pinned)" if one.pinned_version else one.version
    return {**row, "version": version, "state": f"{state}: {one.reason}" if one.reason else state}
