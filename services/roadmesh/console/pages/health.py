"""Whether the site keeps up, how long its disk will last, and how well each camera sees."""

from functools import partial
from urllib.parse import urlencode

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from roadmesh.console import frame
from roadmesh.console.managing.camera_card import state_badge
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.refreshing import reload
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import figures, link, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1 import monitor_pb2 as pb

_Quality, _Problem = pb.CameraQuality, pb.Problem
_REFRESH_S, _PAGE = 15, 25
_VIEWS = {
    _Quality.VIEW_UNCHANGED: "Unchanged",
    _Quality.VIEW_CHANGED: "Changed",
    _Quality.VIEW_COVERED: "Covered",
    _Quality.VIEW_MOVING: "Moving camera",
}
_OF_THE_VIEW = (_Problem.KIND_VIEW_CHANGED, _Problem.KIND_VIEW_COVERED)
_GRAVE = (_Problem.KIND_CAMERA_DOWN, *_OF_THE_VIEW)


@frame.page("/health", "Health", "monitor_heart", order=71)
def build(visit: Visit) -> None:
    _Health(visit)


class _Health:
    """The service filters and pages the cameras, so only one page of them is ever sent."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._page = visit, 1
        self._asked = 0
        self._shown: object = None
        self._fault, self._vitals = tag("div").style("display: contents"), tag("div", classes="vitals")
        with tag("section", classes="card stack", aria_label="Cameras' health") as self._card:
            with tag("div", classes="fields"):
                wanted = visit.request.query_params.get("find", "")
                self._find = ui.input("Find a camera", value=wanted, on_change=self._search)
                self._find.props("debounce=300 clearable")
                self._only = ui.checkbox("Only those with a problem", on_change=self._search)
            self._outcome = Outcome()
            tag("p", "Plate width and read rate are of each camera's latest 24 hours of video.", "soft")
        self._outcome.load(self._first_load)

    async def _first_load(self) -> None:
        await self._load()
        with self._card:
            ui.timer(_REFRESH_S, self._refresh, immediate=False)

    async def _search(self) -> None:
        self._page = 1
        await self._refresh()

    async def _turn(self, event: ValueChangeEventArguments[int | None]) -> None:
        self._page = event.value or 1
        await self._refresh()
        self._card.client.run_javascript(f"getHtmlElement({self._card.id}).scrollIntoView()")

    async def _refresh(self) -> None:
        await reload(self._load, self._fault)

    async def _load(self) -> None:
        request = pb.GetHealthRequest(
            find=(self._find.value or "").strip(),
            only_problems=self._only.value,
            offset=(self._page - 1) * _PAGE,
            limit=_PAGE,
        )
        asked = self._asked = self._asked + 1
        first, *pages = await self._visit.collect(self._visit.services.monitor.GetHealth, request)
        if asked != self._asked:
            return
        site, cameras = first.site, [camera for page in pages for camera in page.cameras]
        if not cameras and self._page > 1:  # The list has shrunk.
            self._page = 1
            await self._load()
            return
        with self._vitals.clear():
            _vitals(site)
        # Drawing again would take the reader's focus away.
        shown = site.cameras, site.cameras_found, self._page, [_essence(camera) for camera in cameras]
        if shown != self._shown:
            self._shown = shown
            with self._outcome.clear():
                self._list(site, cameras)

    def _list(self, site: pb.SiteHealth, cameras: list[pb.CameraReport]) -> None:
        if not site.cameras:
            state("videocam_off", "No cameras yet", "Add a camera, or upload a video.")
        elif not cameras and self._only.value:
            state("check_circle", "No problems", "None of these cameras needs attention.")
        elif not cameras:
            state("search_off", "No such camera", "Type a part of its id or its name.")
        with tag("ul", classes="checkups", aria_label="Cameras"):
            for camera in cameras:
                with tag("li"):
                    self._camera(camera)
        if site.cameras_found > _PAGE:
            last = -(-site.cameras_found // _PAGE)
            pages = ui.pagination(1, last, value=self._page, direction_links=True, on_change=self._turn)
            pages.props("max-pages=5 boundary-numbers").classes("pages")

    def _camera(self, camera: pb.CameraReport) -> None:
        health, which = camera.health, urlencode({"camera": camera.health.camera})
        with tag("div", classes="line"):
            link(health.name or health.camera, f"/cameras?{which}")
            state_badge(health)
        figures(*_figures(camera.quality))
        for problem in camera.problems:
            with tag("div", classes=f"note {'bad' if problem.kind in _GRAVE else 'warn'}"):
                with tag("p"):
                    tag("b", f"{problem.summary} ")
                    tag("span", problem.advice)
                if problem.kind in _OF_THE_VIEW and not camera.quality.count_only:
                    picture = tag("img", src=f"/frame?{which}", alt="Its latest picture")
                    picture.on("error", js_handler="(event) => (event.target.style.display = 'none')")
                if problem.kind == _Problem.KIND_VIEW_CHANGED:
                    accept = partial(self._accept, health.camera)
                    ui.button("Accept the new view", on_click=accept).props("outline")

    def _accept(self, camera: str) -> None:
        async def work() -> None:
            await self._visit.call(
                self._visit.services.monitor.AcceptView, pb.AcceptViewRequest(camera=camera)
            )
            await self._refresh()

        with ask().form(f"Accept the new view of {camera}?", "Accept", work):
            tag(
                "p",
                "Later video is compared with it. The camera's masks, zones and lines do not move with it.",
            )


def _figures(quality: pb.CameraQuality) -> list[tuple[str, str]]:
    width = rate = "Counts only" if quality.count_only else "No vehicles yet"
    if quality.vehicles:
        width = f"{quality.plate_px} px"
        rate = f"{quality.read / quality.vehicles:.0%} of {quality.vehicles:,}"
    return [("Plate width", width), ("Read rate", rate), ("View", _VIEWS.get(quality.view, "Not known"))]


def _essence(camera: pb.CameraReport) -> object:
    health = camera.health
    return health.camera, health.name, health.state, _figures(camera.quality), list(camera.problems)


def _vitals(site: pb.SiteHealth) -> None:
    pace = site.pace
    headline = "Falling behind" if pace.behind else "Keeping up" if pace.cameras else "Nothing live"
    _vital("Analysis", headline, pace.summary, pace.problem.advice)
    for disk in site.disks:
        _vital(f"Disk of {disk.name}", _time_left(disk), disk.summary, disk.problem.advice)
    if site.disks_note:
        _vital("Other disks", "Not measured", site.disks_note)
    ailing = site.cameras_with_problems
    headline = f"{ailing:,} with a problem" if ailing else "No problems"
    _vital("Cameras", headline, f"Of {counted(site.cameras, 'camera')}.", is_bad=bool(ailing))


def _time_left(disk: pb.Disk) -> str:
    if not disk.HasField("days_left"):
        return "Not filling up" if disk.HasField("growth_bytes_per_day") else "Still measuring"
    if disk.days_left < 1:
        return "Under a day left" if disk.days_left else "Full"
    return f"{counted(int(disk.days_left), 'day')} left"


def _vital(title: str, headline: str, summary: str, advice: str = "", is_bad: bool = False) -> None:
    with tag("section", classes=f"card stack {'ailing' if advice or is_bad else ''}", aria_label=title):
        tag("h2", title)
        tag("strong", headline)
        tag("p", summary)
        if advice:
            tag("p", advice, "note bad")
