from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CameraRecord(_message.Message):
    __slots__ = ("id", "name", "url", "position", "nmea_url", "paused", "group", "partition", "removed")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NMEA_URL_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    PARTITION_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    url: str
    position: _records_pb2.Position
    nmea_url: str
    paused: bool
    group: str
    partition: int
    removed: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., url: _Optional[str] = ..., position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ..., nmea_url: _Optional[str] = ..., paused: _Optional[bool] = ..., group: _Optional[str] = ..., partition: _Optional[int] = ..., removed: _Optional[bool] = ...) -> None: ...

class StreamRecord(_message.Message):
    __slots__ = ("camera", "stream", "stages", "outputs", "state", "opened_ms", "written_ms", "recordings", "content", "reached_ms", "spool", "began_ms", "position")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[StreamRecord.State]
        STATE_OPEN: _ClassVar[StreamRecord.State]
        STATE_ENDED: _ClassVar[StreamRecord.State]
        STATE_CUT_SHORT: _ClassVar[StreamRecord.State]
    STATE_UNSPECIFIED: StreamRecord.State
    STATE_OPEN: StreamRecord.State
    STATE_ENDED: StreamRecord.State
    STATE_CUT_SHORT: StreamRecord.State
    class Output(_message.Message):
        __slots__ = ("lineage", "first_offset")
        LINEAGE_FIELD_NUMBER: _ClassVar[int]
        FIRST_OFFSET_FIELD_NUMBER: _ClassVar[int]
        lineage: str
        first_offset: int
        def __init__(self, lineage: _Optional[str] = ..., first_offset: _Optional[int] = ...) -> None: ...
    class OutputsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: StreamRecord.Output
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[StreamRecord.Output, _Mapping]] = ...) -> None: ...
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    OPENED_MS_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_MS_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    REACHED_MS_FIELD_NUMBER: _ClassVar[int]
    SPOOL_FIELD_NUMBER: _ClassVar[int]
    BEGAN_MS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    camera: str
    stream: str
    stages: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.MessageMap[str, StreamRecord.Output]
    state: StreamRecord.State
    opened_ms: int
    written_ms: int
    recordings: _containers.RepeatedScalarFieldContainer[str]
    content: str
    reached_ms: int
    spool: str
    began_ms: int
    position: _records_pb2.Position
    def __init__(self, camera: _Optional[str] = ..., stream: _Optional[str] = ..., stages: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Mapping[str, StreamRecord.Output]] = ..., state: _Optional[_Union[StreamRecord.State, str]] = ..., opened_ms: _Optional[int] = ..., written_ms: _Optional[int] = ..., recordings: _Optional[_Iterable[str]] = ..., content: _Optional[str] = ..., reached_ms: _Optional[int] = ..., spool: _Optional[str] = ..., began_ms: _Optional[int] = ..., position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ...) -> None: ...

class CheckpointRecord(_message.Message):
    __slots__ = ("format", "offsets", "replay", "snapshots", "formats", "finished", "references")
    class Reference(_message.Message):
        __slots__ = ("stage", "index", "slot")
        STAGE_FIELD_NUMBER: _ClassVar[int]
        INDEX_FIELD_NUMBER: _ClassVar[int]
        SLOT_FIELD_NUMBER: _ClassVar[int]
        stage: str
        index: int
        slot: int
        def __init__(self, stage: _Optional[str] = ..., index: _Optional[int] = ..., slot: _Optional[int] = ...) -> None: ...
    class OffsetsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class ReplayEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class SnapshotsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class FormatsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    FORMATS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    format: int
    offsets: _containers.ScalarMap[str, int]
    replay: _containers.ScalarMap[str, int]
    snapshots: _containers.ScalarMap[str, bytes]
    formats: _containers.ScalarMap[str, str]
    finished: bool
    references: _containers.RepeatedCompositeFieldContainer[CheckpointRecord.Reference]
    def __init__(self, format: _Optional[int] = ..., offsets: _Optional[_Mapping[str, int]] = ..., replay: _Optional[_Mapping[str, int]] = ..., snapshots: _Optional[_Mapping[str, bytes]] = ..., formats: _Optional[_Mapping[str, str]] = ..., finished: _Optional[bool] = ..., references: _Optional[_Iterable[_Union[CheckpointRecord.Reference, _Mapping]]] = ...) -> None: ...

class CoverageSheet(_message.Message):
    __slots__ = ("camera", "recording", "name", "pieces", "fronts", "run", "expires_by_ms", "start_ms", "written_ms")
    class Front(_message.Message):
        __slots__ = ("stream", "reached_ms", "ended")
        STREAM_FIELD_NUMBER: _ClassVar[int]
        REACHED_MS_FIELD_NUMBER: _ClassVar[int]
        ENDED_FIELD_NUMBER: _ClassVar[int]
        stream: str
        reached_ms: int
        ended: bool
        def __init__(self, stream: _Optional[str] = ..., reached_ms: _Optional[int] = ..., ended: _Optional[bool] = ...) -> None: ...
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PIECES_FIELD_NUMBER: _ClassVar[int]
    FRONTS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_BY_MS_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_MS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    recording: str
    name: str
    pieces: bytes
    fronts: _containers.RepeatedCompositeFieldContainer[CoverageSheet.Front]
    run: str
    expires_by_ms: int
    start_ms: int
    written_ms: int
    def __init__(self, camera: _Optional[str] = ..., recording: _Optional[str] = ..., name: _Optional[str] = ..., pieces: _Optional[bytes] = ..., fronts: _Optional[_Iterable[_Union[CoverageSheet.Front, _Mapping]]] = ..., run: _Optional[str] = ..., expires_by_ms: _Optional[int] = ..., start_ms: _Optional[int] = ..., written_ms: _Optional[int] = ...) -> None: ...

class CoverageIntake(_message.Message):
    __slots__ = ("streams", "written_ms")
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_MS_FIELD_NUMBER: _ClassVar[int]
    streams: _containers.RepeatedCompositeFieldContainer[StreamRecord]
    written_ms: int
    def __init__(self, streams: _Optional[_Iterable[_Union[StreamRecord, _Mapping]]] = ..., written_ms: _Optional[int] = ...) -> None: ...

class CoverageCamera(_message.Message):
    __slots__ = ("position", "expected_ms", "removed_ms")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_MS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_MS_FIELD_NUMBER: _ClassVar[int]
    position: _records_pb2.Position
    expected_ms: int
    removed_ms: int
    def __init__(self, position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ..., expected_ms: _Optional[int] = ..., removed_ms: _Optional[int] = ...) -> None: ...

class LatestFrame(_message.Message):
    __slots__ = ("jpeg", "time_ms")
    JPEG_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    time_ms: int
    def __init__(self, jpeg: _Optional[bytes] = ..., time_ms: _Optional[int] = ...) -> None: ...
