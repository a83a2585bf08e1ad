"""Follows the alert log for one page."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing

from roadmesh.console.outcome import explained
from roadmesh.console.visit import NotServedError, Visit
from roadmesh.console.watching.lamp import Lamp
from roadmesh.domain.errors import UnavailableError
from roadmesh.v1 import alerts_pb2 as pb

_FIRST_RETRY_S, _LAST_RETRY_S = 0.5, 5.0


async def follow(
    visit: Visit, request: pb.SubscribeAlertsRequest, lamp: Lamp, take: Callable[[Sequence[pb.Alert]], None]
) -> None:
    """Gives each alert after the request's cursor to `take`, once, until it is cancelled."""
    wait_s = _FIRST_RETRY_S
    while True:
        try:
            async with aclosing(visit.follow(visit.services.alerts.SubscribeAlerts, request)) as messages:
                async for message in messages:
                    lamp.show("good", "Live", "New alerts appear at the top.")
                    request.cursor, wait_s = message.cursor, _FIRST_RETRY_S
                    take(message.alerts)
            raise UnavailableError("the watch service has stopped")
        except Exception as error:
            cause = explained(error)[1]
            if not isinstance(error, UnavailableError | NotServedError):
                lamp.show("bad", "Not connected", f"{cause} Load this page again.")
                return
            lamp.show("bad", "Not connected", f"Trying again, and alerts will catch up. {cause}")
        await asyncio.sleep(wait_s)
        wait_s = min(2 * wait_s, _LAST_RETRY_S)
