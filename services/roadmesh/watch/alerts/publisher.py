"""Copies the log of alerts to a Kafka topic, exactly once."""

import threading
from collections.abc import Callable

from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.table import Table
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog

_KEY = "cursor"
_WAIT_S, _POLL_S = 0.5, 0.1


def publish(store: Store, admin: Admin, stop: threading.Event, working: Callable[[], None]) -> None:
    """Alerts and the cursor after them commit together. The last publisher is fenced before that is read."""
    log, topic, state = AlertLog(store), admin.alerts_topic, admin.alerts_state_topic
    admin.create_own(topic, state)
    with Writer(admin.cluster, "alerts") as writer:
        with Table(admin, state) as table:
            table.catch_up()
        position = int(table.values.get(_KEY, b"0"))
        if position > log.end():  # The store has been replaced.
            position = 0
        while not stop.is_set():
            if log.wait(position, _WAIT_S, _POLL_S):
                alerts, position = log.after(position)
                messages = [Message(topic, 0, alert.id, alert.SerializeToString()) for alert in alerts]
                writer.commit([*messages, Message(state, 0, _KEY, b"%d" % position)])
            working()
