from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FrameStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FRAME_STATUS_UNSPECIFIED: _ClassVar[FrameStatus]
    FRAME_STATUS_ANALYSED: _ClassVar[FrameStatus]
    FRAME_STATUS_UNCHANGED: _ClassVar[FrameStatus]
    FRAME_STATUS_GAP: _ClassVar[FrameStatus]

class ObjectType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PERSON_HEAD: _ClassVar[ObjectType]
    PERSON_FACE: _ClassVar[ObjectType]
    PERSON_FULL_BODY: _ClassVar[ObjectType]
    CAR: _ClassVar[ObjectType]
    TRUCK: _ClassVar[ObjectType]
    BUS: _ClassVar[ObjectType]
    MOTORCYCLE: _ClassVar[ObjectType]
    BICYCLE: _ClassVar[ObjectType]
    VEHICLE: _ClassVar[ObjectType]
FRAME_STATUS_UNSPECIFIED: FrameStatus
FRAME_STATUS_ANALYSED: FrameStatus
FRAME_STATUS_UNCHANGED: FrameStatus
FRAME_STATUS_GAP: FrameStatus
PERSON_HEAD: ObjectType
PERSON_FACE: ObjectType
PERSON_FULL_BODY: ObjectType
CAR: ObjectType
TRUCK: ObjectType
BUS: ObjectType
MOTORCYCLE: ObjectType
BICYCLE: ObjectType
VEHICLE: ObjectType

class Marker(_message.Message):
    __slots__ = ("kind", "status")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Marker.Kind]
        KIND_END_OF_FRAME: _ClassVar[Marker.Kind]
        KIND_HEARTBEAT: _ClassVar[Marker.Kind]
        KIND_END_OF_STREAM: _ClassVar[Marker.Kind]
        KIND_PROGRESS: _ClassVar[Marker.Kind]
    KIND_UNSPECIFIED: Marker.Kind
    KIND_END_OF_FRAME: Marker.Kind
    KIND_HEARTBEAT: Marker.Kind
    KIND_END_OF_STREAM: Marker.Kind
    KIND_PROGRESS: Marker.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    kind: Marker.Kind
    status: FrameStatus
    def __init__(self, kind: _Optional[_Union[Marker.Kind, str]] = ..., status: _Optional[_Union[FrameStatus, str]] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: int
    y: int
    def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ...) -> None: ...

class Rect(_message.Message):
    __slots__ = ("x", "y", "width", "height")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    x: int
    y: int
    width: int
    height: int
    def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("lat", "lon", "bearing_deg")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    BEARING_DEG_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    bearing_deg: float
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ..., bearing_deg: _Optional[float] = ...) -> None: ...

class Origin(_message.Message):
    __slots__ = ("recording", "name", "offset_ms")
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFFSET_MS_FIELD_NUMBER: _ClassVar[int]
    recording: str
    name: str
    offset_ms: int
    def __init__(self, recording: _Optional[str] = ..., name: _Optional[str] = ..., offset_ms: _Optional[int] = ...) -> None: ...

class Packet(_message.Message):
    __slots__ = ("data", "time_us", "key_frame", "position", "hidden")
    DATA_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    KEY_FRAME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    time_us: int
    key_frame: bool
    position: Position
    hidden: bool
    def __init__(self, data: _Optional[bytes] = ..., time_us: _Optional[int] = ..., key_frame: _Optional[bool] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., hidden: _Optional[bool] = ...) -> None: ...

