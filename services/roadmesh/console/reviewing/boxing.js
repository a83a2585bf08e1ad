// A box over a picture, in fractions of it. The saved one stays visible under a new one.
const LEAST = 0.02;
const NUDGES = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
const CORNERS = { "Top left": [0, 1], "Top right": [2, 1], "Bottom left": [0, 3], "Bottom right": [2, 3] };

const inside = (share) => +Math.min(Math.max(share, 0), 1).toFixed(4);
const sized = ([x1, y1, x2, y2]) => [Math.min(x1, x2), Math.min(y1, y2), inside(Math.abs(x2 - x1)), inside(Math.abs(y2 - y1))];
const percent = (share) => `${share * 100}%`;

export default {
  template: `
    <div class="stack">
      <div class="boxing" :class="{ editable }" ref="glass" :style="{ '--ratio': ratio }"
        @pointerdown="begin" @pointermove="move" @pointerup="end" @pointercancel="end">
        <img :src="picture" alt="The sighting's picture" draggable="false"
          @load="ratio = $event.target.naturalWidth / $event.target.naturalHeight" />
        <div v-if="saved" class="box saved" role="img" aria-label="The saved box" :style="placed(saved)"></div>
        <template v-if="edges">
          <div class="box" :style="placed(sized(edges))"></div>
          <button v-for="([x, y], name) in corners" type="button" :aria-label="name + ' corner'"
            :style="{ left: percent(edges[x]), top: percent(edges[y]) }"
            @pointerdown.stop="grab($event, [x, y])" @keydown="nudge($event, x, y)"></button>
        </template>
      </div>
      <div v-if="editable" class="line">
        <small class="grow" role="status">{{ edges ? "Drag a corner to adjust the box, and then save." : "Drag a box round the vehicle to correct it." }}</small>
        <q-btn :label="edges ? 'Discard the box' : 'Start a box'" flat dense no-caps color="primary" @click="toggle" />
      </div>
    </div>`,
  props: { picture: String, saved: Array, editable: Boolean },
  emits: ["drawn"],
  data: () => ({ ratio: 1.5, edges: null, before: null, held: null, corners: CORNERS }),
  methods: {
    sized,
    percent,
    placed([left, top, width, height]) {
      return { left: percent(left), top: percent(top), width: percent(width), height: percent(height) };
    },
    at(event) {
      const glass = this.$refs.glass.getBoundingClientRect();
      return [inside((event.clientX - glass.left) / glass.width), inside((event.clientY - glass.top) / glass.height)];
    },
    grab(event, corner) {
      this.before = this.edges && [...this.edges];
      this.held = corner;
      this.$refs.glass.setPointerCapture(event.pointerId);
    },
    begin(event) {
      if (!this.editable || event.button) return;
      this.grab(event, [2, 3]);
      this.edges = [...this.at(event), ...this.at(event)];
    },
    move(event) {
      if (this.held) [this.edges[this.held[0]], this.edges[this.held[1]]] = this.at(event);
    },
    end() {
      if (!this.held) return;
      this.held = null;
      this.settle();
    },
    nudge(event, x, y) {
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      this.before = [...this.edges];
      [x, y].forEach((side, axis) => (this.edges[side] = inside(this.edges[side] + NUDGES[event.key][axis])));
      this.settle();
    },
    toggle() {
      const [x, y, width, height] = this.saved ?? [0.1, 0.1, 0.8, 0.8];
      this.edges = this.edges ? null : [x, y, x + width, y + height];
      this.settle();
    },
    // A click is no box.
    settle() {
      if (this.edges && Math.min(...sized(this.edges).slice(2)) < LEAST) this.edges = this.before;
      if (!this.edges) return this.$emit("drawn", null);
      const [x, y, width, height] = sized(this.edges);
      this.edges = [x, y, x + width, y + height];
      this.$emit("drawn", { x, y, width, height });
    },
  },
};
