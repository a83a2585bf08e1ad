"""A really small file system, and what must hold of a data folder that has filled it."""

import errno
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import yaml

from tests.support import COMMAND

PLATES = ["KL482MN", "HD619PA"]
RESERVE_MB = 12


class SmallDisk:
    """A tmpfs in a namespace of its own, which goes with the process that holds it."""

    def __init__(self, folder, holder):
        self.folder, self.config = folder, folder / "site.yaml"
        self.outside = Path(f"/proc/{holder}/root{folder}/disk")
        self.command = ["nsenter", f"--target={holder}", "-U", "-m", "--preserve-credentials", *COMMAND]
        self.configure()

    def configure(self, reserve_mb=RESERVE_MB, **settings):
        usual = {"data": "disk/data", "detector": "background", "ingest": {"reserve_mb": reserve_mb}}
        self.config.write_text(yaml.safe_dump(usual | settings))

    def roadmesh(self, *args):
        return [*self.command, *map(str, args), "--config", str(self.config)]

    def run(self, *args):
        return subprocess.run(self.roadmesh(*args), capture_output=True, text=True)

    @property
    def free_mb(self):
        return shutil.disk_usage(self.outside).free / 1e6

    def fill(self, leaving_mb=0):
        """As another program would."""
        with (self.outside / "other").open("ab", buffering=0) as file:
            try:
                while not leaving_mb or self.free_mb > leaving_mb:
                    file.write(bytes(65536))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def empty(self):
        (self.outside / "other").unlink()

    def copy(self):
        """SQLite would follow the link to the namespace's root, and miss the files."""
        return shutil.copytree(self.outside / "data", self.folder / "copy")


def assert_whole(data):
    files = list(data.glob("*.sqlite"))
    assert {"log.sqlite", "store.sqlite", "site.sqlite"} <= {file.name for file in files}
    for file in files:
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with closing(sqlite3.connect(data / "log.sqlite")) as db:
        topics = {topic for (topic,) in db.execute("SELECT topic FROM partitions")}
    assert any(".sightings." in topic for topic in topics)
    assert not any(".dead." in topic for topic in topics)
