"""Where an alert's index entry and crops lie, and positions in the log."""

from roadmesh.domain.digest import digest
from roadmesh.store.shelves import Place

PER_SLOT = 100
"""An alert's position is its slot's number times this, plus its index there."""


def end_of(number: int) -> int:
    """The position after every alert of a slot."""
    return (number + 1) * PER_SLOT - 1 if number else 0


def index_place(alert_id: str) -> Place:
    """It holds the alert's position."""
    key = digest(alert_id)
    return f"alerts/1/ids/{key[:3]}", key


def crop_place(alert_id: str, index: int) -> Place:
    return f"alerts/1/crops/{digest(alert_id)}", str(index)
