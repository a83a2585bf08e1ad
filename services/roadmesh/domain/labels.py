"""What an object is called."""

from roadmesh.v1 import records_pb2 as pb

TYPE_OF_LABEL: dict[str, pb.ObjectType] = {
    "person": pb.PERSON_FULL_BODY,
    "car": pb.CAR,
    "truck": pb.TRUCK,
    "bus": pb.BUS,
    "motorcycle": pb.MOTORCYCLE,
    "bicycle": pb.BICYCLE,
    "vehicle": pb.VEHICLE,
}
LABEL_OF_TYPE = {object_type: label for label, object_type in TYPE_OF_LABEL.items()}

_NOT_VEHICLES = frozenset(
    {"person", "people", "pedestrian", "person_sitting", "bicycle", "bike", "cycle", "cyclist"}
)
_STYLES = {
    "car": (
        *("sedan", "saloon", "hatchback", "suv", "wagon", "estate", "coupe", "convertible", "minivan", "mpv"),
        *("taxi", "passenger car"),
    ),
    "truck": ("lorry", "big truck", "pickup", "pickup truck", "hgv"),
    "bus": ("coach", "minibus"),
    "motorcycle": ("motorbike", "moped", "scooter"),
}


def is_vehicle(label: str | None) -> bool:
    """People and bicycles are not vehicles. Anything else is, and so is an object with no label."""
    return (label or "").strip().lower() not in _NOT_VEHICLES


def labels_like(word: str) -> frozenset[str]:
    """The labels that a search for this type finds. Other readers name body styles, and a sedan is a car."""
    word = " ".join(word.lower().split())
    return frozenset({word, *_STYLES.get(word, ())})
