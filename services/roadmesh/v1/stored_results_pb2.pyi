from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StoredOutput(_message.Message):
    __slots__ = ("format", "camera", "recordings", "edition", "basis", "turns", "chunks", "state", "finished", "whole_until_ms", "expires_ms", "first_ms", "last_ms", "dead_letters", "first_dead_letter", "changes")
    class Turn(_message.Message):
        __slots__ = ("first_chunk", "writer")
        FIRST_CHUNK_FIELD_NUMBER: _ClassVar[int]
        WRITER_FIELD_NUMBER: _ClassVar[int]
        first_chunk: int
        writer: str
        def __init__(self, first_chunk: _Optional[int] = ..., writer: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    EDITION_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    CHUNKS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    WHOLE_UNTIL_MS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    FIRST_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_MS_FIELD_NUMBER: _ClassVar[int]
    DEAD_LETTERS_FIELD_NUMBER: _ClassVar[int]
    FIRST_DEAD_LETTER_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    format: int
    camera: str
    recordings: _containers.RepeatedScalarFieldContainer[str]
    edition: str
    basis: _containers.RepeatedScalarFieldContainer[str]
    turns: _containers.RepeatedCompositeFieldContainer[StoredOutput.Turn]
    chunks: int
    state: str
    finished: bool
    whole_until_ms: int
    expires_ms: int
    first_ms: int
    last_ms: int
    dead_letters: int
    first_dead_letter: str
    changes: int
    def __init__(self, format: _Optional[int] = ..., camera: _Optional[str] = ..., recordings: _Optional[_Iterable[str]] = ..., edition: _Optional[str] = ..., basis: _Optional[_Iterable[str]] = ..., turns: _Optional[_Iterable[_Union[StoredOutput.Turn, _Mapping]]] = ..., chunks: _Optional[int] = ..., state: _Optional[str] = ..., finished: _Optional[bool] = ..., whole_until_ms: _Optional[int] = ..., expires_ms: _Optional[int] = ..., first_ms: _Optional[int] = ..., last_ms: _Optional[int] = ..., dead_letters: _Optional[int] = ..., first_dead_letter: _Optional[str] = ..., changes: _Optional[int] = ...) -> None: ...

class StoredChunk(_message.Message):
    __slots__ = ("items", "expires_ms")
    class Item(_message.Message):
        __slots__ = ("type", "key", "time_ms", "value")
        TYPE_FIELD_NUMBER: _ClassVar[int]
        KEY_FIELD_NUMBER: _ClassVar[int]
        TIME_MS_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        type: str
        key: str
        time_ms: int
        value: bytes
        def __init__(self, type: _Optional[str] = ..., key: _Optional[str] = ..., time_ms: _Optional[int] = ..., value: _Optional[bytes] = ...) -> None: ...
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[StoredChunk.Item]
    expires_ms: int
    def __init__(self, items: _Optional[_Iterable[_Union[StoredChunk.Item, _Mapping]]] = ..., expires_ms: _Optional[int] = ...) -> None: ...

class StoredProgress(_message.Message):
    __slots__ = ("offsets", "replay", "snapshots", "formats")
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
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    FORMATS_FIELD_NUMBER: _ClassVar[int]
    offsets: _containers.ScalarMap[str, int]
    replay: _containers.ScalarMap[str, int]
    snapshots: _containers.ScalarMap[str, bytes]
    formats: _containers.ScalarMap[str, str]
    def __init__(self, offsets: _Optional[_Mapping[str, int]] = ..., replay: _Optional[_Mapping[str, int]] = ..., snapshots: _Optional[_Mapping[str, bytes]] = ..., formats: _Optional[_Mapping[str, str]] = ...) -> None: ...
