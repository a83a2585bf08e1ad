from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Area(_message.Message):
    __slots__ = ("south", "west", "north", "east", "polygon")
    SOUTH_FIELD_NUMBER: _ClassVar[int]
    WEST_FIELD_NUMBER: _ClassVar[int]
    NORTH_FIELD_NUMBER: _ClassVar[int]
    EAST_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    south: float
    west: float
    north: float
    east: float
    polygon: _containers.RepeatedCompositeFieldContainer[Corner]
    def __init__(self, south: _Optional[float] = ..., west: _Optional[float] = ..., north: _Optional[float] = ..., east: _Optional[float] = ..., polygon: _Optional[_Iterable[_Union[Corner, _Mapping]]] = ...) -> None: ...

class Corner(_message.Message):
    __slots__ = ("lat", "lon")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ...) -> None: ...

class Filter(_message.Message):
    __slots__ = ("camera", "labels", "colors")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    COLORS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    colors: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, camera: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., colors: _Optional[_Iterable[str]] = ...) -> None: ...

class Coverage(_message.Message):
    __slots__ = ("gaps", "gaps_left_out", "cameras", "hidden_sources", "watched", "summary")
    class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        REASON_UNSPECIFIED: _ClassVar[Coverage.Reason]
        REASON_DOWN: _ClassVar[Coverage.Reason]
        REASON_UNPROCESSED: _ClassVar[Coverage.Reason]
        REASON_EXPIRED: _ClassVar[Coverage.Reason]
        REASON_HIDDEN: _ClassVar[Coverage.Reason]
        REASON_REMOVED: _ClassVar[Coverage.Reason]
        REASON_NOT_RECORDED: _ClassVar[Coverage.Reason]
    REASON_UNSPECIFIED: Coverage.Reason
    REASON_DOWN: Coverage.Reason
    REASON_UNPROCESSED: Coverage.Reason
    REASON_EXPIRED: Coverage.Reason
    REASON_HIDDEN: Coverage.Reason
    REASON_REMOVED: Coverage.Reason
    REASON_NOT_RECORDED: Coverage.Reason
    class Gap(_message.Message):
        __slots__ = ("camera", "from_ms", "to_ms", "reason", "position")
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        FROM_MS_FIELD_NUMBER: _ClassVar[int]
        TO_MS_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        POSITION_FIELD_NUMBER: _ClassVar[int]
        camera: str
        from_ms: int
        to_ms: int
        reason: Coverage.Reason
        position: Corner
        def __init__(self, camera: _Optional[str] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., reason: _Optional[_Union[Coverage.Reason, str]] = ..., position: _Optional[_Union[Corner, _Mapping]] = ...) -> None: ...
    GAPS_FIELD_NUMBER: _ClassVar[int]
    GAPS_LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_SOURCES_FIELD_NUMBER: _ClassVar[int]
    WATCHED_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    gaps: _containers.RepeatedCompositeFieldContainer[Coverage.Gap]
    gaps_left_out: int
    cameras: int
    hidden_sources: int
    watched: float
    summary: str
    def __init__(self, gaps: _Optional[_Iterable[_Union[Coverage.Gap, _Mapping]]] = ..., gaps_left_out: _Optional[int] = ..., cameras: _Optional[int] = ..., hidden_sources: _Optional[int] = ..., watched: _Optional[float] = ..., summary: _Optional[str] = ...) -> None: ...

