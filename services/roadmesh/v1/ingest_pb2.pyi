import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PushVideoRequest(_message.Message):
    __slots__ = ("header", "sequence", "segment", "file", "sent_ms")
    class Header(_message.Message):
        __slots__ = ("camera", "content", "recordings", "position", "private")
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        RECORDINGS_FIELD_NUMBER: _ClassVar[int]
        POSITION_FIELD_NUMBER: _ClassVar[int]
        PRIVATE_FIELD_NUMBER: _ClassVar[int]
        camera: str
        content: str
        recordings: _containers.RepeatedScalarFieldContainer[str]
        position: _records_pb2.Position
        private: bool
        def __init__(self, camera: _Optional[str] = ..., content: _Optional[str] = ..., recordings: _Optional[_Iterable[str]] = ..., position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ..., private: _Optional[bool] = ...) -> None: ...
    HEADER_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SENT_MS_FIELD_NUMBER: _ClassVar[int]
    header: PushVideoRequest.Header
    sequence: int
    segment: _records_pb2.SegmentRecord
    file: SourceFile
    sent_ms: int
    def __init__(self, header: _Optional[_Union[PushVideoRequest.Header, _Mapping]] = ..., sequence: _Optional[int] = ..., segment: _Optional[_Union[_records_pb2.SegmentRecord, _Mapping]] = ..., file: _Optional[_Union[SourceFile, _Mapping]] = ..., sent_ms: _Optional[int] = ...) -> None: ...

class SourceFile(_message.Message):
    __slots__ = ("sha256", "size_bytes", "duration_ms", "place")
    SHA256_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    sha256: str
    size_bytes: int
    duration_ms: int
    place: str
    def __init__(self, sha256: _Optional[str] = ..., size_bytes: _Optional[int] = ..., duration_ms: _Optional[int] = ..., place: _Optional[str] = ...) -> None: ...

class PushVideoResponse(_message.Message):
    __slots__ = ("next_sequence", "stream", "kept")
    NEXT_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    next_sequence: int
    stream: str
    kept: bool
    def __init__(self, next_sequence: _Optional[int] = ..., stream: _Optional[str] = ..., kept: _Optional[bool] = ...) -> None: ...

class PushFrameRequest(_message.Message):
    __slots__ = ("camera", "jpeg", "time", "position")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    camera: str
    jpeg: bytes
    time: _timestamp_pb2.Timestamp
    position: _records_pb2.Position
    def __init__(self, camera: _Optional[str] = ..., jpeg: _Optional[bytes] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ...) -> None: ...

class PushFrameResponse(_message.Message):
    __slots__ = ("stream",)
    STREAM_FIELD_NUMBER: _ClassVar[int]
    stream: str
    def __init__(self, stream: _Optional[str] = ...) -> None: ...
