// Draws a rectangle or a polygon with a mouse, a pen or a finger.
import { leaflet as L } from "nicegui-leaflet";

const SAME_PX = 10;

const short = (degrees) => +degrees.toFixed(5);
const lat = (degrees) => short(Math.max(-90, Math.min(90, degrees)));
const lon = (degrees) => short(L.Util.wrapNum(degrees, [-180, 180], true));

export class Drawing {
  // `done` gets the area as it is typed, or nothing if the user gives up.
  constructor(map, done) {
    Object.assign(this, { map, done, shape: "", corners: [] });
    this.sketch = L.polygon([], { className: "area sketch", interactive: false });
    // Above the features, so that a click on one of them is a corner too.
    this.glass = L.DomUtil.create("div", "glass", map.getContainer());
    this.glass.hidden = true;
    L.DomEvent.disableClickPropagation(this.glass);
    const at = (event) => map.mouseEventToLatLng(event);
    this.glass.onpointerdown = (event) => (this.glass.setPointerCapture(event.pointerId), this.press(at(event)));
    this.glass.onpointermove = (event) => this.preview(at(event));
    this.glass.onpointerup = (event) => this.release(at(event));
    document.addEventListener("keydown", ({ key }) => this.shape && key === "Escape" && this.end());
  }

  begin(shape) {
    Object.assign(this, { shape, corners: [] });
    this.glass.hidden = !shape;
    this.map.closePopup();
    if (shape) this.sketch.setLatLngs([]).addTo(this.map);
    else this.sketch.remove();
  }

  press(at) {
    if (this.shape === "Rectangle" && !this.corners.length) this.corners.push(at);
  }

  preview(at) {
    if (!this.corners.length) return;
    if (this.shape === "Polygon") return this.sketch.setLatLngs([...this.corners, at]);
    const [first] = this.corners;
    this.sketch.setLatLngs([first, [first.lat, at.lng], at, [at.lat, first.lng]]);
  }

  release(at) {
    const isAt = (corner) => corner && this.map.project(corner).distanceTo(this.map.project(at)) < SAME_PX;
    if (this.shape === "Rectangle") {
      if (this.corners.length && !isAt(this.corners[0])) this.end(this.rectangle(L.latLngBounds(this.corners[0], at)));
    } else if (isAt(this.corners[0]) || isAt(this.corners.at(-1))) this.finish();
    else if (this.shape) (this.corners.push(at), this.preview(at));
  }

  finish() {
    if (this.corners.length >= 3) this.end(this.corners.map((at) => `${lat(at.lat)},${lon(at.lng)}`).join("; "));
  }

  rectangle(box) {
    const [west, east] = box.getEast() - box.getWest() >= 360 ? [-180, 180] : [box.getWest(), box.getEast()];
    return [lat(box.getSouth()), lon(west), lat(box.getNorth()), lon(east)].join(",");
  }

  end(area) {
    this.begin("");
    this.done(area);
  }
}
