from roadmesh.domain.times import now_ms
from roadmesh.v1.alerts_pb2 import Alert, AlertObject, Audience


def alert(id, plate="AB 123", **fields):
    usual = {"kind": Alert.KIND_QUERY, "name": "red", "summary": f"Alert {id}.", "camera": "gate"}
    usual |= {"time_ms": now_ms(), "audience": Audience(everyone=True)}
    usual["objects"] = [AlertObject(id="7", plate=plate, label="car", sighting=f"seen-{id}")]
    return Alert(id=str(id), **usual | fields)


def read_on(log, position=0):
    """All that follow the position."""
    found = []
    while True:
        alerts, reached = log.after(position)
        if reached == position:
            return found
        found, position = found + alerts, reached


def ids(alerts):
    return [one.id for one in alerts]
