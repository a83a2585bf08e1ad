// Draws the features of atlas.py. Leaflet takes a string for HTML, so it is given only elements.
import { leaflet as L } from "nicegui-leaflet";

const MOST_PINS = 600;
const PIN_PX = 12;
const ARROW_EVERY_PX = 110;
const MOST_ARROWS = 60;
const LABEL_PX = [34, 18];

export function text(tag, words, className = "") {
  return Object.assign(document.createElement(tag), { textContent: words ?? "", className });
}

function popup({ title, lines = [], image }) {
  const body = text("div", "", "popup");
  body.append(text("strong", title), ...lines.map((line) => text("div", line)));
  if (image) {
    const picture = Object.assign(text("img"), { src: image, alt: `Picture: ${title}` });
    picture.onerror = () => picture.replaceWith(text("em", "No picture is kept."));
    body.append(picture);
  }
  return body;
}

const icon = (html, className) => L.divIcon({ html, className, iconSize: [0, 0] });
const eastOf = (west, east) => (east < west ? east + 360 : east);

function positions({ at, through, corners, edges }) {
  if (!edges) return at ? [at] : (through ?? corners ?? []);
  const [south, west, north, east] = edges;
  return [0, 0.25, 0.5, 0.75, 1].map((share, i) => [i ? north : south, west + share * (eastOf(west, east) - west)]);
}

// The middle of the narrowest band of longitude that holds them all, which may cross the 180th meridian.
function middle(points) {
  const lons = Float64Array.from(points, ([, lon]) => L.Util.wrapNum(lon, [-180, 180], true)).sort();
  let [widest, centre] = [lons[0] + 360 - lons.at(-1), (lons[0] + lons.at(-1)) / 2];
  for (let i = 1; i < lons.length; i++) {
    if (lons[i] - lons[i - 1] > widest) [widest, centre] = [lons[i] - lons[i - 1], (lons[i] + lons[i - 1]) / 2 + 180];
  }
  return centre;
}

export class Scene {
  constructor(map, pick) {
    Object.assign(this, { map, pick, anchor: 0, layers: new Map(), marks: L.layerGroup().addTo(map), pins: new Map() });
    map.on("moveend", () => this.mark());
    for (const type of ["pointerdown", "wheel", "keydown"]) {
      map.getContainer().addEventListener(type, () => (this.bounds = null), { capture: true, passive: true });
    }
  }

  set(layers) {
    let changed = false;
    for (const [name, source] of Object.entries(layers)) {
      const old = this.layers.get(name);
      if (old?.source === source) continue;
      old?.shapes.remove();
      if (name === "answer") this.map.closePopup();
      this.layers.set(name, this.draw({ source, features: JSON.parse(source) }));
      changed = true;
    }
    if (changed) this.mark();
  }

  fit(names) {
    const points = names.flatMap((name) => this.layers.get(name)?.features.flatMap(positions) ?? []);
    if (!points.length) return;
    this.map.closePopup();
    const anchor = middle(points);
    const moved = Math.abs(anchor - this.anchor) > 45;
    if (moved) {
      this.anchor = anchor;
      this.pins.forEach((marker) => marker.remove());
      this.pins.clear();
      this.layers.forEach((layer) => (layer.shapes.remove(), this.draw(layer)));
    }
    this.bounds = L.latLngBounds(points.map((point) => this.near(point)));
    this.refit();
  }

  // Until the user moves the map, it stays fitted as its size changes.
  refit() {
    const size = this.map.getSize();
    // Where there is room, enough for the pop-up of the outermost pin.
    const side = size.x > 640 ? 140 : size.x / 12;
    const legend = this.map.getContainer().parentElement.querySelector(".caption").offsetHeight;
    const room = { paddingTopLeft: [side, Math.min(76, size.y / 4)], paddingBottomRight: [side, 32 + legend] };
    if (this.bounds && size.x) this.map.fitBounds(this.bounds, { ...room, maxZoom: 18, animate: false });
  }

  open(pin, at = this.near(pin.at)) {
    this.bounds = null;
    if (!this.map.getBounds().contains(at)) this.map.panTo(at, { animate: false });
    this.map.openPopup(popup(pin), at, { offset: [0, -2], minWidth: pin.image ? 220 : 120, autoPanPaddingTopLeft: [10, 56] });
  }

  near([lat, lon], to = this.anchor) {
    return L.latLng(lat, lon + 360 * Math.round((to - lon) / 360));
  }

