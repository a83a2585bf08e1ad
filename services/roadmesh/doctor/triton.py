"""Triton: the way to it, and each model that the configuration needs."""

import threading
from collections.abc import Iterator

from roadmesh.config import Config
from roadmesh.doctor import network
from roadmesh.doctor.checks import Check, Finding, failure, ok
from roadmesh.doctor.models import detectors
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference.cache import TEXT_FINDER, TEXT_READER
from roadmesh.inference.triton.models import TritonModels
from roadmesh.inference.triton.network import MEND

_PORT = "See that this is Triton's gRPC port, usually 8001. If it demands a client certificate, give one."
_FILL = "Run `roadmesh models --repository DIR` with this configuration, and restart Triton on that folder."


def check(config: Config) -> Check:
    return Check("triton", lambda: _examine(config), "See that Triton is healthy, in its own log.")


def _examine(config: Config) -> Iterator[Finding]:
    settings = config.triton
    assert settings
    address = settings.address
    if blocked := network.obstacle(address, "triton", settings.tls):
        yield failure("connection", f"{address}: {blocked.found}", blocked.mend)
        return
    models = TritonModels(settings.model_copy(update={"wait_s": 0}), threading.Event())
    try:
        models.check()
    except UnavailableError:
        blocked = None if settings.tls else network.demands_tls(address, "triton")
        found, mend = blocked or ("it does not answer as Triton", _PORT)
        yield failure("connection", f"{address}: {found}", mend)
        return
    yield ok("connection", f"{address} is live")
    for name in (*detectors(config), TEXT_FINDER, TEXT_READER):
        try:
            if name in (TEXT_FINDER, TEXT_READER):
                served = models.text_network(name)[0]
            else:
                served = models.detector(name, config.precision).network
        except InputError as error:
            found = str(error).replace(f"; {MEND}", "")
            yield failure(name, found, _FILL if MEND in str(error) else "Remove `precision`.")
        except UnavailableError as error:
            yield failure(name, str(error), "Wait if it is still loading. Otherwise Triton's log says why.")
        else:
            yield ok(name, f"run by {served.description}")
