"""Finds the videos in a folder, and the camera that each belongs to."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path


def _suffixes(*lines: str) -> frozenset[str]:
    return frozenset(suffix for line in lines for suffix in line.split())


# A broken file with one of these is reported. With any other, it is taken only if it turns out to be a video.
VIDEO_SUFFIXES = _suffixes(
    ".264 .265 .3g2 .3gp .asf .av1 .avi .dav .divx .dv .f4v .flv .h264 .h265 .hevc .ivf .m2t .m2ts .m2v .m4v",
    ".mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .qt .ts .vob .webm .wmv .y4m",
)
GPS_SUFFIXES = _suffixes(".gps .gpx .nma .nmea .srt")
# Pictures, low-resolution proxies, sound and documents: not worth opening.
OTHER_SUFFIXES = _suffixes(
    ".3gf .aac .avif .bmp .db .dng .docx .flac .gif .heic .html .ico .ini .jpeg .jpg .json .lrf .lrv .m3u",
    ".m3u8 .m4a .md .mp3 .mpd .pdf .png .sqlite .svg .thm .tif .tiff .wav .webp .xlsx .xmp .yaml .yml",
    ".zip",
)
_NOT_VIDEO = GPS_SUFFIXES | OTHER_SUFFIXES | {".csv", ".log", ".txt", ".xml"}

_SYSTEM_FOLDERS = {"$recycle.bin", "system volume information", "lost+found", "@eadir", "__macosx"}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_OR_NUMBER = re.compile(
    rf"[-_. ]*\d(?:[-_.:+ \d]|[tzymdh](?![a-z]))*|(?:\d+[-_. ]*)?{_MONTH}[a-z]{{0,6}}[-_., ]*\d{{4}}[-_. \d]*"
    rf"|\d{{4}}[-_. ]*{_MONTH}[a-z]{{0,6}}[-_. \d]*"
)
_CARD_FOLDER = re.compile(
    r"dcim|[1-9]\d\d(?:media|gopro|video|event|apple|canon|andro|_[a-z0-9]{4})|dji_\d{3}|normal|movies?|events?"
    r"|videos?|record(?:ings?|s)?|clips?|emergency|emr|ro|manual|lock(?:ed)?|protected|cardv|blackvue|dav"
    r"|private|avchd|bdmv|stream|m4root|mp_root|teslacam|(?:recent|saved|sentry)clips"
    r"|(?:cont|evt|manual|motion|parking)_rec"
)


def files_in(folder: Path) -> list[Path]:
    """Its own regular files, without the hidden ones. Empty if it cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return sorted(folder / e.name for e in entries if not e.name.startswith(".") and e.is_file())
    except OSError:
        return []


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path | OSError]:
    """The files that may be videos, at any depth, and the error of each folder that cannot be read."""
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield error
        return
    for path in paths:
        if path.name.startswith(".") or path.name.lower() in _SYSTEM_FOLDERS:
            continue
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it is not allowed to look)
            yield from walk(path, above | {real})
        elif path.suffix.lower() not in _NOT_VIDEO:
            yield path


def camera_of(path: Path, named: Path, configured: Container[str]) -> str:
    """For a file that was found in the folder `named`, or is `named` itself."""
    if path == named:
        return _text(path.stem)
    folder = path.parent
    while folder != named and folder.name not in configured and _says_nothing(folder):
        folder = folder.parent
    return _text(Path(os.path.normpath(folder.absolute())).name or "camera")


def _says_nothing(folder: Path) -> bool:
    name = folder.name.lower()
    if name == "parking":  # A dashcam's mode, but also a likely name for a fixed camera.
        beside = (folder.with_name(mode) for mode in ("Normal", "NORMAL", "normal"))
        return bool(_CARD_FOLDER.fullmatch(folder.parent.name.lower())) or any(map(Path.is_dir, beside))
    return bool(_DATE_OR_NUMBER.fullmatch(name) or _CARD_FOLDER.fullmatch(name))


def _text(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which a record cannot."""
    return os.fsencode(name).decode(errors="backslashreplace")