class Doubt(_message.Message):
    __slots__ = ("sighting_id", "kind", "text")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Doubt.Kind]
        KIND_WEAK_READ: _ClassVar[Doubt.Kind]
        KIND_OTHER_COLOR: _ClassVar[Doubt.Kind]
        KIND_OTHER_TYPE: _ClassVar[Doubt.Kind]
        KIND_TOO_FAST: _ClassVar[Doubt.Kind]
    KIND_UNSPECIFIED: Doubt.Kind
    KIND_WEAK_READ: Doubt.Kind
    KIND_OTHER_COLOR: Doubt.Kind
    KIND_OTHER_TYPE: Doubt.Kind
    KIND_TOO_FAST: Doubt.Kind
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    kind: Doubt.Kind
    text: str
    def __init__(self, sighting_id: _Optional[str] = ..., kind: _Optional[_Union[Doubt.Kind, str]] = ..., text: _Optional[str] = ...) -> None: ...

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
    __slots__ = ("id", "track", "plate", "confidence", "time_ms", "last_seen_ms", "lat", "lon", "camera", "label", "color", "direction", "heading", "mobile", "revision", "final", "stream", "lineage", "recording", "source", "offset_ms", "amended", "corrected")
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
    AMENDED_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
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
    amended: int
    corrected: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., track: _Optional[str] = ..., plate: _Optional[str] = ..., confidence: _Optional[float] = ..., time_ms: _Optional[int] = ..., last_seen_ms: _Optional[int] = ..., lat: _Optional[float] = ..., lon: _Optional[float] = ..., camera: _Optional[str] = ..., label: _Optional[str] = ..., color: _Optional[str] = ..., direction: _Optional[str] = ..., heading: _Optional[str] = ..., mobile: _Optional[bool] = ..., revision: _Optional[int] = ..., final: _Optional[bool] = ..., stream: _Optional[str] = ..., lineage: _Optional[str] = ..., recording: _Optional[str] = ..., source: _Optional[str] = ..., offset_ms: _Optional[int] = ..., amended: _Optional[int] = ..., corrected: _Optional[_Iterable[str]] = ...) -> None: ...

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
    __slots__ = ("sightings", "coverage")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    coverage: Coverage
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ...) -> None: ...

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
    __slots__ = ("sightings", "coverage", "doubts")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    DOUBTS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    coverage: Coverage
    doubts: _containers.RepeatedCompositeFieldContainer[Doubt]
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., doubts: _Optional[_Iterable[_Union[Doubt, _Mapping]]] = ...) -> None: ...

class CountRequest(_message.Message):
    __slots__ = ("area", "period", "filter", "split", "step", "timezone")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    filter: Filter
    split: bool
    step: str
    timezone: str
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., filter: _Optional[_Union[Filter, _Mapping]] = ..., split: _Optional[bool] = ..., step: _Optional[str] = ..., timezone: _Optional[str] = ...) -> None: ...

class CountResponse(_message.Message):
    __slots__ = ("vehicles", "identified", "unidentified", "coverage", "split", "steps", "no_data")
    class Split(_message.Message):
        __slots__ = ("labels", "moving", "parked", "fixed", "mobile", "motion_unknown")
        class LabelsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: int
            def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
        LABELS_FIELD_NUMBER: _ClassVar[int]
        MOVING_FIELD_NUMBER: _ClassVar[int]
        PARKED_FIELD_NUMBER: _ClassVar[int]
        FIXED_FIELD_NUMBER: _ClassVar[int]
        MOBILE_FIELD_NUMBER: _ClassVar[int]
        MOTION_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
        labels: _containers.ScalarMap[str, int]
        moving: int
        parked: int
        fixed: int
        mobile: int
        motion_unknown: int
        def __init__(self, labels: _Optional[_Mapping[str, int]] = ..., moving: _Optional[int] = ..., parked: _Optional[int] = ..., fixed: _Optional[int] = ..., mobile: _Optional[int] = ..., motion_unknown: _Optional[int] = ...) -> None: ...
    class Step(_message.Message):
        __slots__ = ("from_ms", "to_ms", "vehicles", "watched", "no_data")
        FROM_MS_FIELD_NUMBER: _ClassVar[int]
        TO_MS_FIELD_NUMBER: _ClassVar[int]
        VEHICLES_FIELD_NUMBER: _ClassVar[int]
        WATCHED_FIELD_NUMBER: _ClassVar[int]
        NO_DATA_FIELD_NUMBER: _ClassVar[int]
        from_ms: int
        to_ms: int
        vehicles: int
        watched: float
        no_data: bool
        def __init__(self, from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., vehicles: _Optional[int] = ..., watched: _Optional[float] = ..., no_data: _Optional[bool] = ...) -> None: ...
    VEHICLES_FIELD_NUMBER: _ClassVar[int]
    IDENTIFIED_FIELD_NUMBER: _ClassVar[int]
    UNIDENTIFIED_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    NO_DATA_FIELD_NUMBER: _ClassVar[int]
    vehicles: int
    identified: int
    unidentified: int
    coverage: Coverage
    split: CountResponse.Split
    steps: _containers.RepeatedCompositeFieldContainer[CountResponse.Step]
    no_data: bool
    def __init__(self, vehicles: _Optional[int] = ..., identified: _Optional[int] = ..., unidentified: _Optional[int] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., split: _Optional[_Union[CountResponse.Split, _Mapping]] = ..., steps: _Optional[_Iterable[_Union[CountResponse.Step, _Mapping]]] = ..., no_data: _Optional[bool] = ...) -> None: ...

