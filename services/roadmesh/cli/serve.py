"""`roadmesh serve`."""

import logging
import os
import signal
import threading
import time
from typing import Annotated

import typer

from roadmesh.cli import options as shared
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
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Runs services in this process until it is stopped. Neighbouring stages are fused."""
    from roadmesh.cli.output import emit
    from roadmesh.mesh.serving import serving

    chosen = shared.settings(config, data=data)
    chosen = chosen.model_copy(update={"serve": chosen.serve.overridden(listen=listen, metrics=metrics)})
    names = parse_services(services, has_kafka=chosen.kafka is not None)
    with serving(chosen, names) as server:
        signals: list[int] = []
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda received, _: signals.append(received))
        logger.info("Serving %s on %s", ", ".join(names), server.address)
        if as_json:
            emit(
                [{"services": names, "address": server.address, "metrics": server.metrics_address}], True, ()
            )
            print(end="", flush=True)
        while not signals:
            time.sleep(0.1)
        logger.info("Stopping")
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # A task may be waiting for a server that is down. All that matters is committed or spooled.
        watchdog = threading.Timer(chosen.serve.drain_s + _GRACE_S, os._exit, [0])
        watchdog.daemon = True
        watchdog.start()
