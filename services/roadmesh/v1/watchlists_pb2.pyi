from roadmesh.v1 import alerts_pb2 as _alerts_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Watchlist(_message.Message):
    __slots__ = ("name", "alerts", "audience", "entries", "changed_ms")
    class Alerts(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ALERTS_UNSPECIFIED: _ClassVar[Watchlist.Alerts]
        ALERTS_EXACT: _ClassVar[Watchlist.Alerts]
        ALERTS_NEAR: _ClassVar[Watchlist.Alerts]
        ALERTS_NONE: _ClassVar[Watchlist.Alerts]
    ALERTS_UNSPECIFIED: Watchlist.Alerts
    ALERTS_EXACT: Watchlist.Alerts
    ALERTS_NEAR: Watchlist.Alerts
    ALERTS_NONE: Watchlist.Alerts
    NAME_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    CHANGED_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    alerts: Watchlist.Alerts
    audience: _alerts_pb2.Audience
    entries: int
    changed_ms: int
    def __init__(self, name: _Optional[str] = ..., alerts: _Optional[_Union[Watchlist.Alerts, str]] = ..., audience: _Optional[_Union[_alerts_pb2.Audience, _Mapping]] = ..., entries: _Optional[int] = ..., changed_ms: _Optional[int] = ...) -> None: ...

class WatchlistEntry(_message.Message):
    __slots__ = ("plate", "owner", "reason", "expires_ms")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    plate: str
    owner: str
    reason: str
    expires_ms: int
    def __init__(self, plate: _Optional[str] = ..., owner: _Optional[str] = ..., reason: _Optional[str] = ..., expires_ms: _Optional[int] = ...) -> None: ...

class SetWatchlistRequest(_message.Message):
    __slots__ = ("watchlist",)
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    watchlist: Watchlist
    def __init__(self, watchlist: _Optional[_Union[Watchlist, _Mapping]] = ...) -> None: ...

class SetWatchlistResponse(_message.Message):
    __slots__ = ("watchlist",)
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    watchlist: Watchlist
    def __init__(self, watchlist: _Optional[_Union[Watchlist, _Mapping]] = ...) -> None: ...

class ImportWatchlistRequest(_message.Message):
    __slots__ = ("start", "data")
    class Start(_message.Message):
        __slots__ = ("watchlist", "file_name", "defaults", "timezone", "replace", "date_order", "headings", "size_bytes", "force")
        class HeadingsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: str
            def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
        WATCHLIST_FIELD_NUMBER: _ClassVar[int]
        FILE_NAME_FIELD_NUMBER: _ClassVar[int]
        DEFAULTS_FIELD_NUMBER: _ClassVar[int]
        TIMEZONE_FIELD_NUMBER: _ClassVar[int]
        REPLACE_FIELD_NUMBER: _ClassVar[int]
        DATE_ORDER_FIELD_NUMBER: _ClassVar[int]
        HEADINGS_FIELD_NUMBER: _ClassVar[int]
        SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
        FORCE_FIELD_NUMBER: _ClassVar[int]
        watchlist: str
        file_name: str
        defaults: WatchlistEntry
        timezone: str
        replace: bool
        date_order: str
        headings: _containers.ScalarMap[str, str]
        size_bytes: int
        force: bool
        def __init__(self, watchlist: _Optional[str] = ..., file_name: _Optional[str] = ..., defaults: _Optional[_Union[WatchlistEntry, _Mapping]] = ..., timezone: _Optional[str] = ..., replace: _Optional[bool] = ..., date_order: _Optional[str] = ..., headings: _Optional[_Mapping[str, str]] = ..., size_bytes: _Optional[int] = ..., force: _Optional[bool] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    start: ImportWatchlistRequest.Start
    data: bytes
    def __init__(self, start: _Optional[_Union[ImportWatchlistRequest.Start, _Mapping]] = ..., data: _Optional[bytes] = ...) -> None: ...

class ImportWatchlistResponse(_message.Message):
    __slots__ = ("watchlist", "imported", "rejected", "rejections", "expired")
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    REJECTIONS_FIELD_NUMBER: _ClassVar[int]
    EXPIRED_FIELD_NUMBER: _ClassVar[int]
    watchlist: Watchlist
    imported: int
    rejected: int
    rejections: _containers.RepeatedScalarFieldContainer[str]
    expired: int
    def __init__(self, watchlist: _Optional[_Union[Watchlist, _Mapping]] = ..., imported: _Optional[int] = ..., rejected: _Optional[int] = ..., rejections: _Optional[_Iterable[str]] = ..., expired: _Optional[int] = ...) -> None: ...

class ChangeEntriesRequest(_message.Message):
    __slots__ = ("watchlist", "add", "remove")
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    ADD_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    watchlist: str
    add: _containers.RepeatedCompositeFieldContainer[WatchlistEntry]
    remove: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, watchlist: _Optional[str] = ..., add: _Optional[_Iterable[_Union[WatchlistEntry, _Mapping]]] = ..., remove: _Optional[_Iterable[str]] = ...) -> None: ...

class ChangeEntriesResponse(_message.Message):
    __slots__ = ("watchlist",)
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    watchlist: Watchlist
    def __init__(self, watchlist: _Optional[_Union[Watchlist, _Mapping]] = ...) -> None: ...

class ListWatchlistsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListWatchlistsResponse(_message.Message):
    __slots__ = ("watchlists",)
    WATCHLISTS_FIELD_NUMBER: _ClassVar[int]
    watchlists: _containers.RepeatedCompositeFieldContainer[Watchlist]
    def __init__(self, watchlists: _Optional[_Iterable[_Union[Watchlist, _Mapping]]] = ...) -> None: ...

class ListEntriesRequest(_message.Message):
    __slots__ = ("watchlist", "plate", "limit")
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    watchlist: str
    plate: str
    limit: int
    def __init__(self, watchlist: _Optional[str] = ..., plate: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class ListEntriesResponse(_message.Message):
    __slots__ = ("entries",)
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[WatchlistEntry]
    def __init__(self, entries: _Optional[_Iterable[_Union[WatchlistEntry, _Mapping]]] = ...) -> None: ...

class RemoveWatchlistRequest(_message.Message):
    __slots__ = ("name", "force")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    name: str
    force: bool
    def __init__(self, name: _Optional[str] = ..., force: _Optional[bool] = ...) -> None: ...

class RemoveWatchlistResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