class CongestionRequest(_message.Message):
    __slots__ = ("area", "period", "rows", "cols", "filter", "delay")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLS_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    rows: int
    cols: int
    filter: Filter
    delay: bool
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., rows: _Optional[int] = ..., cols: _Optional[int] = ..., filter: _Optional[_Union[Filter, _Mapping]] = ..., delay: _Optional[bool] = ...) -> None: ...

class CongestionResponse(_message.Message):
    __slots__ = ("cells", "coverage")
    class Cell(_message.Message):
        __slots__ = ("row", "col", "vehicles", "level", "area", "no_data", "watched", "in_view_s", "delay")
        ROW_FIELD_NUMBER: _ClassVar[int]
        COL_FIELD_NUMBER: _ClassVar[int]
        VEHICLES_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        AREA_FIELD_NUMBER: _ClassVar[int]
        NO_DATA_FIELD_NUMBER: _ClassVar[int]
        WATCHED_FIELD_NUMBER: _ClassVar[int]
        IN_VIEW_S_FIELD_NUMBER: _ClassVar[int]
        DELAY_FIELD_NUMBER: _ClassVar[int]
        row: int
        col: int
        vehicles: int
        level: float
        area: Area
        no_data: bool
        watched: float
        in_view_s: float
        delay: float
        def __init__(self, row: _Optional[int] = ..., col: _Optional[int] = ..., vehicles: _Optional[int] = ..., level: _Optional[float] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., no_data: _Optional[bool] = ..., watched: _Optional[float] = ..., in_view_s: _Optional[float] = ..., delay: _Optional[float] = ...) -> None: ...
    CELLS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedCompositeFieldContainer[CongestionResponse.Cell]
    coverage: Coverage
    def __init__(self, cells: _Optional[_Iterable[_Union[CongestionResponse.Cell, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("plate", "near", "area", "period", "filter", "limit", "offset")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    plate: str
    near: bool
    area: Area
    period: Period
    filter: Filter
    limit: int
    offset: int
    def __init__(self, plate: _Optional[str] = ..., near: _Optional[bool] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., filter: _Optional[_Union[Filter, _Mapping]] = ..., limit: _Optional[int] = ..., offset: _Optional[int] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("matches", "coverage", "more")
    class Match(_message.Message):
        __slots__ = ("sighting", "kind", "score", "difference")
        class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            KIND_UNSPECIFIED: _ClassVar[SearchResponse.Match.Kind]
            KIND_EXACT: _ClassVar[SearchResponse.Match.Kind]
            KIND_PATTERN: _ClassVar[SearchResponse.Match.Kind]
            KIND_NEAR: _ClassVar[SearchResponse.Match.Kind]
        KIND_UNSPECIFIED: SearchResponse.Match.Kind
        KIND_EXACT: SearchResponse.Match.Kind
        KIND_PATTERN: SearchResponse.Match.Kind
        KIND_NEAR: SearchResponse.Match.Kind
        SIGHTING_FIELD_NUMBER: _ClassVar[int]
        KIND_FIELD_NUMBER: _ClassVar[int]
        SCORE_FIELD_NUMBER: _ClassVar[int]
        DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
        sighting: Sighting
        kind: SearchResponse.Match.Kind
        score: float
        difference: str
        def __init__(self, sighting: _Optional[_Union[Sighting, _Mapping]] = ..., kind: _Optional[_Union[SearchResponse.Match.Kind, str]] = ..., score: _Optional[float] = ..., difference: _Optional[str] = ...) -> None: ...
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[SearchResponse.Match]
    coverage: Coverage
    more: bool
    def __init__(self, matches: _Optional[_Iterable[_Union[SearchResponse.Match, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., more: _Optional[bool] = ...) -> None: ...

class JourneysRequest(_message.Message):
    __slots__ = ("area", "period", "filter", "whole_trips", "max_gap_s")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    WHOLE_TRIPS_FIELD_NUMBER: _ClassVar[int]
    MAX_GAP_S_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    filter: Filter
    whole_trips: bool
    max_gap_s: int
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., filter: _Optional[_Union[Filter, _Mapping]] = ..., whole_trips: _Optional[bool] = ..., max_gap_s: _Optional[int] = ...) -> None: ...

class JourneysResponse(_message.Message):
    __slots__ = ("routes", "coverage")
    class Route(_message.Message):
        __slots__ = ("origin", "destination", "origin_position", "destination_position", "distance_m", "trips", "median_s", "fast_s", "slow_s")
        ORIGIN_FIELD_NUMBER: _ClassVar[int]
        DESTINATION_FIELD_NUMBER: _ClassVar[int]
        ORIGIN_POSITION_FIELD_NUMBER: _ClassVar[int]
        DESTINATION_POSITION_FIELD_NUMBER: _ClassVar[int]
        DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
        TRIPS_FIELD_NUMBER: _ClassVar[int]
        MEDIAN_S_FIELD_NUMBER: _ClassVar[int]
        FAST_S_FIELD_NUMBER: _ClassVar[int]
        SLOW_S_FIELD_NUMBER: _ClassVar[int]
        origin: str
        destination: str
        origin_position: Corner
        destination_position: Corner
        distance_m: float
        trips: int
        median_s: float
        fast_s: float
        slow_s: float
        def __init__(self, origin: _Optional[str] = ..., destination: _Optional[str] = ..., origin_position: _Optional[_Union[Corner, _Mapping]] = ..., destination_position: _Optional[_Union[Corner, _Mapping]] = ..., distance_m: _Optional[float] = ..., trips: _Optional[int] = ..., median_s: _Optional[float] = ..., fast_s: _Optional[float] = ..., slow_s: _Optional[float] = ...) -> None: ...
    ROUTES_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    routes: _containers.RepeatedCompositeFieldContainer[JourneysResponse.Route]
    coverage: Coverage
    def __init__(self, routes: _Optional[_Iterable[_Union[JourneysResponse.Route, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ...) -> None: ...

class CompanionsRequest(_message.Message):
    __slots__ = ("plate", "area", "period", "within_s", "min_places")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    WITHIN_S_FIELD_NUMBER: _ClassVar[int]
    MIN_PLACES_FIELD_NUMBER: _ClassVar[int]
    plate: str
    area: Area
    period: Period
    within_s: int
    min_places: int
    def __init__(self, plate: _Optional[str] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., within_s: _Optional[int] = ..., min_places: _Optional[int] = ...) -> None: ...

class CompanionsResponse(_message.Message):
    __slots__ = ("companions", "places", "coverage", "more")
    class Companion(_message.Message):
        __slots__ = ("plate", "places", "sightings")
        PLATE_FIELD_NUMBER: _ClassVar[int]
        PLACES_FIELD_NUMBER: _ClassVar[int]
        SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
        plate: str
        places: int
        sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
        def __init__(self, plate: _Optional[str] = ..., places: _Optional[int] = ..., sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ...) -> None: ...
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    companions: _containers.RepeatedCompositeFieldContainer[CompanionsResponse.Companion]
    places: int
    coverage: Coverage
    more: bool
    def __init__(self, companions: _Optional[_Iterable[_Union[CompanionsResponse.Companion, _Mapping]]] = ..., places: _Optional[int] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., more: _Optional[bool] = ...) -> None: ...

class ClonesRequest(_message.Message):
    __slots__ = ("plate", "area", "period", "max_speed_kmh", "limit")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_KMH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    plate: str
    area: Area
    period: Period
    max_speed_kmh: float
    limit: int
    def __init__(self, plate: _Optional[str] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ..., max_speed_kmh: _Optional[float] = ..., limit: _Optional[int] = ...) -> None: ...

class ClonesResponse(_message.Message):
    __slots__ = ("findings", "coverage", "more")
    class Finding(_message.Message):
        __slots__ = ("first", "second", "distance_m", "gap_s", "speed_kmh", "pairs", "doubts")
        FIRST_FIELD_NUMBER: _ClassVar[int]
        SECOND_FIELD_NUMBER: _ClassVar[int]
        DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
        GAP_S_FIELD_NUMBER: _ClassVar[int]
        SPEED_KMH_FIELD_NUMBER: _ClassVar[int]
        PAIRS_FIELD_NUMBER: _ClassVar[int]
        DOUBTS_FIELD_NUMBER: _ClassVar[int]
        first: Sighting
        second: Sighting
        distance_m: float
        gap_s: float
        speed_kmh: float
        pairs: int
        doubts: _containers.RepeatedCompositeFieldContainer[Doubt]
        def __init__(self, first: _Optional[_Union[Sighting, _Mapping]] = ..., second: _Optional[_Union[Sighting, _Mapping]] = ..., distance_m: _Optional[float] = ..., gap_s: _Optional[float] = ..., speed_kmh: _Optional[float] = ..., pairs: _Optional[int] = ..., doubts: _Optional[_Iterable[_Union[Doubt, _Mapping]]] = ...) -> None: ...
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[ClonesResponse.Finding]
    coverage: Coverage
    more: bool
    def __init__(self, findings: _Optional[_Iterable[_Union[ClonesResponse.Finding, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., more: _Optional[bool] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("format", "sightings", "trajectory", "count", "congestion", "search", "journeys", "companions", "clones")
    class Format(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FORMAT_UNSPECIFIED: _ClassVar[ExportRequest.Format]
        FORMAT_CSV: _ClassVar[ExportRequest.Format]
        FORMAT_GEOJSON: _ClassVar[ExportRequest.Format]
        FORMAT_GPX: _ClassVar[ExportRequest.Format]
    FORMAT_UNSPECIFIED: ExportRequest.Format
    FORMAT_CSV: ExportRequest.Format
    FORMAT_GEOJSON: ExportRequest.Format
    FORMAT_GPX: ExportRequest.Format
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    CONGESTION_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    JOURNEYS_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    CLONES_FIELD_NUMBER: _ClassVar[int]
    format: ExportRequest.Format
    sightings: SightingsRequest
    trajectory: TrajectoryRequest
    count: CountRequest
    congestion: CongestionRequest
    search: SearchRequest
    journeys: JourneysRequest
    companions: CompanionsRequest
    clones: ClonesRequest
    def __init__(self, format: _Optional[_Union[ExportRequest.Format, str]] = ..., sightings: _Optional[_Union[SightingsRequest, _Mapping]] = ..., trajectory: _Optional[_Union[TrajectoryRequest, _Mapping]] = ..., count: _Optional[_Union[CountRequest, _Mapping]] = ..., congestion: _Optional[_Union[CongestionRequest, _Mapping]] = ..., search: _Optional[_Union[SearchRequest, _Mapping]] = ..., journeys: _Optional[_Union[JourneysRequest, _Mapping]] = ..., companions: _Optional[_Union[CompanionsRequest, _Mapping]] = ..., clones: _Optional[_Union[ClonesRequest, _Mapping]] = ...) -> None: ...

class ExportResponse(_message.Message):
    __slots__ = ("data", "coverage")
    DATA_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    coverage: Coverage
    def __init__(self, data: _Optional[bytes] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ...) -> None: ...

class GetCropRequest(_message.Message):
    __slots__ = ("sighting_id",)
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    def __init__(self, sighting_id: _Optional[str] = ...) -> None: ...

class GetCropResponse(_message.Message):
    __slots__ = ("jpeg",)
    JPEG_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    def __init__(self, jpeg: _Optional[bytes] = ...) -> None: ...

class GetExtentRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetExtentResponse(_message.Message):
    __slots__ = ("area", "period")
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    area: Area
    period: Period
    def __init__(self, area: _Optional[_Union[Area, _Mapping]] = ..., period: _Optional[_Union[Period, _Mapping]] = ...) -> None: ...

class RunsRequest(_message.Message):
    __slots__ = ("recordings",)
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    recordings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, recordings: _Optional[_Iterable[str]] = ...) -> None: ...

class RunsResponse(_message.Message):
    __slots__ = ("runs",)
    class Run(_message.Message):
        __slots__ = ("stream", "lineage", "finished", "settings", "reached_ms")
        STREAM_FIELD_NUMBER: _ClassVar[int]
        LINEAGE_FIELD_NUMBER: _ClassVar[int]
        FINISHED_FIELD_NUMBER: _ClassVar[int]
        SETTINGS_FIELD_NUMBER: _ClassVar[int]
        REACHED_MS_FIELD_NUMBER: _ClassVar[int]
        stream: str
        lineage: str
        finished: bool
        settings: str
        reached_ms: int
        def __init__(self, stream: _Optional[str] = ..., lineage: _Optional[str] = ..., finished: _Optional[bool] = ..., settings: _Optional[str] = ..., reached_ms: _Optional[int] = ...) -> None: ...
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