class SegmentRecord(_message.Message):
    __slots__ = ("codec", "extradata", "columns", "rows", "packets", "origin", "rotation_deg", "times_in_decoding_order", "pixel_format", "bits_per_coded_sample", "codec_tag", "mirrored", "time_ms", "marker")
    CODEC_FIELD_NUMBER: _ClassVar[int]
    EXTRADATA_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    PACKETS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    ROTATION_DEG_FIELD_NUMBER: _ClassVar[int]
    TIMES_IN_DECODING_ORDER_FIELD_NUMBER: _ClassVar[int]
    PIXEL_FORMAT_FIELD_NUMBER: _ClassVar[int]
    BITS_PER_CODED_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    CODEC_TAG_FIELD_NUMBER: _ClassVar[int]
    MIRRORED_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    codec: str
    extradata: bytes
    columns: int
    rows: int
    packets: _containers.RepeatedCompositeFieldContainer[Packet]
    origin: Origin
    rotation_deg: int
    times_in_decoding_order: bool
    pixel_format: str
    bits_per_coded_sample: int
    codec_tag: str
    mirrored: bool
    time_ms: int
    marker: Marker
    def __init__(self, codec: _Optional[str] = ..., extradata: _Optional[bytes] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., packets: _Optional[_Iterable[_Union[Packet, _Mapping]]] = ..., origin: _Optional[_Union[Origin, _Mapping]] = ..., rotation_deg: _Optional[int] = ..., times_in_decoding_order: _Optional[bool] = ..., pixel_format: _Optional[str] = ..., bits_per_coded_sample: _Optional[int] = ..., codec_tag: _Optional[str] = ..., mirrored: _Optional[bool] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class FrameRecord(_message.Message):
    __slots__ = ("jpeg", "time_ms", "marker")
    JPEG_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    time_ms: int
    marker: Marker
    def __init__(self, jpeg: _Optional[bytes] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class FrameInfoRecord(_message.Message):
    __slots__ = ("columns", "rows", "position", "origin", "view_motion", "view_moving", "time_ms", "marker")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    VIEW_MOTION_FIELD_NUMBER: _ClassVar[int]
    VIEW_MOVING_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    columns: int
    rows: int
    position: Position
    origin: Origin
    view_motion: _containers.RepeatedScalarFieldContainer[float]
    view_moving: bool
    time_ms: int
    marker: Marker
    def __init__(self, columns: _Optional[int] = ..., rows: _Optional[int] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., origin: _Optional[_Union[Origin, _Mapping]] = ..., view_motion: _Optional[_Iterable[float]] = ..., view_moving: _Optional[bool] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class ObjectDetectionRecord(_message.Message):
    __slots__ = ("type", "bounding_box", "detection_confidence", "end_of_frame", "time_ms", "marker")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    BOUNDING_BOX_FIELD_NUMBER: _ClassVar[int]
    DETECTION_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    END_OF_FRAME_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    type: ObjectType
    bounding_box: Rect
    detection_confidence: float
    end_of_frame: bool
    time_ms: int
    marker: Marker
    def __init__(self, type: _Optional[_Union[ObjectType, str]] = ..., bounding_box: _Optional[_Union[Rect, _Mapping]] = ..., detection_confidence: _Optional[float] = ..., end_of_frame: _Optional[bool] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class TrackChangeRecord(_message.Message):
    __slots__ = ("end_of_track", "detection_key", "point", "confirmed", "time_ms", "marker")
    END_OF_TRACK_FIELD_NUMBER: _ClassVar[int]
    DETECTION_KEY_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    CONFIRMED_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    end_of_track: bool
    detection_key: str
    point: Point
    confirmed: bool
    time_ms: int
    marker: Marker
    def __init__(self, end_of_track: _Optional[bool] = ..., detection_key: _Optional[str] = ..., point: _Optional[_Union[Point, _Mapping]] = ..., confirmed: _Optional[bool] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class SightingRecord(_message.Message):
    __slots__ = ("id", "revision", "state", "track", "plate", "confidence", "first_seen_ms", "last_seen_ms", "position", "type", "color", "direction", "heading", "time_ms", "marker", "origin", "crop", "track_keys", "mobile", "progress")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[SightingRecord.State]
        STATE_PROVISIONAL: _ClassVar[SightingRecord.State]
        STATE_FINAL: _ClassVar[SightingRecord.State]
        STATE_RETRACTED: _ClassVar[SightingRecord.State]
    STATE_UNSPECIFIED: SightingRecord.State
    STATE_PROVISIONAL: SightingRecord.State
    STATE_FINAL: SightingRecord.State
    STATE_RETRACTED: SightingRecord.State
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    FIRST_SEEN_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_MS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    CROP_FIELD_NUMBER: _ClassVar[int]
    TRACK_KEYS_FIELD_NUMBER: _ClassVar[int]
    MOBILE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    state: SightingRecord.State
    track: str
    plate: str
    confidence: float
    first_seen_ms: int
    last_seen_ms: int
    position: Position
    type: ObjectType
    color: str
    direction: str
    heading: str
    time_ms: int
    marker: Marker
    origin: Origin
    crop: bytes
    track_keys: _containers.RepeatedScalarFieldContainer[str]
    mobile: bool
    progress: Progress
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., state: _Optional[_Union[SightingRecord.State, str]] = ..., track: _Optional[str] = ..., plate: _Optional[str] = ..., confidence: _Optional[float] = ..., first_seen_ms: _Optional[int] = ..., last_seen_ms: _Optional[int] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., type: _Optional[_Union[ObjectType, str]] = ..., color: _Optional[str] = ..., direction: _Optional[str] = ..., heading: _Optional[str] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ..., origin: _Optional[_Union[Origin, _Mapping]] = ..., crop: _Optional[bytes] = ..., track_keys: _Optional[_Iterable[str]] = ..., mobile: _Optional[bool] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("spans", "jpeg", "checkup")
    class Span(_message.Message):
        __slots__ = ("from_ms", "to_ms", "gap", "south", "west", "north", "east", "recording", "name", "start_ms")
        FROM_MS_FIELD_NUMBER: _ClassVar[int]
        TO_MS_FIELD_NUMBER: _ClassVar[int]
        GAP_FIELD_NUMBER: _ClassVar[int]
        SOUTH_FIELD_NUMBER: _ClassVar[int]
        WEST_FIELD_NUMBER: _ClassVar[int]
        NORTH_FIELD_NUMBER: _ClassVar[int]
        EAST_FIELD_NUMBER: _ClassVar[int]
        RECORDING_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        START_MS_FIELD_NUMBER: _ClassVar[int]
        from_ms: int
        to_ms: int
        gap: bool
        south: float
        west: float
        north: float
        east: float
        recording: str
        name: str
        start_ms: int
        def __init__(self, from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., gap: _Optional[bool] = ..., south: _Optional[float] = ..., west: _Optional[float] = ..., north: _Optional[float] = ..., east: _Optional[float] = ..., recording: _Optional[str] = ..., name: _Optional[str] = ..., start_ms: _Optional[int] = ...) -> None: ...
    SPANS_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    CHECKUP_FIELD_NUMBER: _ClassVar[int]
    spans: _containers.RepeatedCompositeFieldContainer[Progress.Span]
    jpeg: bytes
    checkup: Checkup
    def __init__(self, spans: _Optional[_Iterable[_Union[Progress.Span, _Mapping]]] = ..., jpeg: _Optional[bytes] = ..., checkup: _Optional[_Union[Checkup, _Mapping]] = ...) -> None: ...

class Checkup(_message.Message):
    __slots__ = ("plates_px", "read", "outline", "moving_ms", "masks", "count_only", "position", "recording", "name")
    PLATES_PX_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    OUTLINE_FIELD_NUMBER: _ClassVar[int]
    MOVING_MS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    COUNT_ONLY_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    plates_px: _containers.RepeatedScalarFieldContainer[int]
    read: int
    outline: bytes
    moving_ms: int
    masks: str
    count_only: bool
    position: Position
    recording: str
    name: str
    def __init__(self, plates_px: _Optional[_Iterable[int]] = ..., read: _Optional[int] = ..., outline: _Optional[bytes] = ..., moving_ms: _Optional[int] = ..., masks: _Optional[str] = ..., count_only: _Optional[bool] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., recording: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ObjectsRecord(_message.Message):
    __slots__ = ("info", "objects", "sightings", "time_ms", "marker")
    class Object(_message.Message):
        __slots__ = ("id", "type", "bounding_box", "detection_confidence", "plate", "color", "direction", "heading", "sighting", "track_key", "likely_plate", "faint")
        ID_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        BOUNDING_BOX_FIELD_NUMBER: _ClassVar[int]
        DETECTION_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
        PLATE_FIELD_NUMBER: _ClassVar[int]
        COLOR_FIELD_NUMBER: _ClassVar[int]
        DIRECTION_FIELD_NUMBER: _ClassVar[int]
        HEADING_FIELD_NUMBER: _ClassVar[int]
        SIGHTING_FIELD_NUMBER: _ClassVar[int]
        TRACK_KEY_FIELD_NUMBER: _ClassVar[int]
        LIKELY_PLATE_FIELD_NUMBER: _ClassVar[int]
        FAINT_FIELD_NUMBER: _ClassVar[int]
        id: str
        type: ObjectType
        bounding_box: Rect
        detection_confidence: float
        plate: str
        color: str
        direction: str
        heading: str
        sighting: str
        track_key: str
        likely_plate: str
        faint: bool
        def __init__(self, id: _Optional[str] = ..., type: _Optional[_Union[ObjectType, str]] = ..., bounding_box: _Optional[_Union[Rect, _Mapping]] = ..., detection_confidence: _Optional[float] = ..., plate: _Optional[str] = ..., color: _Optional[str] = ..., direction: _Optional[str] = ..., heading: _Optional[str] = ..., sighting: _Optional[str] = ..., track_key: _Optional[str] = ..., likely_plate: _Optional[str] = ..., faint: _Optional[bool] = ...) -> None: ...
    INFO_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    info: FrameInfoRecord
    objects: _containers.RepeatedCompositeFieldContainer[ObjectsRecord.Object]
    sightings: _containers.RepeatedCompositeFieldContainer[SightingRecord]
    time_ms: int
    marker: Marker
    def __init__(self, info: _Optional[_Union[FrameInfoRecord, _Mapping]] = ..., objects: _Optional[_Iterable[_Union[ObjectsRecord.Object, _Mapping]]] = ..., sightings: _Optional[_Iterable[_Union[SightingRecord, _Mapping]]] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class PassDetectionRecord(_message.Message):
    __slots__ = ("type", "pass_candidate", "time_ms", "marker")
    class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        HEARTBEAT: _ClassVar[PassDetectionRecord.Type]
        PASS_CANDIDATE: _ClassVar[PassDetectionRecord.Type]
    HEARTBEAT: PassDetectionRecord.Type
    PASS_CANDIDATE: PassDetectionRecord.Type
    class PassCandidate(_message.Message):
        __slots__ = ("is_extrapolated",)
        PASS_FIELD_NUMBER: _ClassVar[int]
        IS_EXTRAPOLATED_FIELD_NUMBER: _ClassVar[int]
        is_extrapolated: bool
        def __init__(self, is_extrapolated: _Optional[bool] = ..., **kwargs) -> None: ...
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PASS_CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    type: PassDetectionRecord.Type
    pass_candidate: PassDetectionRecord.PassCandidate
    time_ms: int
    marker: Marker
    def __init__(self, type: _Optional[_Union[PassDetectionRecord.Type, str]] = ..., pass_candidate: _Optional[_Union[PassDetectionRecord.PassCandidate, _Mapping]] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...

class PassEvent(_message.Message):
    __slots__ = ("id", "pass_line_id", "cross_dir", "section_idx", "cross_point", "crossed_ms", "type")
    class CrossDirection(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        LR: _ClassVar[PassEvent.CrossDirection]
        RL: _ClassVar[PassEvent.CrossDirection]
    LR: PassEvent.CrossDirection
    RL: PassEvent.CrossDirection
    ID_FIELD_NUMBER: _ClassVar[int]
    PASS_LINE_ID_FIELD_NUMBER: _ClassVar[int]
    CROSS_DIR_FIELD_NUMBER: _ClassVar[int]
    SECTION_IDX_FIELD_NUMBER: _ClassVar[int]
    CROSS_POINT_FIELD_NUMBER: _ClassVar[int]
    CROSSED_MS_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    id: PassEventId
    pass_line_id: str
    cross_dir: PassEvent.CrossDirection
    section_idx: int
    cross_point: Point
    crossed_ms: int
    type: ObjectType
    def __init__(self, id: _Optional[_Union[PassEventId, _Mapping]] = ..., pass_line_id: _Optional[str] = ..., cross_dir: _Optional[_Union[PassEvent.CrossDirection, str]] = ..., section_idx: _Optional[int] = ..., cross_point: _Optional[_Union[Point, _Mapping]] = ..., crossed_ms: _Optional[int] = ..., type: _Optional[_Union[ObjectType, str]] = ...) -> None: ...

class PassEventId(_message.Message):
    __slots__ = ("track_key", "serial")
    TRACK_KEY_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    track_key: str
    serial: int
    def __init__(self, track_key: _Optional[str] = ..., serial: _Optional[int] = ...) -> None: ...

class DeadLetterRecord(_message.Message):
    __slots__ = ("stage", "reason", "topic", "value", "time_ms", "marker")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    stage: str
    reason: str
    topic: str
    value: bytes
    time_ms: int
    marker: Marker
    def __init__(self, stage: _Optional[str] = ..., reason: _Optional[str] = ..., topic: _Optional[str] = ..., value: _Optional[bytes] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[Marker, _Mapping]] = ...) -> None: ...
