"""The way to the brokers. aiokafka runs on one thread here, and the rest of roadmesh stays synchronous."""

import asyncio
import logging
import ssl
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Self, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.codec import lz4_encode
from aiokafka.errors import KafkaError

from roadmesh.config.kafka import Kafka
from roadmesh.domain.errors import InputError, UnavailableError

T = TypeVar("T")
CALL_S = 20.0
_CLOSE_S = 3.0

# It logs every failed attempt to connect. Failures reach the log once, through Health.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
# Its LZ4 level is 9, with no setting. On video that gains nothing, and took a sixth of ingest's time.
lz4_encode.__defaults__ = (1,)


class Cluster:
    """Any thread may call it. The clients that it starts must only be touched inside `call`."""

    def __init__(self, config: Kafka) -> None:
        self.config = config
        self.name = f"Kafka at {','.join(config.servers)}"
        self._options = client_options(config)
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_report_unless_kafkas)
        self._thread = threading.Thread(target=self._loop.run_forever, name="kafka", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(UnavailableError):
            self.call(_cancel_others(), _CLOSE_S)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def call(self, work: Coroutine[Any, Any, T], timeout_s: float = CALL_S) -> T:
        """aiokafka retries some requests for ever, so every call has a deadline."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(timeout_s)
        except TimeoutError:
            raise UnavailableError(f"{self.name} did not answer in {timeout_s:g} s") from None
        except CancelledError:  # aiokafka cancels what waits on a connection that it closes.
            raise UnavailableError(f"{self.name}: the connection was closed") from None
        except (KafkaError, OSError) as error:
            raise UnavailableError(f"{self.name}: {error}") from error
        finally:
            future.cancel()

    def consumer(self, **options: Any) -> Any:
        """It sees only what is committed, from the earliest record, and commits no offsets."""
        usual = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
        return self._start(AIOKafkaConsumer, usual | {"enable_auto_commit": False} | options)

    def producer(self, transactional_id: str | None = None) -> Any:
        """Starting one with an id fences the id's last holder, and aborts what that left open."""
        options = {"acks": "all", "enable_idempotence": True, "compression_type": "lz4"}
        options |= {"max_batch_size": 256 * 1024, "retry_backoff_ms": 20}
        if transactional_id:
            # Readers wait for a dead producer's open transaction, until it is fenced or this runs out.
            options |= {"transactional_id": transactional_id, "transaction_timeout_ms": int(CALL_S * 1000)}
        return self._start(AIOKafkaProducer, options)

    def admin(self) -> Any:
        return self._start(AIOKafkaAdminClient, {})

    def close(self, client: Any) -> None:
        """Never fails, and does not wait long for a broker that is down."""
        with suppress(UnavailableError):
            self.call(_stop(client), 2 * _CLOSE_S)

    def _start(self, kind: Any, options: dict[str, Any]) -> Any:
        async def start() -> Any:
            client = kind(**self._options | options)
            try:
                await client.start()
            except BaseException:
                await _stop(client)
                raise
            return client

        try:
            return self.call(start())
        except UnavailableError as error:
            if "Unable to bootstrap" not in str(error):
                raise
            # aiokafka drops the cause, which may also be a refused handshake.
            secured = self.config.tls or self.config.username
            hint = ", or it refused these TLS or SASL settings" if secured else ""
            raise UnavailableError(f"{self.name} cannot be reached{hint}") from error


def _report_unless_kafkas(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A failed commit raises once, and leaves its error in other futures too, which asyncio would print."""
    if not isinstance(context.get("exception"), KafkaError):
        loop.default_exception_handler(context)


async def _stop(client: Any) -> None:
    """A producer waits for ever to flush to a broker that is down, so its parts are then closed by hand."""
    stopping = asyncio.ensure_future(client.stop() if hasattr(client, "stop") else client.close())
    stopping.add_done_callback(lambda task: task.cancelled() or task.exception())
    await asyncio.wait([stopping], timeout=_CLOSE_S)
    stopping.cancel()
    if isinstance(client, AIOKafkaProducer):
        if (sending := client._sender.sender_task) is not None:
            sending.cancel()
        await client.client.close()
    elif not stopping.done():
        await client._client.close()


async def _cancel_others() -> None:
    while others := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in others:
            task.cancel()
        await asyncio.wait(others, timeout=0.1)


def client_options(config: Kafka) -> dict[str, Any]:
    options: dict[str, Any] = {"bootstrap_servers": config.servers, "client_id": "roadmesh"}
    if config.tls:
        try:
            options["ssl_context"] = context = ssl.create_default_context(cafile=config.tls.ca)
            if config.tls.certificate:
                context.load_cert_chain(config.tls.certificate, config.tls.key)
        except ssl.SSLError as error:
            raise InputError(f"kafka.tls: its files are not PEM certificates and a key ({error})") from None
    options["security_protocol"] = "SSL" if config.tls else "PLAINTEXT"
    if config.password:
        options["security_protocol"] = f"SASL_{options['security_protocol']}"
        options["sasl_mechanism"], options["sasl_plain_username"] = config.sasl, config.username
        options["sasl_plain_password"] = config.password.get_secret_value()
    return options
