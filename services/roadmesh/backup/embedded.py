"""Copies of the SQLite store."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from roadmesh.backup.crops import MARK
from roadmesh.backup.files import opened, set_journal
from roadmesh.backup.manifest import SITE, STORE
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.files import sync
from roadmesh.domain.times import now_ms

_NAMES = (SITE, STORE)  # The store comes last, since a folder with one counts as a site.


def save(data: Path, folder: Path) -> int:
    """Both files as they were at one instant, for which writers wait. Counts the sightings."""
    with ExitStack() as reading:
        sources = {name: reading.enter_context(opened(data / name)) for name in _NAMES}
        with ExitStack() as writing:
            for name in reversed(_NAMES):  # Searches are audited in the site's file, so it is held the least.
                writing.enter_context(opened(data / name)).execute("BEGIN IMMEDIATE")
            for db in sources.values():
                db.execute("BEGIN")
                db.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for name, db in sources.items():
            with opened(folder / name) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                db.backup(copy)
            db.rollback()
    for name in _NAMES:
        set_journal(folder / name, "DELETE")
        _check_sound(folder / name, data / name)
    with opened(folder / STORE) as db:
        return int(
            db.execute("SELECT count(*) FROM sightings WHERE expires_ms > ?", [now_ms()]).fetchone()[0]
        )


def marked(folder: Path) -> Iterator[tuple[str, int]]:
    """The id and expiry of each sighting in the backup whose crop is in shared storage."""
    query = """
        SELECT id, expires_ms FROM sightings CROSS JOIN crops USING (id)
        WHERE expires_ms > :now AND substr(jpeg, 1, length(:mark)) = :mark"""
    with opened(folder / STORE) as db:
        yield from db.execute(query, {"now": now_ms(), "mark": MARK})


def check_unused(data: Path) -> None:
    """A WAL that is left over would be played into the restored file."""
    if data.exists() and not data.is_dir():
        raise InputError(f"{data}: the data folder must be a folder, and this is a file")
    if found := [path.name for name in _NAMES for path in sorted(data.glob(f"{name}*"))]:
        raise InputError(
            f"{data} is in use: it holds {found[0]}, and a restore overwrites nothing. Stop roadmesh and "
            "move the folder away, or name an empty one with --data"
        )


@contextmanager
def restoring(folder: Path, data: Path) -> Iterator[Path]:
    """Gives a private data folder that holds the backup. Leaving moves its files into `data`."""
    data.mkdir(parents=True, exist_ok=True)
    # Whatever starts meanwhile waits at this lock, rather than make an empty store.
    lock = FileLock((data / STORE).with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{data} is in use: another process is making a store there") from None
    try:
        check_unused(data)
        for abandoned in data.glob(".restoring-*"):
            shutil.rmtree(abandoned)
        with TemporaryDirectory(prefix=".restoring-", dir=data) as name:
            staged = Path(name)
            for file in _NAMES:
                shutil.copyfile(folder / file, staged / file)
                (staged / file).chmod(0o600)
                set_journal(staged / file, "WAL")
            yield staged
            for file in _NAMES:
                sync(staged / file)
            for file in _NAMES:
                (staged / file).rename(data / file)
            sync(data)
    finally:
        lock.release()


def _check_sound(copy: Path, source: Path) -> None:
    with opened(copy) as db:
        try:
            [(verdict,)] = db.execute("PRAGMA quick_check(1)")
        except db.DatabaseError as error:
            verdict = str(error)
    if verdict != "ok":
        raise UnavailableError(f"{source} is damaged, so no backup was made: {verdict.splitlines()[-1]}")
