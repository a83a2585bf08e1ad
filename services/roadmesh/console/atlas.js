// The map of atlas.py.
import { leaflet as L } from "nicegui-leaflet";
import { Drawing } from "/static/drawing.js";
import { graticule, position } from "/static/graticule.js";
import { Scene, text } from "/static/scene.js";

const stylesheet = (href) =>
  new Promise((done) =>
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: done })),
  );

let styled;
// The maps of one page show the same place.
const maps = new Set();
let following = false;

export default {
  template: `
    <div role="region" :aria-label="name">
      <svg width="0" height="0" aria-hidden="true">
        <pattern id="hatch" width="8" height="8" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width="8" height="8" fill="#fff" opacity=".55" /><rect width="1.5" height="8" fill="#7c8794" />
        </pattern>
      </svg>
      <div ref="map" class="sheet"></div>
      <div v-if="drawable" class="tools" role="group" aria-label="Draw an area">
        <button v-for="(symbol, shape) in {Rectangle: 'crop_din', Polygon: 'polyline'}" type="button"
                :aria-pressed="tool === shape" @click="choose(tool === shape ? '' : shape)">
          <i class="material-icons" aria-hidden="true">{{ symbol }}</i>{{ shape }}
        </button>
        <button type="button" v-if="tool === 'Polygon'" @click="drawing.finish()">Finish</button>
        <button type="button" v-if="!tool" @click="useView">This view</button>
        <button type="button" v-if="!tool && (layers.area ?? '[]') !== '[]'" @click="$emit('draw', '')">Clear</button>
      </div>
      <div v-if="tool" class="advice" role="status">
        {{ tool === "Polygon" ? "Click each corner, then the first again." : "Drag, or click two corners." }} Esc cancels.
      </div>
      <div class="caption"><slot></slot></div>
      <div ref="place" class="place"></div>
    </div>`,
  props: {
    name: String,
    tiles: Object,
    layers: Object,
    fits: Number,
    fitted: Array,
    drawable: Boolean,
    resourcePath: String,
  },
  emits: ["pick", "point", "draw"],
  data: () => ({ tool: "" }),
  async mounted() {
    await (styled ??= stylesheet(`${this.resourcePath}/leaflet/leaflet.css`).then(() => stylesheet("/static/map.css")));
    if (!this.$refs.map) return;
    const options = { zoomControl: false, attributionControl: false, zoomSnap: 0.25, minZoom: 1, maxZoom: 20 };
    const still = { zoomAnimation: false, fadeAnimation: false };
    const map = (this.map = L.map(this.$refs.map, { ...options, ...still }).setView([25, 0], 1.5));
    L.control.zoom({ position: "topright" }).addTo(map);
    const { tiles, attribution, max_zoom } = this.tiles;
    if (tiles) L.tileLayer(tiles, { maxNativeZoom: max_zoom, maxZoom: 22 }).addTo(map);
    else graticule(map);
    if (tiles && attribution) {
      L.control.attribution({ prefix: false }).addAttribution(text("span", attribution).outerHTML).addTo(map);
    }
    L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
    this.scene = new Scene(map, (id) => this.$emit("pick", id));
    this.drawing = new Drawing(map, (area) => {
      this.tool = "";
      if (area) this.$emit("draw", area);
    });
    const say = (at) => (this.$refs.place.textContent = position(at));
    map.on("mousemove", (event) => say(event.latlng));
    map.on("click", ({ latlng }) => this.$emit("point", +latlng.lat.toFixed(6), +latlng.wrap().lng.toFixed(6)));
    map.on("moveend", () => (say(map.getCenter()), this.lead()));
    maps.add(map);
    this.observer = new ResizeObserver(() => this.resized());
    this.observer.observe(this.$refs.map);
    this.refresh();
  },
  updated() {
    if (this.scene) this.refresh();
  },
  beforeUnmount() {
    maps.delete(this.map);
    this.observer?.disconnect();
    this.map?.remove();
  },
  methods: {
    refresh() {
      this.scene.set(this.layers);
      if (this.fits !== this.done) this.scene.fit(this.fitted);
      this.done = this.fits;
    },
    resized() {
      this.map.invalidateSize({ animate: false });
      this.scene.refit();
    },
    lead() {
      if (following || !this.$el.offsetWidth) return;
      following = true;
      for (const map of maps) if (map !== this.map) map.setView(this.map.getCenter(), this.map.getZoom(), { animate: false });
      following = false;
    },
    open(pin) {
      this.$el.scrollIntoView({ block: "nearest" });
      this.scene.open(pin);
    },
    choose(shape) {
      this.drawing.begin((this.tool = shape));
    },
    useView() {
      this.$emit("draw", this.drawing.rectangle(this.map.getBounds().pad(-0.05)));
    },
  },
};
