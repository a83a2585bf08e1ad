"""Named objects in a folder or a bucket, through obstore."""

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from roadmesh.config.storage import S3, Storage
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import NotFoundError, UnavailableError
from roadmesh.domain.files import sync
from roadmesh.storage.faults import explained, is_absent_object

if TYPE_CHECKING:
    from obstore.store import ClientConfig, S3Credential

_AT_ONCE = 16
_PARTS_AT_ONCE, _PART_BYTES = 4, 8 << 20  # S3 takes 10,000 parts, so an object may have 80 GB.
_DELETES = 1000
_SMALL_BYTES = 1 << 20
_WAIT_S, _PART_WAIT_S = 10, 300  # For a reply, which does not begin until the whole request is sent.


class Blobs:
    """Any thread may call it. Names are like `crops/1a2/b.jpg`. It reaches the storage only when called.

    Every fault of the storage, wrong keys included, is an UnavailableError, so that a writer waits.
    """

    def __init__(self, config: Storage) -> None:
        self.name = f"{config.url} at {config.endpoint}" if config.endpoint else config.url
        self._config = config
        self._folder = None if config.is_bucket else Path(config.url)
        self._opened: dict[int, LocalStore | S3Store] = {}

    @property
    def exists(self) -> bool:
        """False for a folder that the first `put` has yet to make. Reading it is a fault."""
        return not self._folder or self._folder.is_dir()

    def put(self, name: str, content: bytes | Path) -> None:
        """Durable on return, and never seen in part. A file is sent in parts, and not held in memory."""
        wait_s = _PART_WAIT_S if isinstance(content, Path) or len(content) > _SMALL_BYTES else _WAIT_S
        with self._store(writing=True, wait_s=wait_s) as store:
            store.put(name, content, chunk_size=_PART_BYTES, max_concurrency=_PARTS_AT_ONCE)
            if self._folder:  # The library leaves it in the page cache.
                for path in (Path(name), *Path(name).parents):
                    with suppress(FileNotFoundError):  # It has just been deleted.
                        sync(self._folder / path)

    def put_many(self, contents: Mapping[str, bytes | Path]) -> None:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(self.put, contents, contents.values()))

    def get(self, name: str) -> bytes | None:
        try:
            return b"".join(self.read(name))
        except NotFoundError:
            return None

    def read(self, name: str) -> Iterator[bytes]:
        """In parts. Raises NotFoundError if there is no such object."""
        with self._store() as store:
            try:
                yield from map(bytes, store.get(name).stream(_PART_BYTES))
            except FileNotFoundError as error:
                if is_absent_object(error):
                    raise NotFoundError(f"storage {self.name} has no {name}") from None
                raise

    def download(self, name: str, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(self.read(name))
            file.flush()
            os.fsync(file)

    def list(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        """The name and size of all below this folder, in no order."""
        with self._store() as store:
            for page in store.list(prefix or None, chunk_size=_DELETES):
                yield from ((one["path"], one["size"]) for one in page)

    def delete(self, names: Iterable[str]) -> None:
        """They need not exist."""
        for batch in chunks(names, _DELETES):
            with self._store() as store:
                if not self._folder:
                    store.delete(batch)
                    continue
                for name in batch:
                    with suppress(FileNotFoundError):
                        store.delete(name)
                    with suppress(FileNotFoundError):  # What writers left that were killed half way.
                        for attempt in count(1):
                            (self._folder / f"{name}#{attempt}").unlink()

    def check(self) -> None:
        """Writes, reads, lists and deletes a small object."""
        name = f"checks/{secrets.token_hex(8)}"
        self.put(name, b"roadmesh")
        found = self.get(name), name in dict(self.list("checks"))
        self.delete([name])
        if found != (b"roadmesh", True):
            raise UnavailableError(f"storage {self.name}: it does not give back what was just written")

    @contextmanager
    def _store(self, writing: bool = False, wait_s: int = _WAIT_S) -> Iterator[LocalStore | S3Store]:
        try:
            if self._folder and not self.exists:
                if not writing:
                    raise UnavailableError(f"storage {self.name}: there is no such folder; is it mounted?")
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if wait_s not in self._opened:
                opened = LocalStore(self._folder) if self._folder else _bucket(self._config, wait_s)
                self._opened[wait_s] = opened
            yield self._opened[wait_s]
        except (BaseError, OSError) as error:
            raise UnavailableError(f"storage {self.name}: {explained(error, self._config)}") from None


def _bucket(config: Storage, wait_s: int) -> S3Store:
    """The library reads AWS_* variables too. Nothing there may choose another server or other keys."""
    assert config.access_key and config.secret_key
    keys: S3Credential = {
        "access_key_id": config.access_key.get_secret_value(),
        "secret_access_key": config.secret_key.get_secret_value(),
        "token": None,
        "expires_at": None,
    }
    bucket, _, prefix = config.url.removeprefix(S3).partition("/")
    endpoint = config.endpoint or f"https://s3.{config.region}.amazonaws.com"
    server: Any = {"aws_endpoint_url_s3": endpoint, "endpoint": endpoint, "region": config.region}
    client: ClientConfig = {
        "allow_http": endpoint.startswith("http:"),
        "connect_timeout": "3s",
        # A large object may take long, so long as it keeps coming.
        "read_timeout": f"{wait_s}s",
        "timeout": "1h",
    }
    if config.ca:
        client["root_certificate"] = config.ca.read_bytes()
    return S3Store(
        bucket,
        prefix=prefix or None,
        config=server | {"virtual_hosted_style_request": False, "skip_signature": False},
        credential_provider=lambda: keys,
        client_options=client,
        # Its default is three minutes. Stages try again themselves, and a person wants an answer.
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
    )
