"""Small parts of pages. Text and attributes reach the browser as data, and never as markup."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement
from nicegui.events import ValueChangeEventArguments

_T = TypeVar("_T")

# A hidden picture that is lazy would never load. Each try is an entry in the audit log, so they are few.
_TRY_AGAIN = """({target: image}) => {
  image.tries = (image.tries ?? 0) + 1;
  if (image.tries > 8) return;
  image.onload = () => (image.hidden = false);
  const again = () => image.isConnected && Object.assign(image, {loading: "eager", src: image.src});
  setTimeout(again, 500 * 2 ** image.tries);
}"""


def tag(name: str, text: str = "", classes: str = "", **attributes: Any) -> ui.element:
    """`aria_label` is aria-label. `.props("…")` parses its text, so users' words must go through here."""
    element = TextElement(tag=name, text=text) if text else ui.element(name)
    element.props.update({key.replace("_", "-"): value for key, value in attributes.items()})
    return element.classes(classes)


def link(text: str, href: str, classes: str = "", **attributes: Any) -> ui.element:
    return tag("a", text, classes, href=href, **attributes)


def icon(name: str) -> ui.element:
    return tag("i", name, "material-icons", aria_hidden="true")


def badge(text: str, tone: str = "") -> ui.element:
    """The tones are good, warn and bad."""
    return tag("span", text, f"badge {tone}")


def picture(address: str, alt: str, is_due: bool = False) -> ui.element:
    """It says so if there is no address, or nothing there. One that is due is asked for again, for 4 min."""
    with tag("div", classes="crop") as box:
        tag("small", "No picture yet" if is_due else "No picture")
        if address:
            image = tag("img", src=address, alt=alt, loading="lazy")
            image.on("error", js_handler="(event) => (event.target.hidden = true)")
            if is_due:
                image.on("error", js_handler=_TRY_AGAIN)
    return box


def figures(*pairs: tuple[str, str]) -> None:
    """Each is a name and its value."""
    with tag("dl", classes="figures"):
        for name, value in pairs:
            with tag("div"):
                tag("dt", name)
                tag("dd", value)


def table(caption: str, *headings: str) -> ui.element:
    """Gives its body, for `row`."""
    with tag("div", classes="scroll", tabindex="0"), tag("table", classes="plain", aria_label=caption):
        with tag("thead"), tag("tr"):
            for heading in headings:
                tag("th", heading, scope="col")
        return tag("tbody")


def row(*cells: str) -> ui.element:
    with tag("tr") as line:
        for cell in cells:
            tag("td", cell)
    return line


def paged(items: Sequence[_T], show: Callable[[Sequence[_T]], object], size: int = 25) -> None:
    """Only one page is in the browser at a time."""

    def turn(event: ValueChangeEventArguments[Any]) -> None:
        with body.clear():
            show(items[(event.value - 1) * size : event.value * size])
        ui.run_javascript(f"getHtmlElement({body.id}).scrollIntoView()")

    with tag("div") as body:
        show(items[:size])
    if len(items) > size:
        pages = ui.pagination(1, -(-len(items) // size), direction_links=True, on_change=turn)
        pages.props("max-pages=5 boundary-numbers").classes("pages")


def sentence(error: object) -> str:
    """The services' messages are written to follow `error: `."""
    text = str(error).strip()
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def typed(field: ui.input) -> str:
    return (field.value or "").strip()


def dotted(*facts: object) -> str:
    """One line of those that are text and not empty, so `has_it and "text"` leaves one out."""
    return " · ".join(fact for fact in facts if isinstance(fact, str) and fact)
