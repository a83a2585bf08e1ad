"""What a camera sees, frame by frame, and the truth about it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from roadmesh.demo.car import draw_car, plate_corners, silhouette
from roadmesh.demo.lens import HEIGHT, WIDTH, Lens
from roadmesh.demo.street import Street
from roadmesh.demo.town import VEHICLES, Camera, Vehicle, instant_ms
from roadmesh.domain.boxes import Floats, Image

FPS = 10
LEGIBLE_PX = 60


@dataclass(frozen=True)
class Pass:
    """One vehicle's time in one camera's view."""

    camera: str
    vehicle: Vehicle
    first_ms: int
    last_ms: int
    plate_px: float
    """The widest that its plate was while wholly in view."""

    @property
    def legible(self) -> bool:
        return self.plate_px >= LEGIBLE_PX


def frame_times_s(camera: Camera) -> list[float]:
    return [camera.start_s + number / FPS for number in range(camera.duration_s * FPS)]


def frames(camera: Camera) -> Iterator[Image]:
    lens = Lens(camera.mount)
    street = Street(lens)
    empty = street.draw(camera.place_m)
    for time_s in frame_times_s(camera):
        image = street.draw(camera.along_m(time_s)) if camera.kind == "dashcam" else empty.copy()
        for vehicle, place, _ in _in_view(camera, lens, time_s):
            draw_car(image, lens, vehicle, place)
        yield cv2.GaussianBlur(image, (3, 3), 0.6)


def passes(camera: Camera) -> list[Pass]:
    """Every vehicle of which any part shows in the camera's recording."""
    lens = Lens(camera.mount)
    views: dict[Vehicle, list[tuple[int, float]]] = {}
    for time_s in frame_times_s(camera):
        present = _in_view(camera, lens, time_s)
        nearest = np.zeros((HEIGHT, WIDTH), np.uint8)
        for number, (_, _, outline) in enumerate(present, 1):
            cv2.fillConvexPoly(nearest, outline, (number,))
        for number, (vehicle, place, _) in enumerate(present, 1):
            if (nearest == number).any():
                corners = lens.project(plate_corners(lens, place))
                inside = ((corners >= 0) & (corners < (WIDTH, HEIGHT))).all()
                clear = inside and all(nearest[int(y), int(x)] == number for x, y in corners)
                width = float(np.linalg.norm(corners[1] - corners[0])) if clear else 0.0
                views.setdefault(vehicle, []).append((instant_ms(time_s), width))
    return [
        Pass(camera.name, vehicle, seen[0][0], seen[-1][0], max(width for _, width in seen))
        for vehicle, seen in views.items()
    ]


def _in_view(camera: Camera, lens: Lens, time_s: float) -> list[tuple[Vehicle, Floats, Image]]:
    """The vehicles ahead of the camera, farthest first, each with its place and its outline."""
    ahead = []
    for vehicle in VEHICLES:
        if (along_m := vehicle.along_m(time_s)) is not None:
            place = np.array([along_m - camera.along_m(time_s), vehicle.lane_m, 0])
            if (outline := silhouette(lens, place)) is not None:
                ahead.append((vehicle, place, outline))
    return sorted(ahead, key=lambda car: -abs(car[1][0]))
