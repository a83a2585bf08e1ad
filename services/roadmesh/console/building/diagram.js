// Nodes with their inputs above and their outputs below. The server has placed them.
const LEAST_ZOOM = 0.7;
const MARGINS_PX = [32, 70];

export default {
  template: `
    <div class="diagram" :class="{ editable, wiring: held }" role="group" aria-label="Graph" @keydown.esc="held = null">
      <div class="sheet" ref="sheet" :style="{ width: size[0] + 'px', height: size[1] + 'px', zoom }"
        @pointermove="follow" @pointerup="drop">
        <svg aria-hidden="true">
          <path v-for="wire in wires" :d="path(wire)" :class="{ near: [wire.source, wire.reader].includes(chosen), bad: !isSound(wire) }" />
          <path v-if="held && pointer" class="loose" :d="curve(place(held.box, 'outputs', held.port.name), pointer)" />
        </svg>
        <div v-for="box in boxes" :key="box.name" class="node" :class="[box.tone, { chosen: box.name === chosen }]"
          :style="{ left: box.top[0] - box.width / 2 + 'px', top: box.top[1] + 'px', width: box.width + 'px', height: node_height + 'px' }">
          <button type="button" class="face" :aria-label="'Node ' + box.name + (box.mark ? ', ' + box.mark : '')"
            :aria-pressed="box.name === chosen" :title="box.name + ': ' + box.caption" @click="$emit('choose', box.name)">
            <span><b>{{ box.name }}</b><em v-if="box.mark" class="badge" :class="box.tone">{{ box.mark }}</em></span>
            <small>{{ box.caption }}</small>
          </button>
          <div v-for="side in ['inputs', 'outputs']" :class="side">
            <span v-for="(port, index) in box[side]">
              <component :is="editable ? 'button' : 'span'" class="port" :title="port.name + ': ' + (port.type || 'unknown type')"
                :class="{ held: isHeld(box, port), fits: side === 'inputs' && fits(box, port) }"
                :aria-label="(side === 'inputs' ? 'Input ' : 'Output ') + port.name + ' of ' + box.name"
                :data-input="side === 'inputs' ? JSON.stringify([box.name, index]) : null"
                @pointerdown="side === 'outputs' && hold(box, port)"
                @click="side === 'inputs' ? join(box, port) : $event.detail || hold(box, port)">{{ port.name }}</component>
            </span>
          </div>
        </div>
      </div>
      <p v-if="editable && boxes.length" class="soft hint" role="status">{{ hint }}</p>
    </div>`,
  props: { boxes: Array, wires: Array, size: Array, chosen: String, editable: Boolean, node_height: Number },
  emits: ["choose", "connect"],
  data: () => ({ held: null, pointer: null, refusal: "", room: [0, 0] }),
  computed: {
    zoom() {
      const fits = this.size.map((px, axis) => (this.room[axis] - MARGINS_PX[axis]) / (px || 1));
      return Math.max(LEAST_ZOOM, Math.min(1, ...fits));
    },
    hint() {
      if (this.refusal) return this.refusal;
      if (this.held) return `Choose an input that takes ${this.held.port.type}. Esc cancels.`;
      return "Drag an output to an input, or click one and then the other.";
    },
  },
  mounted() {
    this.observer = new ResizeObserver(() => {
      // Only the editor's pane on a wide screen has a height of its own. The others grow with the graph.
      const isFixed = this.editable && innerWidth > 900;
      this.room = [this.$el.offsetWidth, isFixed ? this.$el.offsetHeight : Infinity];
    });
    this.observer.observe(this.$el);
  },
  unmounted() {
    this.observer.disconnect();
  },
  methods: {
    box(name) {
      return this.boxes.find((box) => box.name === name);
    },
    place(box, side, name) {
      const share = (box[side].findIndex((port) => port.name === name) + 0.5) / (box[side].length || 1);
      return [box.top[0] + (share - 0.5) * box.width, box.top[1] + (side === "outputs" ? this.node_height + 9 : -9)];
    },
    curve([x1, y1], [x2, y2]) {
      const bend = y2 > y1 ? (y2 - y1) * 0.6 : 60;
      const swing = y2 > y1 ? 0 : 190;
      return `M${x1},${y1}C${x1 + swing},${y1 + bend} ${x2 + swing},${y2 - bend} ${x2},${y2}`;
    },
    path(wire) {
      let from = this.place(this.box(wire.source), "outputs", wire.output);
      let path = "";
      for (const [x, y] of wire.passes) {
        path += `${this.curve(from, [x, y])}v${this.node_height}`;
        from = [x, y + this.node_height];
      }
      return path + this.curve(from, this.place(this.box(wire.reader), "inputs", wire.input));
    },
    isSound(wire) {
      const [source, reader] = [this.box(wire.source), this.box(wire.reader)];
      const given = source.outputs.find((port) => port.name === wire.output).type;
      const taken = reader.inputs.find((port) => port.name === wire.input).type;
      return source.top[1] < reader.top[1] && given && given === taken;
    },
    isHeld(box, port) {
      return this.held?.box.name === box.name && this.held.port === port;
    },
    fits(box, port) {
      return this.held && this.held.box.name !== box.name && this.held.port.type === port.type;
    },
    hold(box, port) {
      if (!this.editable) return;
      this.held = this.isHeld(box, port) ? null : { box, port };
      this.pointer = null;
      this.refusal = "";
    },
    follow(event) {
      if (!this.held) return;
      const sheet = this.$refs.sheet.getBoundingClientRect();
      const scale = this.size[0] / sheet.width;
      this.pointer = [(event.clientX - sheet.left) * scale, (event.clientY - sheet.top) * scale];
    },
    // A touch keeps sending its events to where it began.
    drop(event) {
      const under = document.elementFromPoint(event.clientX, event.clientY)?.closest(".port");
      if (!under) this.held = null;
      if (!under?.dataset.input || !this.held) return;
      const [name, index] = JSON.parse(under.dataset.input);
      this.join(this.box(name), this.box(name).inputs[index]);
    },
    join(box, port) {
      const held = this.held;
      if (!held) return this.$emit("choose", box.name);
      if (this.fits(box, port)) {
        this.$emit("connect", { source: held.box.name, output: held.port.name, reader: box.name, input: port.name });
      } else if (held.box.name === box.name) {
        this.refusal = "Not connected: a node cannot read itself.";
      } else {
        this.refusal = `Not connected: ${held.box.name} gives ${held.port.type}, and ${port.name} takes ${port.type}.`;
      }
      this.held = null;
    },
  },
};
