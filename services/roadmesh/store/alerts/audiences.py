"""Takes a removed user out of alerts' audiences, or a later user of that name would get them."""

from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.audiences import names_user, strike_user


def forget_user(log: AlertLog, name: str) -> None:
    for alert in log.newest_first():
        if names_user(alert.audience, name):
            log.edit(alert, lambda stored: strike_user(stored.audience, name))
