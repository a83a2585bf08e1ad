import socket
from contextlib import contextmanager

from roadmesh.config import Config
from roadmesh.doctor.checks import run_checks
from roadmesh.doctor.plan import checks_for


class Report(list):
    def of(self, status):
        """Each such finding as one line."""
        return [f"{one.subject}: {one.found} -> {one.mend}" for one in self if one.status == status]

    def has(self, status, *words):
        assert any(all(word in line for word in words) for line in self.of(status)), self
        return self

    def fails(self, *words):
        assert len(self.of("failure")) == 1, self
        return self.has("failure", *words)

    def is_sound(self):
        assert self.of("ok"), self
        assert not self.of("failure") + self.of("warning"), self
        return self


def examined(part, only=(), wait_s=90, **settings):
    """The findings of one check, and of those that it starts."""
    config = Config(**{"detector": "background"} | settings)
    checks = [check for check in checks_for(config, only) if check.part == part]
    found = Report(finding for _, finding in run_checks(checks, wait_s))
    assert all(bool(one.mend) == (one.status in ("warning", "failure")) for one in found), found
    return found


def changed(section, **values):
    return section.model_copy(update=values)


@contextmanager
def idle_port(listening=False):
    """It refuses connections, or takes them and says nothing."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listening:
            held.listen()
        yield f"127.0.0.1:{held.getsockname()[1]}"
