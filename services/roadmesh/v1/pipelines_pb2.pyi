from google.protobuf import struct_pb2 as _struct_pb2
from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StagePort(_message.Message):
    __slots__ = ("name", "type")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: str
    def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ...) -> None: ...

class RegisteredStage(_message.Message):
    __slots__ = ("name", "version", "owner", "summary", "inputs", "outputs", "parameters_schema", "fault", "package")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    PACKAGE_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    owner: str
    summary: str
    inputs: _containers.RepeatedCompositeFieldContainer[StagePort]
    outputs: _containers.RepeatedCompositeFieldContainer[StagePort]
    parameters_schema: str
    fault: str
    package: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., owner: _Optional[str] = ..., summary: _Optional[str] = ..., inputs: _Optional[_Iterable[_Union[StagePort, _Mapping]]] = ..., outputs: _Optional[_Iterable[_Union[StagePort, _Mapping]]] = ..., parameters_schema: _Optional[str] = ..., fault: _Optional[str] = ..., package: _Optional[str] = ...) -> None: ...

class RegisteredModel(_message.Message):
    __slots__ = ("name", "version", "owner", "kind", "summary", "current")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    owner: str
    kind: str
    summary: str
    current: bool
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., owner: _Optional[str] = ..., kind: _Optional[str] = ..., summary: _Optional[str] = ..., current: _Optional[bool] = ...) -> None: ...

class GetRegistryRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetRegistryResponse(_message.Message):
    __slots__ = ("stages", "models")
    STAGES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    stages: _containers.RepeatedCompositeFieldContainer[RegisteredStage]
    models: _containers.RepeatedCompositeFieldContainer[RegisteredModel]
    def __init__(self, stages: _Optional[_Iterable[_Union[RegisteredStage, _Mapping]]] = ..., models: _Optional[_Iterable[_Union[RegisteredModel, _Mapping]]] = ...) -> None: ...

class PipelineNode(_message.Message):
    __slots__ = ("name", "stage", "parameters", "inputs", "outputs", "is_result")
    class Input(_message.Message):
        __slots__ = ("name", "type", "node")
        NAME_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        NODE_FIELD_NUMBER: _ClassVar[int]
        name: str
        type: str
        node: str
        def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ..., node: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    IS_RESULT_FIELD_NUMBER: _ClassVar[int]
    name: str
    stage: str
    parameters: _struct_pb2.Struct
    inputs: _containers.RepeatedCompositeFieldContainer[PipelineNode.Input]
    outputs: _containers.RepeatedCompositeFieldContainer[StagePort]
    is_result: bool
    def __init__(self, name: _Optional[str] = ..., stage: _Optional[str] = ..., parameters: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[PipelineNode.Input, _Mapping]]] = ..., outputs: _Optional[_Iterable[_Union[StagePort, _Mapping]]] = ..., is_result: _Optional[bool] = ...) -> None: ...

class Pipeline(_message.Message):
    __slots__ = ("name", "version", "description", "owner", "published_by", "published_ms", "built_in", "withdrawn", "yaml", "nodes")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_BY_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_MS_FIELD_NUMBER: _ClassVar[int]
    BUILT_IN_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    YAML_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: int
    description: str
    owner: str
    published_by: str
    published_ms: int
    built_in: bool
    withdrawn: bool
    yaml: str
    nodes: _containers.RepeatedCompositeFieldContainer[PipelineNode]
    def __init__(self, name: _Optional[str] = ..., version: _Optional[int] = ..., description: _Optional[str] = ..., owner: _Optional[str] = ..., published_by: _Optional[str] = ..., published_ms: _Optional[int] = ..., built_in: _Optional[bool] = ..., withdrawn: _Optional[bool] = ..., yaml: _Optional[str] = ..., nodes: _Optional[_Iterable[_Union[PipelineNode, _Mapping]]] = ...) -> None: ...

