from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TaskVideo(_message.Message):
    __slots__ = ("recordings", "camera", "from_ms", "to_ms")
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    recordings: _containers.RepeatedScalarFieldContainer[str]
    camera: str
    from_ms: int
    to_ms: int
    def __init__(self, recordings: _Optional[_Iterable[str]] = ..., camera: _Optional[str] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("id", "owner", "pipeline", "pipeline_version", "video", "title", "state", "reason", "failed_node", "done_ms", "total_ms", "nodes", "attempts", "created_ms", "started_ms", "ended_ms", "expires_ms", "paused_ms")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Task.State]
        STATE_QUEUED: _ClassVar[Task.State]
        STATE_RUNNING: _ClassVar[Task.State]
        STATE_PAUSED: _ClassVar[Task.State]
        STATE_SUCCEEDED: _ClassVar[Task.State]
        STATE_FAILED: _ClassVar[Task.State]
        STATE_CANCELLED: _ClassVar[Task.State]
    STATE_UNSPECIFIED: Task.State
    STATE_QUEUED: Task.State
    STATE_RUNNING: Task.State
    STATE_PAUSED: Task.State
    STATE_SUCCEEDED: Task.State
    STATE_FAILED: Task.State
    STATE_CANCELLED: Task.State
    class Node(_message.Message):
        __slots__ = ("name", "stage", "work", "output")
        class Work(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            WORK_UNSPECIFIED: _ClassVar[Task.Node.Work]
            WORK_COMPUTED: _ClassVar[Task.Node.Work]
            WORK_REUSED: _ClassVar[Task.Node.Work]
            WORK_PARTLY_REUSED: _ClassVar[Task.Node.Work]
        WORK_UNSPECIFIED: Task.Node.Work
        WORK_COMPUTED: Task.Node.Work
        WORK_REUSED: Task.Node.Work
        WORK_PARTLY_REUSED: Task.Node.Work
        NAME_FIELD_NUMBER: _ClassVar[int]
        STAGE_FIELD_NUMBER: _ClassVar[int]
        WORK_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_FIELD_NUMBER: _ClassVar[int]
        name: str
        stage: str
        work: Task.Node.Work
        output: bool
        def __init__(self, name: _Optional[str] = ..., stage: _Optional[str] = ..., work: _Optional[_Union[Task.Node.Work, str]] = ..., output: _Optional[bool] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    PIPELINE_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILED_NODE_FIELD_NUMBER: _ClassVar[int]
    DONE_MS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_MS_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    CREATED_MS_FIELD_NUMBER: _ClassVar[int]
    STARTED_MS_FIELD_NUMBER: _ClassVar[int]
    ENDED_MS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    PAUSED_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    owner: str
    pipeline: str
    pipeline_version: int
    video: TaskVideo
    title: str
    state: Task.State
    reason: str
    failed_node: str
    done_ms: int
    total_ms: int
    nodes: _containers.RepeatedCompositeFieldContainer[Task.Node]
    attempts: int
    created_ms: int
    started_ms: int
    ended_ms: int
    expires_ms: int
    paused_ms: int
    def __init__(self, id: _Optional[str] = ..., owner: _Optional[str] = ..., pipeline: _Optional[str] = ..., pipeline_version: _Optional[int] = ..., video: _Optional[_Union[TaskVideo, _Mapping]] = ..., title: _Optional[str] = ..., state: _Optional[_Union[Task.State, str]] = ..., reason: _Optional[str] = ..., failed_node: _Optional[str] = ..., done_ms: _Optional[int] = ..., total_ms: _Optional[int] = ..., nodes: _Optional[_Iterable[_Union[Task.Node, _Mapping]]] = ..., attempts: _Optional[int] = ..., created_ms: _Optional[int] = ..., started_ms: _Optional[int] = ..., ended_ms: _Optional[int] = ..., expires_ms: _Optional[int] = ..., paused_ms: _Optional[int] = ...) -> None: ...

class TaskResult(_message.Message):
    __slots__ = ("node", "camera", "time_ms", "json")
    NODE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    node: str
    camera: str
    time_ms: int
    json: str
    def __init__(self, node: _Optional[str] = ..., camera: _Optional[str] = ..., time_ms: _Optional[int] = ..., json: _Optional[str] = ...) -> None: ...

class CreateTaskRequest(_message.Message):
    __slots__ = ("pipeline", "yaml", "file_name", "video", "resume", "dry_run")
    PIPELINE_FIELD_NUMBER: _ClassVar[int]
    YAML_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    pipeline: str
    yaml: str
    file_name: str
    video: TaskVideo
    resume: bool
    dry_run: bool
    def __init__(self, pipeline: _Optional[str] = ..., yaml: _Optional[str] = ..., file_name: _Optional[str] = ..., video: _Optional[_Union[TaskVideo, _Mapping]] = ..., resume: _Optional[bool] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class CreateTaskResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class GetTaskRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetTaskResponse(_message.Message):
    __slots__ = ("task", "yaml")
    TASK_FIELD_NUMBER: _ClassVar[int]
    YAML_FIELD_NUMBER: _ClassVar[int]
    task: Task
    yaml: str
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ..., yaml: _Optional[str] = ...) -> None: ...

class ListTasksRequest(_message.Message):
    __slots__ = ("all", "limit")
    ALL_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    all: bool
    limit: int
    def __init__(self, all: _Optional[bool] = ..., limit: _Optional[int] = ...) -> None: ...

class ListTasksResponse(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[Task]
    def __init__(self, tasks: _Optional[_Iterable[_Union[Task, _Mapping]]] = ...) -> None: ...

class CancelTaskRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class CancelTaskResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class RetryTaskRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class RetryTaskResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class RemoveTaskRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class RemoveTaskResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTaskResultsRequest(_message.Message):
    __slots__ = ("id", "node", "limit", "type")
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    id: str
    node: str
    limit: int
    type: str
    def __init__(self, id: _Optional[str] = ..., node: _Optional[str] = ..., limit: _Optional[int] = ..., type: _Optional[str] = ...) -> None: ...

class ListTaskResultsResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[TaskResult]
    def __init__(self, results: _Optional[_Iterable[_Union[TaskResult, _Mapping]]] = ...) -> None: ...

class ExportTaskResultsRequest(_message.Message):
    __slots__ = ("id", "node", "format", "type")
    class Format(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FORMAT_UNSPECIFIED: _ClassVar[ExportTaskResultsRequest.Format]
        FORMAT_JSON_LINES: _ClassVar[ExportTaskResultsRequest.Format]
        FORMAT_CSV: _ClassVar[ExportTaskResultsRequest.Format]
    FORMAT_UNSPECIFIED: ExportTaskResultsRequest.Format
    FORMAT_JSON_LINES: ExportTaskResultsRequest.Format
    FORMAT_CSV: ExportTaskResultsRequest.Format
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    id: str
    node: str
    format: ExportTaskResultsRequest.Format
    type: str
    def __init__(self, id: _Optional[str] = ..., node: _Optional[str] = ..., format: _Optional[_Union[ExportTaskResultsRequest.Format, str]] = ..., type: _Optional[str] = ...) -> None: ...

class ExportTaskResultsResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
