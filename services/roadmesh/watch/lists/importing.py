"""An uploaded file, from its bytes to its list."""

import hashlib
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, cast, get_args

from roadmesh.access.caller import caller
from roadmesh.config import Config
from roadmesh.domain.dates import DateOrder
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.domain.table import parse_headings
from roadmesh.domain.times import now_ms, parse_zone
from roadmesh.store.watchlists.drafts import MAX_ENTRIES
from roadmesh.store.watchlists.pages import Entry
from roadmesh.v1 import watchlists_pb2 as pb
from roadmesh.watch.lists.editing import Editor
from roadmesh.watch.lists.sheet import NAMES, Reading, read_entries

MAX_FILE_BYTES = 512 * 2**20
_REJECTIONS_KEPT, _REJECTIONS_QUOTED = 100, 3

Start = pb.ImportWatchlistRequest.Start


def import_file(
    editor: Editor, config: Config, start: Start, parts: Iterable[bytes], received: Callable[[str], None]
) -> pb.ImportWatchlistResponse:
    """`received` is given the file's SHA-256, before anything changes."""
    reading, reply = _reading(start, config), pb.ImportWatchlistResponse()
    _check_size(start.size_bytes)
    with tempfile.TemporaryFile() as file:
        received(_receive(parts, file, start))
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        entries = _tallied(text, reading, start, reply)
        reply.watchlist.CopyFrom(editor.put(start.watchlist, entries, start.replace))
    return reply


def _reading(start: Start, config: Config) -> Reading:
    if start.date_order not in ("", *get_args(DateOrder)):
        raise InputError("the order of dates is dmy or mdy")
    if 0 != start.defaults.expires_ms <= now_ms():
        raise InputError("--expires: that time has passed")
    return Reading(
        owner=start.defaults.owner or caller.get().name,
        reason=start.defaults.reason,
        expires_ms=start.defaults.expires_ms,
        zone=parse_zone(start.timezone) if start.timezone else config.zone,
        date_order=cast(DateOrder | None, start.date_order or None),
        headings=parse_headings(map("=".join, start.headings.items()), NAMES),
    )


def _receive(parts: Iterable[bytes], file: IO[bytes], start: Start) -> str:
    hashed, size = hashlib.sha256(), 0
    for part in parts:
        _check_size(size := size + len(part))
        hashed.update(part)
        try:
            file.write(part)
            file.flush()
        except OSError as error:
            raise UnavailableError(f"the temporary folder cannot hold the file: {error.strerror}") from None
    if size and not start.size_bytes:
        raise InputError("give the file's size_bytes, by which an upload is known to be whole")
    if size != start.size_bytes:
        raise InputError(
            f"{size:,} of the file's {start.size_bytes:,} bytes arrived, so nothing was imported"
        )
    return hashed.hexdigest()


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"a watchlist's file may have {MAX_FILE_BYTES // 2**20} MiB")


def _tallied(
    file: io.TextIOWrapper, reading: Reading, start: Start, reply: pb.ImportWatchlistResponse
) -> Iterator[Entry]:
    def reject(line: int, cause: str) -> None:
        reply.rejected += 1
        if len(reply.rejections) < _REJECTIONS_KEPT:
            reply.rejections.append(f"line {line}: {cause}")

    now, rows, expired = now_ms(), 0, 0
    try:
        for rows, entry in enumerate(read_entries(file, reading, reject), 1):
            if rows > MAX_ENTRIES:
                raise InputError(f"a watchlist may have {MAX_ENTRIES:,} entries")
            expired += entry.expires_ms <= now
            yield entry
        reply.imported, reply.expired = rows - expired, expired
        _check_outcome(start, reply)
    except InputError as error:
        raise InputError(f"{start.file_name or 'the file'}: {error}") from None


def _check_outcome(start: Start, reply: pb.ImportWatchlistResponse) -> None:
    quoted = "".join(f"\n  {rejection}" for rejection in reply.rejections[:_REJECTIONS_QUOTED])
    if reply.rejected and not (reply.imported or reply.expired):
        raise InputError(f"every row was rejected, so nothing has changed{quoted}")
    if start.replace and not start.force and reply.rejected:
        raise InputError(
            f"{counted(reply.rejected, 'row was', 'rows were')} rejected, so nothing was replaced; "
            f"mend the file, or give --force{quoted}"
        )
    if start.replace and not start.force and not reply.imported:
        raise InputError("it has no entry that is in force; give --force to empty the list")
