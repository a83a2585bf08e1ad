from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImportRequest(_message.Message):
    __slots__ = ("rows", "source", "sha256", "private")
    class Row(_message.Message):
        __slots__ = ("plate", "time_ms", "lat", "lon", "camera", "label", "color", "last_seen_ms", "confidence")
        PLATE_FIELD_NUMBER: _ClassVar[int]
        TIME_MS_FIELD_NUMBER: _ClassVar[int]
        LAT_FIELD_NUMBER: _ClassVar[int]
        LON_FIELD_NUMBER: _ClassVar[int]
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        COLOR_FIELD_NUMBER: _ClassVar[int]
        LAST_SEEN_MS_FIELD_NUMBER: _ClassVar[int]
        CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
        plate: str
        time_ms: int
        lat: float
        lon: float
        camera: str
        label: str
        color: str
        last_seen_ms: int
        confidence: float
        def __init__(self, plate: _Optional[str] = ..., time_ms: _Optional[int] = ..., lat: _Optional[float] = ..., lon: _Optional[float] = ..., camera: _Optional[str] = ..., label: _Optional[str] = ..., color: _Optional[str] = ..., last_seen_ms: _Optional[int] = ..., confidence: _Optional[float] = ...) -> None: ...
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[ImportRequest.Row]
    source: str
    sha256: str
    private: bool
    def __init__(self, rows: _Optional[_Iterable[_Union[ImportRequest.Row, _Mapping]]] = ..., source: _Optional[str] = ..., sha256: _Optional[str] = ..., private: _Optional[bool] = ...) -> None: ...

class ImportResponse(_message.Message):
    __slots__ = ("imported", "duplicates", "not_vehicles", "recording")
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    NOT_VEHICLES_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    imported: int
    duplicates: int
    not_vehicles: int
    recording: str
    def __init__(self, imported: _Optional[int] = ..., duplicates: _Optional[int] = ..., not_vehicles: _Optional[int] = ..., recording: _Optional[str] = ...) -> None: ...
