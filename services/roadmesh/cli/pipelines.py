"""`roadmesh pipelines`: checking, publishing and showing them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import subscriptions
from roadmesh.cli.options import settings
from roadmesh.cli.output import Row, emit, printable, say
from roadmesh.cli.subscriptions import Name, open_pipelines, words
from roadmesh.domain.errors import InputError
from roadmesh.domain.structs import plain
from roadmesh.domain.times import format_time
from roadmesh.v1 import pipelines_pb2 as pb

app = typer.Typer(help="Publishes pipelines, and subscribes cameras to them.", no_args_is_help=True)

_File = Annotated[Path, typer.Argument(metavar="FILE", help="A pipeline in YAML.")]


@app.command()
def stages(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the stages and models that a pipeline can name."""
    with open_pipelines(settings(config, server, data=data)) as service:
        registry = service.GetRegistry(pb.GetRegistryRequest())
    columns = ("stage", "version", "owner", "reads", "writes", "parameters", "summary")
    emit(map(_stage_row, registry.stages), as_json, columns)
    models = (
        {"model": m.name, "version": m.version, "owner": m.owner, "kind": m.kind, "current": m.current}
        for m in registry.models
    )
    emit(models, as_json, ("model", "version", "owner", "kind", "current"))


@app.command()
def check(
    file: _File,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Checks a file's stages, types and parameters, and draws it. Nothing runs."""
    request = pb.CheckPipelineRequest(yaml=text_of(file))
    with open_pipelines(settings(config, server, data=data)) as service:
        pipeline = _sound(file, service.CheckPipeline(request))
    _draw(pipeline, as_json)
    say(f"{file} is a sound pipeline.")


@app.command()
def publish(
    file: _File,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Publishes a file as its name's next version, which subscriptions then move to."""
    text = text_of(file)
    with open_pipelines(settings(config, server, data=data), purpose, create=True) as service:
        _sound(file, service.CheckPipeline(pb.CheckPipelineRequest(yaml=text)))
        made = service.PublishPipeline(pb.PublishPipelineRequest(yaml=text)).pipeline
    if as_json:
        emit([_row(made)], as_json, ())
    say(f"{made.name} is at version {made.version}. Try `roadmesh pipelines subscribe {made.name} CAMERA`.")


@app.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Withdrawn ones too.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the published pipelines, each at its latest version."""
    with open_pipelines(settings(config, server, data=data)) as service:
        found = service.ListPipelines(pb.ListPipelinesRequest(with_withdrawn=everything)).pipelines
    columns = ("name", "version", "owner", "published", *["withdrawn"] * everything, "description")
    emit(map(_row, found), as_json, columns)


@app.command()
def show(
    name: Name,
    version: subscriptions.Version = 0,
    as_yaml: Annotated[bool, typer.Option("--yaml", help="Print the file as it was published.")] = False,
    versions: Annotated[bool, typer.Option("--versions", help="List its versions.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Draws a published pipeline as a graph."""
    with open_pipelines(settings(config, server, data=data)) as service:
        answer = service.GetPipeline(pb.GetPipelineRequest(name=name, version=version))
    if versions:
        emit(map(_row, answer.versions), as_json, ("version", "published", "published_by"))
    elif as_yaml and not as_json:
        lines = answer.pipeline.yaml.splitlines()
        print("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
    else:
        _draw(answer.pipeline, as_json)
    if answer.faults:
        say(f"It cannot run on this site now:\n{_refusal(answer.pipeline.name, answer.faults)}")


@app.command()
def withdraw(
    name: Name,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Stops offering a pipeline, and suspends its subscriptions. Its versions and results stay."""
    with open_pipelines(settings(config, server, data=data), purpose) as service:
        service.WithdrawPipeline(pb.WithdrawPipelineRequest(name=name))
    if as_json:
        emit([{"withdrawn": name}], as_json, ())
    say(f"Withdrew {name}. Publishing it again brings it back.")


for _command in (subscriptions.subscribe, subscriptions.unsubscribe, subscriptions.subscriptions):
    app.command()(_command)
app.command()(subscriptions.retry)
app.command()(subscriptions.results)


def text_of(file: Path) -> str:
    from roadmesh.pipelines.graph import MAX_BYTES, PipelineError
    from roadmesh.pipelines.graph.document import UnreadableError, as_text

    try:
        with file.open("rb") as opened:
            return as_text(opened.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except UnreadableError as error:
        raise PipelineError(str(file), [error.fault]) from None


def _sound(file: Path, answer: pb.CheckPipelineResponse) -> pb.Pipeline:
    if answer.faults:
        raise _refusal(str(file), answer.faults)
    return answer.pipeline


def _refusal(source: str, faults: Sequence[pb.PipelineFault]) -> InputError:
    from roadmesh.pipelines.graph import Fault, PipelineError

    return PipelineError(source, [Fault(one.message, one.node or None, one.line or None) for one in faults])


def _draw(pipeline: pb.Pipeline, as_json: bool) -> None:
    if as_json:
        nodes = [_node_row(node) for node in pipeline.nodes]
        emit([{**_row(pipeline), "nodes": nodes, "yaml": pipeline.yaml}], as_json, ())
        return
    about = [pipeline.name, *[f"version {pipeline.version}"] * bool(pipeline.version)]
    about += [f"by {pipeline.owner}"] * bool(pipeline.owner) + ["withdrawn"] * pipeline.withdrawn
    heading = [", ".join(about), *pipeline.description.splitlines(), ""]
    print("\n".join(map(printable, [*heading, *_graph(pipeline.nodes)])))


def _graph(nodes: Sequence[pb.PipelineNode]) -> Iterator[str]:
    """A row for each node. Its output runs down a lane, with a branch to each node that reads it."""
    last_read = {edge.node: row for row, node in enumerate(nodes) for edge in node.inputs}
    lanes: list[str | None] = []
    rows = []
    for row, node in enumerate(nodes):
        sources, line, is_joined = {edge.node for edge in node.inputs}, "", False
        for place, lane in enumerate(lanes):
            if lane and lane in sources:
                goes_on = last_read[lane] > row
                line += ("┼" if goes_on else "┴") if is_joined else ("├" if goes_on else "└")
                is_joined, lanes[place] = True, lane if goes_on else None
            else:
                line += "│" if lane else "─" if is_joined else " "
            line += "─" if is_joined else " "
        rows.append(f"{line}● {node.name}")
        lanes.append(node.name if node.name in last_read else None)
        while lanes and lanes[-1] is None:
            lanes.pop()
    for drawn, node in zip(rows, nodes, strict=True):
        does = " ".join(filter(None, [node.stage, words(plain(node.parameters))]))
        gives = ", ".join(port.type for port in node.outputs) + " (result)" * node.is_result
        yield f"{drawn:<{max(map(len, rows))}}   {does} → {gives}"


def _node_row(node: pb.PipelineNode) -> Row:
    return {
        "name": node.name,
        "stage": node.stage,
        "parameters": plain(node.parameters),
        "inputs": [{"node": edge.node, "type": edge.type} for edge in node.inputs],
        "outputs": [port.type for port in node.outputs],
        "result": node.is_result,
    }


def _row(pipeline: pb.Pipeline) -> Row:
    return {
        "name": pipeline.name,
        "version": pipeline.version or None,
        "description": pipeline.description,
        "owner": "roadmesh" if pipeline.built_in else pipeline.owner or None,
        "published": format_time(pipeline.published_ms) if pipeline.published_ms else None,
        "published_by": pipeline.published_by or None,
        "built_in": pipeline.built_in,
        "withdrawn": pipeline.withdrawn,
    }


def _stage_row(stage: pb.RegisteredStage) -> Row:
    return {
        "stage": stage.name,
        "version": stage.version,
        "owner": stage.owner or None,
        "reads": [port.type for port in stage.inputs],
        "writes": [port.type for port in stage.outputs],
        "parameters": list(json.loads(stage.parameters_schema or "{}").get("properties", ())),
        "summary": f"cannot be used: {stage.fault}" if stage.fault else stage.summary,
    }
