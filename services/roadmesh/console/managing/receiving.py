"""Takes a browser's files into a temporary folder, as they come."""

import asyncio
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from weakref import WeakValueDictionary

from fastapi import Response
from fastapi.responses import PlainTextResponse
from starlette.requests import ClientDisconnect

from roadmesh.console import frame
from roadmesh.console.visit import Visit

MAX_FILES = 100
MAX_BYTES = 50 * 10**9
_SPARE_BYTES = 10**9
_MAX_NAME_BYTES = 255

_open: "WeakValueDictionary[str, Tray]" = WeakValueDictionary()


class Tray:
    """Its files go when it is emptied, or when neither a page nor an upload holds it any more."""

    def __init__(self, visit: Visit, max_file_bytes: int = MAX_BYTES) -> None:
        self.max_file_bytes = max_file_bytes
        self._folder = tempfile.TemporaryDirectory(prefix="roadmesh-upload-")
        self.folder = Path(self._folder.name)
        self.session = visit.session
        self.ticket = secrets.token_urlsafe()
        self.files = self.bytes = 0
        _open[self.ticket] = self

    def close(self) -> None:
        _open.pop(self.ticket, None)

    def empty(self) -> None:
        self.close()
        self._folder.cleanup()


@frame.route("/upload/file", method="POST")
async def receive(visit: Visit) -> Response:
    request = visit.request
    tray, name = _open.get(request.query_params.get("ticket", "")), request.query_params.get("name", "")
    if tray is None or tray.session is not visit.session:
        return PlainTextResponse("This page has expired. Load it again.", 409)
    is_plain = name.isprintable() and Path(name).name == name.lstrip(".")
    if not (is_plain and 0 < len(name.encode()) <= _MAX_NAME_BYTES):
        return PlainTextResponse("A file's name cannot be used. Rename it.", 400)
    if not (length := request.headers.get("content-length", "")).isdecimal():
        return PlainTextResponse("The file's length is needed.", 411)
    tray.files, tray.bytes = tray.files + 1, tray.bytes + int(length)
    if tray.files > MAX_FILES or tray.bytes > MAX_BYTES:
        return PlainTextResponse(f"An upload may have {MAX_FILES} files and {MAX_BYTES // 10**9} GB.", 413)
    if int(length) > tray.max_file_bytes:
        return PlainTextResponse(f"This file may have at most {tray.max_file_bytes // 2**20} MiB.", 413)
    path = tray.folder / name
    try:
        if shutil.disk_usage(tray.folder).free < int(length) + _SPARE_BYTES:
            return PlainTextResponse("The console has too little free disk for this file. Ask an admin.", 507)
        with path.open("xb") as file:
            async for part in request.stream():
                await asyncio.to_thread(file.write, part)
        # The last resort for a video's start, as it is for `roadmesh process`.
        if (modified := request.query_params.get("modified_ms", "")).isdecimal() and len(modified) < 14:
            os.utime(path, (int(modified) / 1000,) * 2)
    except (OSError, ClientDisconnect):
        path.unlink(missing_ok=True)
        return PlainTextResponse("The file could not be kept. Try again.", 500)
    return Response(status_code=204)
