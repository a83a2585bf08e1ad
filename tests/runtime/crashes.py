"""A real log whose process dies at a chosen commit."""

from roadmesh.runtime.sqlite_log import SqliteLog


class Crash(BaseException):
    pass


class DyingLog(SqliteLog):
    def __init__(self, folder, commits):
        super().__init__(folder)
        self._allowed = iter(range(commits))

    def commit(self, *args):
        if next(self._allowed, None) is None:
            raise Crash
        super().commit(*args)
