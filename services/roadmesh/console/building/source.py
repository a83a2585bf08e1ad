"""A pipeline's YAML, with its lines numbered."""

from collections.abc import Iterable

from nicegui import ui


class Source(ui.element, component="source.js"):
    """If it is editable, it raises `typed` with its text once typing pauses, and as it loses the focus."""

    def __init__(self, text: str, editable: bool = False, most_chars: int | None = None) -> None:
        super().__init__()
        self.props.update(first=text, editable=editable, most=most_chars, faults=[], chosen=[])

    def replace(self, text: str) -> None:
        self.run_method("replace", text)

    def highlight(self, faults: Iterable[int], chosen: Iterable[int]) -> None:
        """Lines count from 1."""
        self.props.update(faults=list(faults), chosen=list(chosen))

    def go_to(self, line: int) -> None:
        self.run_method("goTo", line)
