from roadmesh.v1 import ingest_pb2 as _ingest_pb2
from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Tape(_message.Message):
    __slots__ = ("camera", "recording", "name", "take", "start_ms", "file", "complete", "stream", "lineage", "joined", "index", "from_ms", "to_ms", "begun_ms", "due_ms", "expires_ms", "pieces", "shared")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TAKE_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    LINEAGE_FIELD_NUMBER: _ClassVar[int]
    JOINED_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    BEGUN_MS_FIELD_NUMBER: _ClassVar[int]
    DUE_MS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    PIECES_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    camera: str
    recording: str
    name: str
    take: str
    start_ms: int
    file: _ingest_pb2.SourceFile
    complete: bool
    stream: str
    lineage: str
    joined: str
    index: int
    from_ms: int
    to_ms: int
    begun_ms: int
    due_ms: int
    expires_ms: int
    pieces: int
    shared: bool
    def __init__(self, camera: _Optional[str] = ..., recording: _Optional[str] = ..., name: _Optional[str] = ..., take: _Optional[str] = ..., start_ms: _Optional[int] = ..., file: _Optional[_Union[_ingest_pb2.SourceFile, _Mapping]] = ..., complete: _Optional[bool] = ..., stream: _Optional[str] = ..., lineage: _Optional[str] = ..., joined: _Optional[str] = ..., index: _Optional[int] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., begun_ms: _Optional[int] = ..., due_ms: _Optional[int] = ..., expires_ms: _Optional[int] = ..., pieces: _Optional[int] = ..., shared: _Optional[bool] = ...) -> None: ...

class Piece(_message.Message):
    __slots__ = ("position", "from_ms", "to_ms", "after_ms", "reached_ms", "size_bytes", "sha256", "codec", "keyed", "stored_ms", "expires_ms")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    AFTER_MS_FIELD_NUMBER: _ClassVar[int]
    REACHED_MS_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    CODEC_FIELD_NUMBER: _ClassVar[int]
    KEYED_FIELD_NUMBER: _ClassVar[int]
    STORED_MS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    position: int
    from_ms: int
    to_ms: int
    after_ms: int
    reached_ms: int
    size_bytes: int
    sha256: str
    codec: str
    keyed: bool
    stored_ms: int
    expires_ms: int
    def __init__(self, position: _Optional[int] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., after_ms: _Optional[int] = ..., reached_ms: _Optional[int] = ..., size_bytes: _Optional[int] = ..., sha256: _Optional[str] = ..., codec: _Optional[str] = ..., keyed: _Optional[bool] = ..., stored_ms: _Optional[int] = ..., expires_ms: _Optional[int] = ...) -> None: ...

class PieceContent(_message.Message):
    __slots__ = ("segments",)
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    segments: _containers.RepeatedCompositeFieldContainer[_records_pb2.SegmentRecord]
    def __init__(self, segments: _Optional[_Iterable[_Union[_records_pb2.SegmentRecord, _Mapping]]] = ...) -> None: ...
