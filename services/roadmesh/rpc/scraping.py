"""The page of metrics that Prometheus reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import prometheus_client

from roadmesh.config.rpc import Serve
from roadmesh.domain.errors import InputError
from roadmesh.rpc.sockets import joined, resolved


def metrics_socket(config: Serve) -> tuple[str, int] | None:
    if config.metrics is None:
        return None
    host, port = resolved(config.metrics, "serve.metrics")
    if not (ip_address(host).is_loopback or config.allow_remote_metrics):
        raise InputError(
            f"serve.metrics: anyone who can reach {config.metrics} could read the metrics, with no key. "
            "Use 127.0.0.1, or say `allow_remote_metrics: true` under serve"
        )
    return host, port


@contextmanager
def serving_metrics(config: Serve) -> Iterator[str | None]:
    """Gives the address, if the configuration has one."""
    if (socket := metrics_socket(config)) is None:
        yield None
        return
    host, port = socket
    try:
        http, _ = prometheus_client.start_http_server(port, host)
    except OSError as error:
        raise InputError(
            f"cannot serve metrics on {joined(host, port)}: {error.strerror}. "
            "Pick another with --metrics or serve.metrics"
        ) from None
    with http:
        try:
            yield joined(host, http.server_port)
        finally:
            http.shutdown()
