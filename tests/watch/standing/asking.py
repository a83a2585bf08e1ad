"""Short ways to add a query and to read what it raised."""

import grpc
import pytest

from roadmesh.store.alerts.log import AlertLog

CARS = 'SELECT Object FROM Data_stream WHERE Object.label = "car"'
RED = 'SELECT Object FROM Data_stream WHERE Object.color = "red"'
ELSEWHERE = (800, 100, 200, 120)


def add(user, name, text, **fields):
    return user.AddQuery(query={"name": name, "text": text, **fields}).query


def alerts(site):
    """All of them, oldest first."""
    return list(AlertLog(site.store).newest_first())[::-1]


def raised(site):
    """Each as its name and the ids of its objects."""
    return [(alert.name, *(one.id for one in alert.objects)) for alert in alerts(site)]


def states(user):
    return {
        query.name: (query.State.Name(query.state).removeprefix("STATE_").lower(), query.detail)
        for query in user.ListQueries().queries
    }


def refusal(call, *arguments, **fields):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **fields)
    return f"{caught.value.code().name}: {caught.value.details()}"
