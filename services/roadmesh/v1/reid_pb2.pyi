from roadmesh.v1 import query_pb2 as _query_pb2
from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PicturedVehicle(_message.Message):
    __slots__ = ("crop", "label", "plate", "confidence", "box", "offset_ms", "color")
    CROP_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    OFFSET_MS_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    crop: bytes
    label: str
    plate: str
    confidence: float
    box: _records_pb2.Rect
    offset_ms: int
    color: str
    def __init__(self, crop: _Optional[bytes] = ..., label: _Optional[str] = ..., plate: _Optional[str] = ..., confidence: _Optional[float] = ..., box: _Optional[_Union[_records_pb2.Rect, _Mapping]] = ..., offset_ms: _Optional[int] = ..., color: _Optional[str] = ...) -> None: ...

class FindVehiclesRequest(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    def __init__(self, file: _Optional[bytes] = ...) -> None: ...

class FindVehiclesResponse(_message.Message):
    __slots__ = ("vehicles",)
    VEHICLES_FIELD_NUMBER: _ClassVar[int]
    vehicles: _containers.RepeatedCompositeFieldContainer[PicturedVehicle]
    def __init__(self, vehicles: _Optional[_Iterable[_Union[PicturedVehicle, _Mapping]]] = ...) -> None: ...

class SimilarRequest(_message.Message):
    __slots__ = ("sighting_id", "vehicle", "seen", "area", "period", "camera", "same_camera", "max_speed_kmh", "limit", "ignore_plates")
    class Seen(_message.Message):
        __slots__ = ("time_ms", "position")
        TIME_MS_FIELD_NUMBER: _ClassVar[int]
        POSITION_FIELD_NUMBER: _ClassVar[int]
        time_ms: int
        position: _query_pb2.Corner
        def __init__(self, time_ms: _Optional[int] = ..., position: _Optional[_Union[_query_pb2.Corner, _Mapping]] = ...) -> None: ...
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    SAME_CAMERA_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_KMH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    IGNORE_PLATES_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    vehicle: PicturedVehicle
    seen: SimilarRequest.Seen
    area: _query_pb2.Area
    period: _query_pb2.Period
    camera: str
    same_camera: bool
    max_speed_kmh: float
    limit: int
    ignore_plates: bool
    def __init__(self, sighting_id: _Optional[str] = ..., vehicle: _Optional[_Union[PicturedVehicle, _Mapping]] = ..., seen: _Optional[_Union[SimilarRequest.Seen, _Mapping]] = ..., area: _Optional[_Union[_query_pb2.Area, _Mapping]] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., camera: _Optional[str] = ..., same_camera: _Optional[bool] = ..., max_speed_kmh: _Optional[float] = ..., limit: _Optional[int] = ..., ignore_plates: _Optional[bool] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("sighting", "similarity", "plates", "review", "distance_m", "gap_s")
    class Plates(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PLATES_UNSPECIFIED: _ClassVar[Candidate.Plates]
        PLATES_SAME: _ClassVar[Candidate.Plates]
        PLATES_NEAR: _ClassVar[Candidate.Plates]
        PLATES_DIFFERENT: _ClassVar[Candidate.Plates]
    PLATES_UNSPECIFIED: Candidate.Plates
    PLATES_SAME: Candidate.Plates
    PLATES_NEAR: Candidate.Plates
    PLATES_DIFFERENT: Candidate.Plates
    class Review(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        REVIEW_UNSPECIFIED: _ClassVar[Candidate.Review]
        REVIEW_CONFIRMED: _ClassVar[Candidate.Review]
        REVIEW_REJECTED: _ClassVar[Candidate.Review]
    REVIEW_UNSPECIFIED: Candidate.Review
    REVIEW_CONFIRMED: Candidate.Review
    REVIEW_REJECTED: Candidate.Review
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    PLATES_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    GAP_S_FIELD_NUMBER: _ClassVar[int]
    sighting: _query_pb2.Sighting
    similarity: float
    plates: Candidate.Plates
    review: Candidate.Review
    distance_m: float
    gap_s: float
    def __init__(self, sighting: _Optional[_Union[_query_pb2.Sighting, _Mapping]] = ..., similarity: _Optional[float] = ..., plates: _Optional[_Union[Candidate.Plates, str]] = ..., review: _Optional[_Union[Candidate.Review, str]] = ..., distance_m: _Optional[float] = ..., gap_s: _Optional[float] = ...) -> None: ...

class SimilarResponse(_message.Message):
    __slots__ = ("candidates", "subject", "dropped_too_far", "dropped_other_plate", "catching_up", "model", "coverage", "summary")
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    DROPPED_TOO_FAR_FIELD_NUMBER: _ClassVar[int]
    DROPPED_OTHER_PLATE_FIELD_NUMBER: _ClassVar[int]
    CATCHING_UP_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedCompositeFieldContainer[Candidate]
    subject: _query_pb2.Sighting
    dropped_too_far: int
    dropped_other_plate: int
    catching_up: bool
    model: str
    coverage: _query_pb2.Coverage
    summary: str
    def __init__(self, candidates: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ..., subject: _Optional[_Union[_query_pb2.Sighting, _Mapping]] = ..., dropped_too_far: _Optional[int] = ..., dropped_other_plate: _Optional[int] = ..., catching_up: _Optional[bool] = ..., model: _Optional[str] = ..., coverage: _Optional[_Union[_query_pb2.Coverage, _Mapping]] = ..., summary: _Optional[str] = ...) -> None: ...
