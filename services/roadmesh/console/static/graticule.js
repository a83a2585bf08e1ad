// Lines of latitude and longitude, for a map with no tiles.
import { leaflet as L } from "nicegui-leaflet";
import { text } from "./scene.js";

const STEPS = [1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 90];
const APART_PX = 110;

const wrapped = (lon) => L.Util.wrapNum(lon, [-180, 180], true);
const degrees = (value, digits, [plus, minus]) => `${Math.abs(value).toFixed(digits)}°${value < 0 ? minus : plus}`;

export const position = ({ lat, lng }) => `${lat.toFixed(5)}, ${wrapped(lng).toFixed(5)}`;

export function graticule(map) {
  map.createPane("graticule").style.zIndex = 250;
  const lines = L.layerGroup().addTo(map);
  const options = { pane: "graticule", interactive: false, keyboard: false };

  function rule(from, to, pixels, names, ends) {
    const step = STEPS.find((step) => (step / (to - from)) * pixels >= APART_PX) ?? 90;
    const digits = Math.max(0, -Math.floor(Math.log10(step)));
    for (let i = Math.ceil(from / step); i * step <= to; i++) {
      const [line, html] = [ends(i * step), text("span", degrees(wrapped(i * step), digits, names))];
      L.polyline(line, { ...options, className: "rule" }).addTo(lines);
      L.marker(line[0], { ...options, icon: L.divIcon({ html, className: `degrees ${names}`, iconSize: [0, 0] }) }).addTo(lines);
    }
  }

  function draw() {
    lines.clearLayers();
    const [view, size] = [map.getBounds(), map.getSize()];
    const [south, west, north, east] = [view.getSouth(), view.getWest(), view.getNorth(), view.getEast()];
    if (!size.x || !size.y) return;
    rule(Math.max(south, -85), Math.min(north, 85), size.y, "NS", (lat) => [[lat, west], [lat, east]]);
    rule(west, east, size.x, "EW", (lon) => [[south, lon], [north, lon]]);
  }
  map.on("moveend", draw);
  draw();
}
