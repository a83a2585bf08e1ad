"""A removed user's place in the audience of an alert, a standing query or a watchlist."""

from roadmesh.v1.alerts_pb2 import Audience


def names_user(audience: Audience, user: str) -> bool:
    return user == audience.owner or user in audience.users


def strike_user(audience: Audience, user: str) -> None:
    if audience.owner == user:
        audience.owner = ""
    while user in audience.users:
        audience.users.remove(user)
