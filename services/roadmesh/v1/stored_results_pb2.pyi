from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StoredOutput(_message.Message):
    __slots__ = ("camera", "recordings", "types", "edition", "basis", "logged", "turns", "chunks", "commits", "finished", "whole_until_ms", "expires_ms", "first_ms", "last_ms", "dead_letters", "first_dead_letter", "offsets", "replay", "state", "holed")
    class Turn(_message.Message):
        __slots__ = ("first_chunk", "writer")
        FIRST_CHUNK_FIELD_NUMBER: _ClassVar[int]
        WRITER_FIELD_NUMBER: _ClassVar[int]
        first_chunk: int
        writer: str
        def __init__(self, first_chunk: _Optional[int] = ..., writer: _Optional[str] = ...) -> None: ...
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
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    EDITION_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    LOGGED_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    CHUNKS_FIELD_NUMBER: _ClassVar[int]
    COMMITS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    WHOLE_UNTIL_MS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    FIRST_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_MS_FIELD_NUMBER: _ClassVar[int]
    DEAD_LETTERS_FIELD_NUMBER: _ClassVar[int]
    FIRST_DEAD_LETTER_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HOLED_FIELD_NUMBER: _ClassVar[int]
    camera: str
    recordings: _containers.RepeatedScalarFieldContainer[str]
    types: _containers.RepeatedScalarFieldContainer[str]
    edition: str
    basis: _containers.RepeatedScalarFieldContainer[str]
    logged: bool
    turns: _containers.RepeatedCompositeFieldContainer[StoredOutput.Turn]
    chunks: int
    commits: int
    finished: bool
    whole_until_ms: int
    expires_ms: int
    first_ms: int
    last_ms: int
    dead_letters: int
    first_dead_letter: str
    offsets: _containers.ScalarMap[str, int]
    replay: _containers.ScalarMap[str, int]
    state: str
    holed: bool
    def __init__(self, camera: _Optional[str] = ..., recordings: _Optional[_Iterable[str]] = ..., types: _Optional[_Iterable[str]] = ..., edition: _Optional[str] = ..., basis: _Optional[_Iterable[str]] = ..., logged: _Optional[bool] = ..., turns: _Optional[_Iterable[_Union[StoredOutput.Turn, _Mapping]]] = ..., chunks: _Optional[int] = ..., commits: _Optional[int] = ..., finished: _Optional[bool] = ..., whole_until_ms: _Optional[int] = ..., expires_ms: _Optional[int] = ..., first_ms: _Optional[int] = ..., last_ms: _Optional[int] = ..., dead_letters: _Optional[int] = ..., first_dead_letter: _Optional[str] = ..., offsets: _Optional[_Mapping[str, int]] = ..., replay: _Optional[_Mapping[str, int]] = ..., state: _Optional[str] = ..., holed: _Optional[bool] = ...) -> None: ...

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

class StoredState(_message.Message):
    __slots__ = ("snapshots",)
    class SnapshotsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    snapshots: _containers.ScalarMap[str, bytes]
    def __init__(self, snapshots: _Optional[_Mapping[str, bytes]] = ...) -> None: ...
