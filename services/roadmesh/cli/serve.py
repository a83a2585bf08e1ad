"""`roadmesh serve`."""

import logging
import os
import signal
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from roadmesh.cli import logs
from roadmesh.cli import options as shared
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.mesh.placement import SERVICES, parse_services

_GRACE_S = 15

logger = logging.getLogger(__name__)


def serve(
    services: Annotated[
        str | None,
        typer.Argument(metavar="[SERVICE,...]", help=f"Any of {', '.join(SERVICES)}. All by default."),
    ] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For gRPC; 127.0.0.1:50051 by default.")
    ] = None,
    metrics: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="For Prometheus.")] = None,
    probes: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For liveness and readiness, with no TLS.")
    ] = None,
    console: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For the console; 127.0.0.1:8080 by default.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The mesh that the console calls, if not this.")
    ] = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Runs services in this process until it is stopped. Neighbouring stages are fused."""
    end_on_sigterm(0)
    chosen = shared.settings(config, server, data=data)
    logs.configure(chosen, services or "all")
    try:
        web = chosen.console.overridden(listen=console)
    except InputError:
        raise InputError("--console: should be HOST:PORT") from None
    own = chosen.serve.overridden(listen=listen, metrics=metrics, probes=probes)
    chosen = chosen.model_copy(update={"serve": own, "console": web})
    names = parse_services(services, has_kafka=chosen.kafka is not None)
    if (console or server) and "console" not in names:
        raise InputError(f"{'--console' if console else '--server'} is for the service console; name it too")
    serve_until_stopped(chosen, names, as_json)


def end_on_sigterm(status: int) -> None:
    """As is the default, except for the first process of a container, which would ignore the signal."""
    signal.signal(signal.SIGTERM, lambda *_: os._exit(status))


def serve_until_stopped(chosen: Config, names: Sequence[str], as_json: bool = False, page: str = "") -> None:
    from roadmesh.cli.output import emit
    from roadmesh.mesh.serving import serving

    with serving(chosen, names) as found:
        signals: list[int] = []
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda received, _: signals.append(received))
        if found.address:
            logger.info("Serving %s on %s", ", ".join(n for n in names if n != "console"), found.address)
        if found.console:
            logger.info("The console is at %s%s", chosen.console.url or found.console, page)
        if as_json:
            emit([{"services": list(names), **asdict(found)}], True, ())
            print(end="", flush=True)
        while not signals:
            time.sleep(0.1)
        logger.info("Stopping")
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        watchdog = threading.Timer(chosen.serve.drain_s + _GRACE_S, _give_up)
        watchdog.daemon = True
        watchdog.start()


def _give_up() -> None:
    """A task may be waiting for a server that is down. All that matters is committed or spooled."""
    logger.warning("Not all tasks have ended in time. Their work is done again from the last checkpoint")
    os._exit(0)
