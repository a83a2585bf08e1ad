"""Takes a removed user out of alerts' audiences, or a later user of that name would get them."""

from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1.alerts_pb2 import Alert


def forget_user(log: AlertLog, name: str) -> None:
    def without(alert: Alert) -> None:
        alert.audience.users[:] = [user for user in alert.audience.users if user != name]
        if alert.audience.owner == name:
            alert.audience.owner = ""

    for alert in log.newest_first():
        if name in (alert.audience.owner, *alert.audience.users):
            log.edit(alert, without)
