from roadmesh.v1 import monitor_pb2 as _monitor_pb2
from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class QualityNotes(_message.Message):
    __slots__ = ("tallies", "fronts", "view", "accepted")
    class Tally(_message.Message):
        __slots__ = ("recording", "hour", "read", "plates_px", "run")
        class PlatesPxEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: int
            value: int
            def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
        RECORDING_FIELD_NUMBER: _ClassVar[int]
        HOUR_FIELD_NUMBER: _ClassVar[int]
        READ_FIELD_NUMBER: _ClassVar[int]
        PLATES_PX_FIELD_NUMBER: _ClassVar[int]
        RUN_FIELD_NUMBER: _ClassVar[int]
        recording: str
        hour: int
        read: int
        plates_px: _containers.ScalarMap[int, int]
        run: str
        def __init__(self, recording: _Optional[str] = ..., hour: _Optional[int] = ..., read: _Optional[int] = ..., plates_px: _Optional[_Mapping[int, int]] = ..., run: _Optional[str] = ...) -> None: ...
    class Front(_message.Message):
        __slots__ = ("run", "reached_ms")
        RUN_FIELD_NUMBER: _ClassVar[int]
        REACHED_MS_FIELD_NUMBER: _ClassVar[int]
        run: str
        reached_ms: int
        def __init__(self, run: _Optional[str] = ..., reached_ms: _Optional[int] = ...) -> None: ...
    TALLIES_FIELD_NUMBER: _ClassVar[int]
    FRONTS_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    tallies: _containers.RepeatedCompositeFieldContainer[QualityNotes.Tally]
    fronts: _containers.RepeatedCompositeFieldContainer[QualityNotes.Front]
    view: ViewNotes
    accepted: bytes
    def __init__(self, tallies: _Optional[_Iterable[_Union[QualityNotes.Tally, _Mapping]]] = ..., fronts: _Optional[_Iterable[_Union[QualityNotes.Front, _Mapping]]] = ..., view: _Optional[_Union[ViewNotes, _Mapping]] = ..., accepted: _Optional[bytes] = ...) -> None: ...

class ViewNotes(_message.Message):
    __slots__ = ("view", "outlines", "masks", "position", "time_ms", "steady_ms", "moving_ms", "astray_ms", "astray", "changed_ms", "other", "matched_ms", "matched_detail", "matched_run", "suspected")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    STEADY_MS_FIELD_NUMBER: _ClassVar[int]
    MOVING_MS_FIELD_NUMBER: _ClassVar[int]
    ASTRAY_MS_FIELD_NUMBER: _ClassVar[int]
    ASTRAY_FIELD_NUMBER: _ClassVar[int]
    CHANGED_MS_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    MATCHED_MS_FIELD_NUMBER: _ClassVar[int]
    MATCHED_DETAIL_FIELD_NUMBER: _ClassVar[int]
    MATCHED_RUN_FIELD_NUMBER: _ClassVar[int]
    SUSPECTED_FIELD_NUMBER: _ClassVar[int]
    view: _monitor_pb2.CameraQuality.View
    outlines: _containers.RepeatedScalarFieldContainer[bytes]
    masks: str
    position: _records_pb2.Position
    time_ms: int
    steady_ms: int
    moving_ms: int
    astray_ms: int
    astray: int
    changed_ms: int
    other: bytes
    matched_ms: int
    matched_detail: float
    matched_run: str
    suspected: _monitor_pb2.CameraQuality.View
    def __init__(self, view: _Optional[_Union[_monitor_pb2.CameraQuality.View, str]] = ..., outlines: _Optional[_Iterable[bytes]] = ..., masks: _Optional[str] = ..., position: _Optional[_Union[_records_pb2.Position, _Mapping]] = ..., time_ms: _Optional[int] = ..., steady_ms: _Optional[int] = ..., moving_ms: _Optional[int] = ..., astray_ms: _Optional[int] = ..., astray: _Optional[int] = ..., changed_ms: _Optional[int] = ..., other: _Optional[bytes] = ..., matched_ms: _Optional[int] = ..., matched_detail: _Optional[float] = ..., matched_run: _Optional[str] = ..., suspected: _Optional[_Union[_monitor_pb2.CameraQuality.View, str]] = ...) -> None: ...

class StoredQuality(_message.Message):
    __slots__ = ("quality", "recordings", "accepted")
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    quality: _monitor_pb2.CameraQuality
    recordings: _containers.RepeatedScalarFieldContainer[str]
    accepted: bytes
    def __init__(self, quality: _Optional[_Union[_monitor_pb2.CameraQuality, _Mapping]] = ..., recordings: _Optional[_Iterable[str]] = ..., accepted: _Optional[bytes] = ...) -> None: ...

class StoredDisk(_message.Message):
    __slots__ = ("first", "recent", "disk")
    class Sample(_message.Message):
        __slots__ = ("time_ms", "free_bytes", "store_bytes", "log_bytes", "spool_bytes")
        TIME_MS_FIELD_NUMBER: _ClassVar[int]
        FREE_BYTES_FIELD_NUMBER: _ClassVar[int]
        STORE_BYTES_FIELD_NUMBER: _ClassVar[int]
        LOG_BYTES_FIELD_NUMBER: _ClassVar[int]
        SPOOL_BYTES_FIELD_NUMBER: _ClassVar[int]
        time_ms: int
        free_bytes: int
        store_bytes: int
        log_bytes: int
        spool_bytes: int
        def __init__(self, time_ms: _Optional[int] = ..., free_bytes: _Optional[int] = ..., store_bytes: _Optional[int] = ..., log_bytes: _Optional[int] = ..., spool_bytes: _Optional[int] = ...) -> None: ...
    FIRST_FIELD_NUMBER: _ClassVar[int]
    RECENT_FIELD_NUMBER: _ClassVar[int]
    DISK_FIELD_NUMBER: _ClassVar[int]
    first: StoredDisk.Sample
    recent: _containers.RepeatedCompositeFieldContainer[StoredDisk.Sample]
    disk: _monitor_pb2.Disk
    def __init__(self, first: _Optional[_Union[StoredDisk.Sample, _Mapping]] = ..., recent: _Optional[_Iterable[_Union[StoredDisk.Sample, _Mapping]]] = ..., disk: _Optional[_Union[_monitor_pb2.Disk, _Mapping]] = ...) -> None: ...