class PipelineFault(_message.Message):
    __slots__ = ("node", "line", "message")
    NODE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    node: str
    line: int
    message: str
    def __init__(self, node: _Optional[str] = ..., line: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class CheckPipelineRequest(_message.Message):
    __slots__ = ("yaml",)
    YAML_FIELD_NUMBER: _ClassVar[int]
    yaml: str
    def __init__(self, yaml: _Optional[str] = ...) -> None: ...

class CheckPipelineResponse(_message.Message):
    __slots__ = ("pipeline", "faults")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    pipeline: Pipeline
    faults: _containers.RepeatedCompositeFieldContainer[PipelineFault]
    def __init__(self, pipeline: _Optional[_Union[Pipeline, _Mapping]] = ..., faults: _Optional[_Iterable[_Union[PipelineFault, _Mapping]]] = ...) -> None: ...

class PublishPipelineRequest(_message.Message):
    __slots__ = ("yaml",)
    YAML_FIELD_NUMBER: _ClassVar[int]
    yaml: str
    def __init__(self, yaml: _Optional[str] = ...) -> None: ...

class PublishPipelineResponse(_message.Message):
    __slots__ = ("pipeline",)
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    pipeline: Pipeline
    def __init__(self, pipeline: _Optional[_Union[Pipeline, _Mapping]] = ...) -> None: ...

class ListPipelinesRequest(_message.Message):
    __slots__ = ("with_withdrawn",)
    WITH_WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    with_withdrawn: bool
    def __init__(self, with_withdrawn: _Optional[bool] = ...) -> None: ...

class ListPipelinesResponse(_message.Message):
    __slots__ = ("pipelines",)
    PIPELINES_FIELD_NUMBER: _ClassVar[int]
    pipelines: _containers.RepeatedCompositeFieldContainer[Pipeline]
    def __init__(self, pipelines: _Optional[_Iterable[_Union[Pipeline, _Mapping]]] = ...) -> None: ...

class GetPipelineRequest(_message.Message):
    __slots__ = ("name", "version")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: int
    def __init__(self, name: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class GetPipelineResponse(_message.Message):
    __slots__ = ("pipeline", "versions", "faults")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    pipeline: Pipeline
    versions: _containers.RepeatedCompositeFieldContainer[Pipeline]
    faults: _containers.RepeatedCompositeFieldContainer[PipelineFault]
    def __init__(self, pipeline: _Optional[_Union[Pipeline, _Mapping]] = ..., versions: _Optional[_Iterable[_Union[Pipeline, _Mapping]]] = ..., faults: _Optional[_Iterable[_Union[PipelineFault, _Mapping]]] = ...) -> None: ...

class WithdrawPipelineRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class WithdrawPipelineResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Subscription(_message.Message):
    __slots__ = ("pipeline", "camera", "owner", "pinned_version", "subscribed_ms", "state", "reason", "failed_node", "version", "reached_ms", "missed_frames")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Subscription.State]
        STATE_WAITING: _ClassVar[Subscription.State]
        STATE_RUNNING: _ClassVar[Subscription.State]
        STATE_FAILED: _ClassVar[Subscription.State]
        STATE_SUSPENDED: _ClassVar[Subscription.State]
    STATE_UNSPECIFIED: Subscription.State
    STATE_WAITING: Subscription.State
    STATE_RUNNING: Subscription.State
    STATE_FAILED: Subscription.State
    STATE_SUSPENDED: Subscription.State
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    PINNED_VERSION_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIBED_MS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILED_NODE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    REACHED_MS_FIELD_NUMBER: _ClassVar[int]
    MISSED_FRAMES_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    camera: str
    owner: str
    pinned_version: int
    subscribed_ms: int
    state: Subscription.State
    reason: str
    failed_node: str
    version: int
    reached_ms: int
    missed_frames: int
    def __init__(self, pipeline: _Optional[str] = ..., camera: _Optional[str] = ..., owner: _Optional[str] = ..., pinned_version: _Optional[int] = ..., subscribed_ms: _Optional[int] = ..., state: _Optional[_Union[Subscription.State, str]] = ..., reason: _Optional[str] = ..., failed_node: _Optional[str] = ..., version: _Optional[int] = ..., reached_ms: _Optional[int] = ..., missed_frames: _Optional[int] = ...) -> None: ...

class SubscribeRequest(_message.Message):
    __slots__ = ("pipeline", "cameras", "version")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    cameras: _containers.RepeatedScalarFieldContainer[str]
    version: int
    def __init__(self, pipeline: _Optional[str] = ..., cameras: _Optional[_Iterable[str]] = ..., version: _Optional[int] = ...) -> None: ...

class SubscribeResponse(_message.Message):
    __slots__ = ("subscriptions",)
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    subscriptions: _containers.RepeatedCompositeFieldContainer[Subscription]
    def __init__(self, subscriptions: _Optional[_Iterable[_Union[Subscription, _Mapping]]] = ...) -> None: ...

class UnsubscribeRequest(_message.Message):
    __slots__ = ("pipeline", "cameras", "owner")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    cameras: _containers.RepeatedScalarFieldContainer[str]
    owner: str
    def __init__(self, pipeline: _Optional[str] = ..., cameras: _Optional[_Iterable[str]] = ..., owner: _Optional[str] = ...) -> None: ...

class UnsubscribeResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RetrySubscriptionRequest(_message.Message):
    __slots__ = ("pipeline", "cameras", "owner")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    cameras: _containers.RepeatedScalarFieldContainer[str]
    owner: str
    def __init__(self, pipeline: _Optional[str] = ..., cameras: _Optional[_Iterable[str]] = ..., owner: _Optional[str] = ...) -> None: ...

class RetrySubscriptionResponse(_message.Message):
    __slots__ = ("subscriptions",)
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    subscriptions: _containers.RepeatedCompositeFieldContainer[Subscription]
    def __init__(self, subscriptions: _Optional[_Iterable[_Union[Subscription, _Mapping]]] = ...) -> None: ...

class ListSubscriptionsRequest(_message.Message):
    __slots__ = ("pipeline", "camera")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    camera: str
    def __init__(self, pipeline: _Optional[str] = ..., camera: _Optional[str] = ...) -> None: ...

class ListSubscriptionsResponse(_message.Message):
    __slots__ = ("subscriptions",)
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    subscriptions: _containers.RepeatedCompositeFieldContainer[Subscription]
    def __init__(self, subscriptions: _Optional[_Iterable[_Union[Subscription, _Mapping]]] = ...) -> None: ...

class PipelineResult(_message.Message):
    __slots__ = ("pipeline", "version", "node", "camera", "recordings", "time_ms", "type", "value", "key")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    version: int
    node: str
    camera: str
    recordings: _containers.RepeatedScalarFieldContainer[str]
    time_ms: int
    type: str
    value: _struct_pb2.Struct
    key: str
    def __init__(self, pipeline: _Optional[str] = ..., version: _Optional[int] = ..., node: _Optional[str] = ..., camera: _Optional[str] = ..., recordings: _Optional[_Iterable[str]] = ..., time_ms: _Optional[int] = ..., type: _Optional[str] = ..., value: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., key: _Optional[str] = ...) -> None: ...

class ReadResultsRequest(_message.Message):
    __slots__ = ("pipeline", "camera", "node", "period", "follow", "last", "version")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    camera: str
    node: str
    period: _query_pb2.Period
    follow: bool
    last: int
    version: int
    def __init__(self, pipeline: _Optional[str] = ..., camera: _Optional[str] = ..., node: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., follow: _Optional[bool] = ..., last: _Optional[int] = ..., version: _Optional[int] = ...) -> None: ...

class ReadResultsResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[PipelineResult]
    def __init__(self, results: _Optional[_Iterable[_Union[PipelineResult, _Mapping]]] = ...) -> None: ...
