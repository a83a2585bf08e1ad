"""Who may read and change a standing query or a watchlist."""

from roadmesh.access.caller import Caller
from roadmesh.v1.alerts_pb2 import Audience


def is_for(audience: Audience, who: Caller) -> bool:
    return is_managed_by(audience, who) or audience.everyone or who.name in audience.users


def is_managed_by(audience: Audience, who: Caller) -> bool:
    return who.is_admin or who.name == audience.owner


def hide_other_users(audience: Audience, who: Caller) -> None:
    """Who else works on a case is for its owner to know."""
    if not is_managed_by(audience, who):
        audience.users[:] = {who.name} & set(audience.users)
