// Lines and zones over a picture. Points are fractions of it, and a dragged shape is changed in place.
const NEAR_PX = 8;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const tidy = (point) => point.map((share) => +clamp(share, 0, 1).toFixed(4));
const middle = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
const outline = (shape) => shape.points ?? shape.corners;

export default {
  template: `
    <div class="sketch" :class="{ drawing: tool, editable }" :style="{ '--ratio': ratio }">
      <img v-if="picture" v-show="!isBroken" :src="picture" alt="The camera's picture" @load="fit" @error="isBroken = true" />
      <p v-if="(!picture || isBroken) && !shapes.length && !tool">
        This camera has no recent picture. Send some of its video first, or use another picture of the same view.
      </p>
      <svg ref="glass" aria-label="Drawing" role="group"
        @pointerdown="press" @pointermove="move" @pointerup="release" @pointercancel="drag = null">
        <marker id="flow-head" viewBox="0 0 10 10" refX="13" refY="5" markerWidth="5" markerHeight="5" orient="auto">
          <path d="M0 0L10 5L0 10z" />
        </marker>
        <g v-for="shape in shapes.toReversed()" :class="[shape.points ? 'lines' : 'zones', { chosen: shape === chosen }]"
          @pointerdown="grab($event, shape, [...outline(shape), ...(shape.flow ?? [])])">
          <component v-for="part in ['reach', 'edge', 'ink']" :is="shape.points ? 'polyline' : 'polygon'" :class="part" :points="path(outline(shape))" />
          <polyline v-if="shape.flow?.length" class="flow" :points="path(shape.flow)" />
          <text v-for="[text, [x, y]] in labels(shape)" :x="x" :y="y">{{ text }}</text>
        </g>
        <g v-if="editable && chosen && !tool">
          <circle v-for="(point, index) in halfways" class="handle hollow" v-bind="centre(point)" r="5"
            @pointerdown="insert($event, index + 1, point)" />
          <circle v-for="(point, index) in [...outline(chosen), ...(chosen.flow ?? [])]" class="handle" v-bind="centre(point)" r="7"
            tabindex="0" role="button" :aria-label="'Point ' + (index + 1)"
            @pointerdown="grab($event, chosen, [point])" @dblclick="drop(index)" @keydown="nudge($event, point, index)" />
        </g>
        <g v-if="draft.length" :class="tool" class="draft">
          <polyline v-for="part in tool === 'flow' ? ['flow'] : ['edge', 'ink']" :class="part" :points="path([...draft, pointer])" />
          <circle v-for="point in draft" class="handle" v-bind="centre(point)" r="5" />
        </g>
      </svg>
    </div>`,
  props: { picture: String, shapes: Array, chosen: Object, tool: String, editable: Boolean, most: Number },
  emits: ["choose", "drawn", "cancel"],
  data: () => ({ ratio: 16 / 9, size: [1, 1], draft: [], pointer: [0, 0], drag: null, isBroken: false }),
  computed: {
    halfways() {
      const points = outline(this.chosen);
      const ends = this.chosen.points ? points.slice(1) : [...points.slice(1), points[0]];
      return points.length < this.most ? ends.map((end, index) => middle([points[index], end])) : [];
    },
  },
  watch: {
    tool(tool) {
      this.draft = [];
      if (!tool) return;
      // Or Enter would press the tool's button again.
      document.activeElement.blur();
      this.$el.scrollIntoView({ block: "nearest" });
    },
  },
  mounted() {
    new ResizeObserver(([{ contentRect }]) => (this.size = [contentRect.width, contentRect.height])).observe(this.$el);
    addEventListener("keydown", ({ key, target }) => {
      if (!this.tool || target.matches("input")) return;
      if (key === "Escape") this.$emit("cancel");
      if (key === "Enter") this.finish();
      if (key === "Backspace") this.draft.pop();
    });
  },
  methods: {
    outline,
    fit({ target }) {
      [this.ratio, this.isBroken] = [target.naturalWidth / target.naturalHeight, false];
    },
    pixels([x, y]) {
      return [x * this.size[0], y * this.size[1]];
    },
    path(points) {
      return points.map(this.pixels).join(" ");
    },
    centre(point) {
      const [cx, cy] = this.pixels(point);
      return { cx, cy };
    },
    isNear(a, b) {
      return Math.hypot(...this.pixels([a[0] - b[0], a[1] - b[1]])) < NEAR_PX;
    },
    labels(shape) {
      const [width, height] = this.size;
      const inside = (text, [x, y]) => {
        const half = 4 * text.length + 4;
        return [text, [clamp(x, half, width - half), clamp(y, 10, height - 10)]];
      };
      const points = outline(shape).map(this.pixels);
      const [x, y] = points.reduce((top, point) => (point[1] < top[1] ? point : top));
      const name = inside(shape.name, [x, y - 16]);
      if (!shape.points) return [name];
      const [a, b] = points.slice(Math.floor((points.length - 2) / 2));
      const [midX, midY] = middle([a, b]);
      const angle = Math.atan2(b[1] - a[1], b[0] - a[0]);
      const side = (text, away) => inside(text, [midX - away * Math.sin(angle), midY + away * Math.cos(angle)]);
      return [name, side("L", -18), side("R", 18)];
    },
    at({ clientX, clientY }) {
      const { left, top, width, height } = this.$refs.glass.getBoundingClientRect();
      return tidy([(clientX - left) / width, (clientY - top) / height]);
    },
    press(event) {
      if (event.button) return;
      if (!this.tool) return this.$emit("choose", null);
      this.$refs.glass.setPointerCapture(event.pointerId);
      this.pointer = this.at(event);
      // The second click of a double click lands on the last point.
      const ends = this.tool === "zones" ? [this.draft[0], this.draft.at(-1)] : [this.draft.at(-1)];
      if (this.draft.length && ends.some((end) => this.isNear(end, this.pointer))) return this.finish();
      this.draft.push(this.pointer);
      if (this.draft.length === (this.tool === "flow" ? 2 : this.most)) this.finish();
    },
    move(event) {
      this.pointer = this.at(event);
      if (!this.drag) return;
      const { points, were, from } = this.drag;
      const shift = [0, 1].map((axis) => {
        const shares = were.map((point) => point[axis]);
        return clamp(this.pointer[axis] - from[axis], -Math.min(...shares), 1 - Math.max(...shares));
      });
      points.forEach((point, index) => point.splice(0, 2, ...tidy(were[index].map((share, axis) => share + shift[axis]))));
    },
    release(event) {
      this.drag = null;
      if (this.tool === "zones" || this.draft.length !== 1 || this.isNear(this.draft[0], this.at(event))) return;
      this.draft.push(this.at(event));
      this.finish();
    },
    finish() {
      if (this.draft.length < (this.tool === "zones" ? 3 : 2)) return;
      this.$emit("drawn", this.draft.splice(0));
    },
    grab(event, shape, points) {
      if (this.tool || event.button) return;
      event.stopPropagation();
      // The click that chooses a shape must not shift it.
      if (shape !== this.chosen || !this.editable) return this.$emit("choose", shape);
      event.target.setPointerCapture(event.pointerId);
      this.drag = { points, were: points.map((point) => [...point]), from: this.at(event) };
    },
    insert(event, index, point) {
      outline(this.chosen).splice(index, 0, tidy(point));
      this.grab(event, this.chosen, [outline(this.chosen)[index]]);
    },
    drop(index) {
      const points = outline(this.chosen);
      if (points.length > (this.chosen.points ? 2 : 3)) points.splice(index, 1);
    },
    nudge(event, point, index) {
      if (event.key === "Delete") return this.drop(index);
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      const step = event.shiftKey ? 0.02 : 0.002;
      point.splice(0, 2, ...tidy(point.map((share, axis) => share + step * NUDGES[event.key][axis])));
    },
  },
};
