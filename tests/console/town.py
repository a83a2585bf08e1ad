"""The sightings of the shared site: a morning in Wellington, and a ferry that crosses the 180th meridian."""

import io
from itertools import count

from PIL import Image, ImageDraw

from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import parse_time
from roadmesh.index.rows import Row, Source, store_rows
from roadmesh.store.coverage import Recorder
from roadmesh.v1.records_pb2 import Progress

ZONE = "Pacific/Auckland"
START_MS = parse_time("2026-03-02T07:00:00+13:00")
MORNING = f"from=2026-03-02T07:00&to=2026-03-02T10:00&tz={ZONE}"
"""Every camera is down from 08:00 to 09:00, and nothing passes from 09:30."""
AREA = "-41.3,174.76,-41.27,174.79"
MARKUP = """=<img src=x onerror="document.title='pwned'">`${1}`</script>{{7*7}}"""
CAMERAS = {
    "quay": (-41.275, 174.785),
    "terrace": (-41.285, 174.775),
    "basin": (-41.295, 174.785),
    "tunnel": (-41.295, 174.765),
    MARKUP: (-41.275, 174.765),
    "porirua": (-41.13, 174.84),
}
FERRY = {"taveuni": (-16.8, 179.95), "strait": (-16.75, -179.97), "qamea": (-16.77, -179.8)}
ROUTE = ("quay", "terrace", "basin", "tunnel")
COMMUTERS = 30
MARKUP_PLATE = """=<b>'X"1</b>"""
BUS_FIXES = 4000

_MINUTE_MS = 60_000


def fill(store):
    seen = list(sightings())
    store.put(seen, {sighting.id: _crop(sighting) for sighting in seen if sighting.plate != "PARKED1"})
    fixes = (
        Row("BUS1", _at(1440 + n / 10), -41 + n % 200 / 2000, 175 + n / 20_000, "", "bus", "")
        for n in range(BUS_FIXES)
    )
    store_rows(store, fixes, Source("bus.csv", "bus"))
    for camera, (lat, lon) in (CAMERAS | FERRY).items():
        box = {"south": lat, "north": lat, "west": lon, "east": lon, "recording": _recording(camera)}
        spans = [
            Progress.Span(from_ms=_at(60 * hour), to_ms=_at(60 * hour + 60), gap=hour == 1, **box)
            for hour in range(3)
        ]
        Recorder(store, camera, "town", "drawn").add(spans, ended=True)


def _at(minute):
    return START_MS + round(minute * _MINUTE_MS)


def _recording(camera):
    return f"town-{[*CAMERAS, *FERRY].index(camera)}"


def sightings():
    numbers = count()

    def seen(plate, camera, minute, stay_s=4, **facts):
        name, (lat, lon) = f"town-{next(numbers)}", (CAMERAS | FERRY)[camera]
        usual = {"confidence": 0.95, "label": "car", "color": "blue", "direction": "left"}
        return Sighting(
            id=name,
            track=name,
            plate=plate,
            time_ms=_at(minute),
            last_seen_ms=_at(minute) + stay_s * 1000,
            lat=lat,
            lon=lon,
            camera=camera,
            stream="town",
            lineage="drawn",
            recording=_recording(camera),
            **usual | facts,
        )

    for stop, camera in enumerate(ROUTE):
        yield seen("AB12 CDE", camera, 5 + 3 * stop, color="red" if camera == "basin" else "blue")
        yield seen("TAIL 42", camera, 5.2 + 3 * stop, color="black", label="truck")
    yield seen("AB12 CDF", "quay", 50, color="green")
    for number in range(COMMUTERS):
        yield seen(f"KW{number:03}", "quay", 20 + number, color="white")
        yield seen(f"KW{number:03}", "terrace", 22 + number, color="white")
    # The tunnel flows at first, and then few vehicles crawl through.
    for number in range(6):
        yield seen(f"FREE{number}", "tunnel", 30 + number, color="gray")
        yield seen(f"SLOW{number}", "tunnel", 125 + number, stay_s=24, color="gray")
    yield seen("PARKED1", "basin", 1, stay_s=3400, direction="stationary")
    yield seen("TWIN 7", "quay", 130, color="yellow")
    yield seen("TWIN 7", "porirua", 131, color="green", confidence=0.4)
    for stop, camera in enumerate((MARKUP, "terrace", "basin")):
        yield seen(MARKUP_PLATE, camera, 135 + 3 * stop, label=MARKUP.lower())
        yield seen("ESCORT1", camera, 135.1 + 3 * stop)
    yield seen(MARKUP_PLATE, "porirua", 134.5, label=MARKUP.lower())
    for stop, camera in enumerate(FERRY):
        yield seen("FJ180", camera, 2 + 25 * stop)


def _crop(sighting):
    picture, file = Image.new("RGB", (120, 80), "lightgray"), io.BytesIO()
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((10, 15, 110, 70), 12, sighting.color)
    pen.rectangle((30, 48, 90, 62), "white")
    pen.text((60, 55), sighting.plate[:9], "black", anchor="mm")
    picture.save(file, "JPEG")
    return file.getvalue()