  box([south, west, north, east]) {
    const half = (eastOf(west, east) - west) / 2;
    const centre = this.near([0, west + half]).lng;
    return L.latLngBounds([south, centre - half], [north, centre + half]);
  }

  draw(layer) {
    layer.shapes = L.layerGroup().addTo(this.map);
    for (const feature of layer.features) {
      if (feature.at) continue;
      const style = { className: feature.kind, weight: feature.width ?? 1, interactive: !!feature.title };
      const path = feature.edges ? null : positions(feature).map((point) => this.near(point));
      const shape = feature.edges
        ? L.rectangle(this.box(feature.edges), style)
        : (feature.corners ? L.polygon : L.polyline)(path, style);
      shape.on("click", (event) => this.clicked(feature, event.latlng)).addTo(layer.shapes);
    }
    return layer;
  }

  clicked(feature, at) {
    if (feature.title) this.open(feature, at);
    if (feature.id) this.pick(feature.id);
  }

  // Pins, labels and arrows are made only for what is in view and has room, so any number stays quick.
  mark() {
    this.marks.clearLayers();
    const view = this.map.getBounds().pad(0.1);
    const [kept, labels] = [new Map(), []];
    for (const { features } of this.layers.values()) {
      const taken = new Set();
      let before = null;
      const arrows = { left: MOST_ARROWS };
      for (const feature of features) {
        if (feature.through) this.arrows(feature, view, arrows);
        if (feature.edges && feature.label) this.label(feature, view);
        const at = feature.at && this.near(feature.at);
        if (!at || taken.size >= MOST_PINS || !view.contains(at)) continue;
        const pixel = this.map.project(at);
        const spot = `${pixel.divideBy(PIN_PX).round()} ${feature.kind}`;
        if (taken.has(spot)) continue;
        taken.add(spot);
        const marker = this.pins.get(feature) ?? this.pin(feature, at);
        kept.set(feature, marker);
        if (feature.glyph) {
          // A trip that ends where it began must show both ends.
          marker.getElement().classList.toggle("aside", !!before && pixel.distanceTo(before) < 2 * PIN_PX);
          before = pixel;
        }
        if (!feature.label) continue;
        const half = 6 + 3.2 * Math.min(feature.label.length, 28);
        const room = L.bounds(pixel.subtract([half, 0]), pixel.add([half, 15]));
        if (/first|last/.test(feature.kind)) continue;
        const crowded = labels.length > 60 || labels.some((other) => other.intersects(room));
        marker.getElement().classList.toggle("crowded", crowded);
        if (!crowded) labels.push(room);
      }
    }
    this.pins.forEach((marker, feature) => kept.has(feature) || marker.remove());
    this.pins = kept;
  }

  pin(feature, at) {
    const body = text("div");
    body.append(text("b", feature.glyph), text("span", feature.label));
    const options = { icon: icon(body, `pin ${feature.kind ?? ""}`), keyboard: !!feature.glyph };
    const marker = L.marker(at, options).addTo(this.map);
    marker.getElement().setAttribute("aria-label", feature.title ?? feature.label ?? "");
    marker.on("click", () => this.clicked(feature, at));
    return marker.on("keypress", ({ originalEvent }) => originalEvent.key === "Enter" && this.clicked(feature, at));
  }

  label({ edges, label, kind }, view) {
    const box = this.box(edges);
    if (!view.intersects(box)) return;
    const size = this.map.project(box.getSouthEast()).subtract(this.map.project(box.getNorthWest()));
    if (size.x >= LABEL_PX[0] && size.y >= LABEL_PX[1]) this.note(box.getCenter(), text("span", label), `tally ${kind}`);
  }

  arrows({ through, kind }, view, budget) {
    let [from, run] = [null, ARROW_EVERY_PX / 2];
    for (const point of through) {
      if (budget.left <= 0) return;
      const to = this.map.project(this.near(point));
      const length = from ? to.distanceTo(from) : 0;
      if ((run += length) >= ARROW_EVERY_PX && length > 8) {
        const at = this.map.unproject(from.add(to.subtract(from).multiplyBy(0.6)));
        if (view.contains(at)) {
          const arrow = text("span");
          arrow.style.rotate = `${Math.atan2(to.y - from.y, to.x - from.x)}rad`;
          this.note(at, arrow, `arrow ${kind}`);
          [run, budget.left] = [0, budget.left - 1];
        }
      }
      from = to;
    }
  }

  note(at, element, className) {
    L.marker(at, { icon: icon(element, className), interactive: false, keyboard: false }).addTo(this.marks);
  }
}
