from roadmesh.v1 import watchlists_pb2 as _watchlists_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchlistHead(_message.Message):
    __slots__ = ("watchlist", "pages", "drafts", "dead", "pruned_ms")
    class Page(_message.Message):
        __slots__ = ("id", "first", "entries", "first_expiry_ms")
        ID_FIELD_NUMBER: _ClassVar[int]
        FIRST_FIELD_NUMBER: _ClassVar[int]
        ENTRIES_FIELD_NUMBER: _ClassVar[int]
        FIRST_EXPIRY_MS_FIELD_NUMBER: _ClassVar[int]
        id: str
        first: str
        entries: int
        first_expiry_ms: int
        def __init__(self, id: _Optional[str] = ..., first: _Optional[str] = ..., entries: _Optional[int] = ..., first_expiry_ms: _Optional[int] = ...) -> None: ...
    class DraftsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFTS_FIELD_NUMBER: _ClassVar[int]
    DEAD_FIELD_NUMBER: _ClassVar[int]
    PRUNED_MS_FIELD_NUMBER: _ClassVar[int]
    watchlist: _watchlists_pb2.Watchlist
    pages: _containers.RepeatedCompositeFieldContainer[WatchlistHead.Page]
    drafts: _containers.ScalarMap[str, int]
    dead: _containers.RepeatedScalarFieldContainer[str]
    pruned_ms: int
    def __init__(self, watchlist: _Optional[_Union[_watchlists_pb2.Watchlist, _Mapping]] = ..., pages: _Optional[_Iterable[_Union[WatchlistHead.Page, _Mapping]]] = ..., drafts: _Optional[_Mapping[str, int]] = ..., dead: _Optional[_Iterable[str]] = ..., pruned_ms: _Optional[int] = ...) -> None: ...

class WatchlistPage(_message.Message):
    __slots__ = ("keys", "plates", "owners", "reasons", "owner_numbers", "reason_numbers", "expires_ms")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    PLATES_FIELD_NUMBER: _ClassVar[int]
    OWNERS_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    OWNER_NUMBERS_FIELD_NUMBER: _ClassVar[int]
    REASON_NUMBERS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    keys: str
    plates: str
    owners: str
    reasons: str
    owner_numbers: _containers.RepeatedScalarFieldContainer[int]
    reason_numbers: _containers.RepeatedScalarFieldContainer[int]
    expires_ms: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, keys: _Optional[str] = ..., plates: _Optional[str] = ..., owners: _Optional[str] = ..., reasons: _Optional[str] = ..., owner_numbers: _Optional[_Iterable[int]] = ..., reason_numbers: _Optional[_Iterable[int]] = ..., expires_ms: _Optional[_Iterable[int]] = ...) -> None: ...
