"""PipelineService."""

import threading
import time
from collections.abc import Iterator

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.pipelines import published, publishing
from roadmesh.pipelines.graph import Catalogue, Node, Pipeline, check, inspect
from roadmesh.pipelines.reading import Reading
from roadmesh.pipelines.subscribing import Subscriptions
from roadmesh.rpc.messages import from_period
from roadmesh.rpc.seats import Seats
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.results import Results
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceServicer

MAX_LAST = 10_000
HEARTBEAT_S = 5.0
"""A follower's key is checked before each message, so a quiet one gets empty messages."""
_POLL_S = 0.5


class PipelineService(PipelineServiceServicer):
    def __init__(
        self, store: Store, registry: Registry, config: Config, closing: threading.Event | None = None
    ) -> None:
        """Followers end when `closing` is set."""
        self._shelves, self._config, self._closing = store.shelves, config, closing or threading.Event()
        self._gate, self._seats = Gate(store, config), Seats()
        self._subscriptions = Subscriptions(store, registry, config, self._gate)

    def GetRegistry(self, request: pb.GetRegistryRequest, context: ServicerContext) -> pb.GetRegistryResponse:
        from roadmesh.pipelines.registry import listing

        return listing(self._config, self._shelves)

    def CheckPipeline(
        self, request: pb.CheckPipelineRequest, context: ServicerContext
    ) -> pb.CheckPipelineResponse:
        read = inspect(request.yaml, Catalogue(self._config))
        if read.faults:
            return pb.CheckPipelineResponse(faults=_faults(read))
        checked = pb.Pipeline(
            name=read.name, description=read.description, yaml=read.text, nodes=_nodes(read)
        )
        return pb.CheckPipelineResponse(pipeline=checked)

    def PublishPipeline(
        self, request: pb.PublishPipelineRequest, context: ServicerContext
    ) -> pb.PublishPipelineResponse:
        read = check(request.yaml, Catalogue(self._config))
        head = publishing.publish(self._shelves, self._gate, read)
        made = published.described(head, head.versions[-1])
        made.MergeFrom(pb.Pipeline(yaml=read.text, nodes=_nodes(read)))
        return pb.PublishPipelineResponse(pipeline=made)

    def ListPipelines(
        self, request: pb.ListPipelinesRequest, context: ServicerContext
    ) -> pb.ListPipelinesResponse:
        heads = (
            h for h in published.heads(self._shelves).values() if request.with_withdrawn or not h.withdrawn
        )
        return pb.ListPipelinesResponse(pipelines=(published.described(h, h.versions[-1]) for h in heads))

    def GetPipeline(self, request: pb.GetPipelineRequest, context: ServicerContext) -> pb.GetPipelineResponse:
        head = published.named(self._shelves, request.name)
        found = published.described(head, version := published.version_of(head, request.version))
        found.yaml = published.text_of(self._shelves, head.name, version)
        read = inspect(found.yaml, Catalogue(self._config))
        found.description = read.description
        found.nodes.extend(() if read.faults else _nodes(read))
        versions = (published.described(head, one) for one in head.versions)
        return pb.GetPipelineResponse(pipeline=found, versions=versions, faults=_faults(read))

    def WithdrawPipeline(
        self, request: pb.WithdrawPipelineRequest, context: ServicerContext
    ) -> pb.WithdrawPipelineResponse:
        publishing.withdraw(self._shelves, self._gate, request.name)
        return pb.WithdrawPipelineResponse()

    def Subscribe(self, request: pb.SubscribeRequest, context: ServicerContext) -> pb.SubscribeResponse:
        return pb.SubscribeResponse(subscriptions=self._subscriptions.subscribe(request))

    def Unsubscribe(self, request: pb.UnsubscribeRequest, context: ServicerContext) -> pb.UnsubscribeResponse:
        self._subscriptions.unsubscribe(request)
        return pb.UnsubscribeResponse()

    def RetrySubscription(
        self, request: pb.RetrySubscriptionRequest, context: ServicerContext
    ) -> pb.RetrySubscriptionResponse:
        return pb.RetrySubscriptionResponse(subscriptions=self._subscriptions.retry(request))

    def ListSubscriptions(
        self, request: pb.ListSubscriptionsRequest, context: ServicerContext
    ) -> pb.ListSubscriptionsResponse:
        return pb.ListSubscriptionsResponse(subscriptions=self._subscriptions.listed(request))

    def ReadResults(
        self, request: pb.ReadResultsRequest, context: ServicerContext
    ) -> Iterator[pb.ReadResultsResponse]:
        asked = self._checked(request)
        reading = Reading(Results(self._shelves, self._config), self._gate, asked, from_period(asked.period))
        self._gate.audit("read_results", asked)
        if not asked.follow:
            yield from (pb.ReadResultsResponse(results=page) for page in reading.stored())
            return
        with self._seats.take(caller.get()):
            if asked.last or asked.period.HasField("from_ms"):
                yield from (pb.ReadResultsResponse(results=page) for page in reading.stored())
            else:
                reading.skip_stored()
            heartbeat_s = 0.0
            while context.is_active():
                if time.monotonic() >= heartbeat_s:
                    yield pb.ReadResultsResponse()
                    heartbeat_s = time.monotonic() + HEARTBEAT_S
                if self._closing.wait(_POLL_S):
                    raise UnavailableError("the server is shutting down")
                yield from (pb.ReadResultsResponse(results=page) for page in reading.new())

    def _checked(self, request: pb.ReadResultsRequest) -> pb.ReadResultsRequest:
        head = published.named(self._shelves, request.pipeline)
        published.version_of(head, request.version)
        if request.last > MAX_LAST:
            raise InputError(f"at most the last {MAX_LAST:,} results can be asked for; give a period instead")
        if request.follow and request.period.HasField("to_ms"):
            raise InputError("following has no end, so give it none")
        if request.HasField("camera"):
            check_id(request.camera)
        asked = pb.ReadResultsRequest()
        asked.CopyFrom(request)
        asked.pipeline = head.name
        return asked


def _faults(pipeline: Pipeline) -> list[pb.PipelineFault]:
    return [pb.PipelineFault(node=one.node, line=one.line, message=one.message) for one in pipeline.faults]


def _nodes(pipeline: Pipeline) -> list[pb.PipelineNode]:
    return [_node(node, node.name in pipeline.results) for node in pipeline.nodes]


def _node(node: Node, is_result: bool) -> pb.PipelineNode:
    message = pb.PipelineNode(name=node.name, stage=node.stage, is_result=is_result)
    message.parameters.update(node.parameters)
    for type, source in zip(node.kind.inputs if node.kind else (), node.feeds, strict=True):
        message.inputs.add(name=type, type=type, node=source)
    message.outputs.extend(pb.StagePort(name=type, type=type) for type in node.outputs)
    return message
