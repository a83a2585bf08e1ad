from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Area(_message.Message):
    __slots__ = ("south", "west", "north", "east")
    SOUTH_FIELD_NUMBER: _ClassVar[int]
    WEST_FIELD_NUMBER: _ClassVar[int]
    NORTH_FIELD_NUMBER: _ClassVar[int]
    EAST_FIELD_NUMBER: _ClassVar[int]
    south: float
    west: float
    north: float
    east: float
    def __init__(self, south: _Optional[float] = ..., west: _Optional[float] = ..., north: _Optional[float] = ..., east: _Optional[float] = ...) -> None: ...

class Period(_message.Message):
    __slots__ = ("from_ms", "to_ms", "present")
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    PRESENT_FIELD_NUMBER: _ClassVar[int]
    from_ms: int
    to_ms: int
    present: bool
    def __init__(self, from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., present: _Optional[bool] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("id", "track", "plate", "confidence", "time_ms", "last_seen_ms", "lat", "lon", "camera", "label", "color", "direction", "heading", "mobile", "revision", "final", "stream", "lineage", "recording", "source", "offset_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_MS_FIELD_NUMBER: _ClassVar[int]
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    MOBILE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    LINEAGE_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    track: str
    plate: str
    confidence: float
    time_ms: int
    last_seen_ms: int
    lat: float
    lon: float
    camera: str
    label: str
    color: str
    direction: str
    heading: str
    mobile: bool
    revision: int
    final: bool
    stream: str
    lineage: str
    recording: str
    source: str
    offset_ms: int
    def __init__(self, id: _Optional[str] = ..., track: _Optional[str] = ..., plate: _Optional[str] = ..., confidence: _Optional[float] = ..., time_ms: _Optional[int] = ..., last_seen_ms: _Optional[int] = ..., lat: _Optional[float] = ..., lon: _Optional[float] = ..., camera: _Optional[str] = ..., label: _Optional[str] = ..., color: _Optional[str] = ..., direction: _Optional[str] = ..., heading: _Optional[str] = ..., mobile: _Optional[bool] = ..., revision: _Optional[int] = ..., final: _Optional[bool] = ..., stream: _Optional[str] = ..., lineage: _Optional[str] = ..., recording: _Optional[str] = ..., source: _Optional[str] = ..., offset_ms: _Optional[int] = ...) -> None: ...

class SightingsRequest(_message.Message):
    __slots__ = ("area", "period", "camera")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    camera: str
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., camera: _Optional[str] = ...) -> None: ...

class SightingsResponse(_message.Message):
    __slots__ = ("sightings",)
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ...) -> None: ...

class TrajectoryRequest(_message.Message):
    __slots__ = ("plate", "area", "period")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    plate: str
    area: Area
    period: Period
    def __init__(self, plate: _Optional[str] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ...) -> None: ...

class TrajectoryResponse(_message.Message):
    __slots__ = ("sightings",)
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ...) -> None: ...

class CountRequest(_message.Message):
    __slots__ = ("area", "period")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ...) -> None: ...

class CountResponse(_message.Message):
    __slots__ = ("vehicles", "identified", "unidentified")
    VEHICLES_FIELD_NUMBER: _ClassVar[int]
    IDENTIFIED_FIELD_NUMBER: _ClassVar[int]
    UNIDENTIFIED_FIELD_NUMBER: _ClassVar[int]
    vehicles: int
    identified: int
    unidentified: int
    def __init__(self, vehicles: _Optional[int] = ..., identified: _Optional[int] = ..., unidentified: _Optional[int] = ...) -> None: ...

class CongestionRequest(_message.Message):
    __slots__ = ("area", "period", "rows", "cols")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLS_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    rows: int
    cols: int
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., rows: _Optional[int] = ..., cols: _Optional[int] = ...) -> None: ...

class CongestionResponse(_message.Message):
    __slots__ = ("cells",)
    class Cell(_message.Message):
        __slots__ = ("row", "col", "vehicles", "level", "area")
        ROW_FIELD_NUMBER: _ClassVar[int]
        COL_FIELD_NUMBER: _ClassVar[int]
        VEHICLES_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        AREA_FIELD_NUMBER: _ClassVar[int]
        row: int
        col: int
        vehicles: int
        level: float
        area: Area
        def __init__(self, row: _Optional[int] = ..., col: _Optional[int] = ..., vehicles: _Optional[int] = ..., level: _Optional[float] = ..., area: _Optional[_Union[Area, _Mapping]] = ...) -> None: ...
    CELLS_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedCompositeFieldContainer[CongestionResponse.Cell]
    def __init__(self, cells: _Optional[_Iterable[_Union[CongestionResponse.Cell, _Mapping]]] = ...) -> None: ...

class RunsRequest(_message.Message):
    __slots__ = ("recordings",)
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    recordings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, recordings: _Optional[_Iterable[str]] = ...) -> None: ...

class RunsResponse(_message.Message):
    __slots__ = ("runs",)
    class Run(_message.Message):
        __slots__ = ("stream", "lineage", "finished", "settings")
        STREAM_FIELD_NUMBER: _ClassVar[int]
        LINEAGE_FIELD_NUMBER: _ClassVar[int]
        FINISHED_FIELD_NUMBER: _ClassVar[int]
        SETTINGS_FIELD_NUMBER: _ClassVar[int]
        stream: str
        lineage: str
        finished: bool
        settings: str
        def __init__(self, stream: _Optional[str] = ..., lineage: _Optional[str] = ..., finished: _Optional[bool] = ..., settings: _Optional[str] = ...) -> None: ...
    class RunsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: RunsResponse.Run
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[RunsResponse.Run, _Mapping]] = ...) -> None: ...
    RUNS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.MessageMap[str, RunsResponse.Run]
    def __init__(self, runs: _Optional[_Mapping[str, RunsResponse.Run]] = ...) -> None: ...

class RecordingSightingsRequest(_message.Message):
    __slots__ = ("recordings",)
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    recordings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, recordings: _Optional[_Iterable[str]] = ...) -> None: ...

class RecordingSightingsResponse(_message.Message):
    __slots__ = ("sightings",)
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ...) -> None: ...
