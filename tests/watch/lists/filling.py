"""Watchlists for tests."""

from contextvars import copy_context

from roadmesh.access.caller import Caller, caller
from roadmesh.v1.access_pb2 import ROLE_ADMIN
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists.editing import Editor
from roadmesh.watch.lists.entries import checked_entry
from roadmesh.watch.lists.expiry import LATEST_MS


def entry(plate, owner="Unit 4", reason="stolen", expires_ms=LATEST_MS):
    return checked_entry(plate, owner, reason, expires_ms)


def fill(store, name, plates, user="ann", replace=False, **settings):
    """`plates` are texts or entries, and `settings` the list's `alerts` and `audience`."""

    def as_user():
        caller.set(Caller(user, ROLE_ADMIN))
        editor = Editor(store)
        if settings:
            editor.set(Watchlist(name=name, **settings))
        return editor.put(name, (entry(one) if isinstance(one, str) else one for one in plates), replace)

    return copy_context().run(as_user)
