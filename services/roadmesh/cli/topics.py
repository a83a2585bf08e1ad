"""`roadmesh topics`."""

import json
from itertools import islice
from typing import Annotated

import typer

from roadmesh.cli.options import ConfigFile, Json, settings
from roadmesh.cli.output import emit, say

app = typer.Typer(help="Lists and reads the Kafka topics.", no_args_is_help=True)


@app.command("list")
def list_(config_file: ConfigFile = None, as_json: Json = False) -> None:
    """Lists the topics of the configured domain."""
    from roadmesh.client.topics import Topics

    with Topics(settings(config_file)) as topics:
        rows = [{"topic": name, "partitions": count} for name, count in topics.names().items()]
    emit(rows, as_json, ("topic", "partitions"), "No topics. They are made with the first camera.")


@app.command()
def tail(
    topic: Annotated[
        str, typer.Argument(metavar="TOPIC", help="A full name or, with --camera, a data name such as dets.")
    ],
    camera: Annotated[str | None, typer.Option(metavar="ID", help="Only this camera's records.")] = None,
    from_start: Annotated[bool, typer.Option("--from-start", help="Print the old records first.")] = False,
    follow: Annotated[
        bool, typer.Option(help="Wait for new records, or else print the old ones and end.")
    ] = True,
    limit: Annotated[
        int | None, typer.Option(min=0, max=10**18, metavar="N", help="End after this many.")
    ] = None,
    with_bytes: Annotated[bool, typer.Option("--bytes", help="Print video and crops, as base64.")] = False,
    config_file: ConfigFile = None,
    _: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Prints a topic's records as JSON Lines."""
    from google.protobuf.message import Message

    from roadmesh.client.topics import Topics
    from roadmesh.runtime.plain import plain, plain_bytes

    with Topics(settings(config_file)) as topics:
        records = topics.read(topic, camera, from_start=from_start or not follow, follow=follow)
        if follow and not from_start:
            say("Waiting for new records; --from-start prints the old ones too.")
        for record in islice(records, limit):
            row = {name: value for name, value in vars(record).items() if name != "error" or value}
            if isinstance(record.value, Message):
                row["value"] = plain(record.value, with_bytes)
            elif isinstance(record.value, bytes):
                row["value"] = plain_bytes(record.value, with_bytes)
            print(json.dumps(row), flush=True)
