import Sketch from "/static/sketch.js";

const OFF = {
  lines: { alert_left_to_right: false, alert_right_to_left: false },
  zones: { flow: [], stopped_after_s: null },
};
const HINTS = {
  lines: "Drag across the road, or click each point and double-click the last. Esc cancels.",
  zones: "Click each corner, and double-click the last. Esc cancels.",
  flow: "Drag the way that traffic should go. Esc cancels.",
  "": "Click a shape to change it. Drag it or its points; a hollow point adds one, and a double click removes one.",
};
const STOPPED_S = 30;

function filled(layout) {
  const all = (kind) => layout[kind].map((shape) => JSON.parse(JSON.stringify({ ...OFF[kind], ...shape })));
  return { ...layout, lines: all("lines"), zones: all("zones") };
}

export default {
  components: { Sketch },
  template: `
    <div class="split layout">
      <form class="card stack" aria-label="Zones and lines" @submit.prevent="save">
        <div v-if="editable" class="line">
          <q-btn v-for="(label, kind) in { lines: 'Draw a line', zones: 'Draw a zone' }" :label="label" class="grow"
            v-bind="button" :outline="tool !== kind" :aria-pressed="tool === kind"
            :disable="now[kind].length >= limits[kind]" @click="pick(kind)" />
        </div>
        <p v-else class="note">Only the camera's owner, or an admin, may change these.</p>
        <p v-if="!shapes.length" class="soft">
          A line counts what crosses it, each way. A zone can alert on wrong-way and stopped vehicles, and queries can name it.
        </p>
        <ul class="list" aria-label="Shapes">
          <li v-for="shape in shapes" :class="{ chosen: shape === chosen }">
            <button type="button" class="shape" :aria-expanded="shape === chosen" @click="choose(shape === chosen ? null : shape)">
              <i :class="kind(shape)"></i><b>{{ shape.name }}</b><small>{{ summary(shape) }}</small>
            </button>
            <template v-if="editable && shape === chosen">
              <q-input v-model="shape.name" label="Name" v-bind="field" :maxlength="limits.name" required />
              <template v-if="shape.points">
                <q-checkbox v-model="shape.alert_left_to_right" label="Alert on a vehicle from L to R" dense />
                <q-checkbox v-model="shape.alert_right_to_left" label="Alert on a vehicle from R to L" dense />
              </template>
              <template v-else>
                <q-checkbox :model-value="shape.flow.length > 0 || tool === 'flow'" @update:model-value="setOneWay"
                  label="Alert on a vehicle going the wrong way" dense />
                <q-checkbox :model-value="shape.stopped_after_s !== null" @update:model-value="setNoStopping"
                  label="Alert on a stopped vehicle" dense />
                <q-input v-if="shape.stopped_after_s !== null" v-model.number="shape.stopped_after_s" label="After, in seconds"
                  v-bind="field" type="number" step="any" :min="limits.least_s" :max="limits.most_s" required />
              </template>
              <div class="line">
                <q-btn v-if="shape.points" label="Swap L and R" v-bind="button" flat dense @click="shape.points.reverse()" />
                <q-btn label="Remove" v-bind="button" color="negative" flat dense @click="remove" />
              </div>
            </template>
          </li>
        </ul>
        <q-checkbox v-model="now.alert_unusual_traffic" label="Alert on unusual traffic for the hour" :disable="!editable" dense />
        <div v-if="editable" class="stack saving">
          <p v-if="fault" class="note bad" role="alert">{{ fault }}</p>
          <div class="line">
            <q-btn label="Save" type="submit" v-bind="button" :disable="!isChanged" />
            <q-btn label="Discard changes" v-bind="button" flat :disable="!isChanged" @click="discard" />
            <small role="status">{{ isChanged ? "Not saved" : isSaved ? "Saved" : "" }}</small>
          </div>
        </div>
      </form>
      <div class="stack">
        <div class="card stack">
          <Sketch ref="sketch" :picture="own || picture" :shapes="shapes" :chosen="chosen" :tool="tool" :editable="editable"
            :most="limits.points" @choose="choose" @drawn="add" @cancel="tool = ''" />
          <div v-if="editable" class="line">
            <small class="grow" aria-live="polite">{{ hint }}</small>
            <q-btn v-if="tool && tool !== 'flow'" label="Finish" v-bind="button" flat dense @click="$refs.sketch.finish()" />
            <q-btn v-else-if="!tool" label="Use another picture" v-bind="button" flat dense @click="$refs.file.click()" />
            <input ref="file" type="file" accept="image/*" hidden @change="open" />
          </div>
        </div>
        <slot></slot>
      </div>
    </div>`,
  props: { layout: Object, picture: String, editable: Boolean, limits: Object },
  emits: ["save"],
  data() {
    return {
      saved: this.layout,
      now: filled(this.layout),
      chosen: null,
      tool: "",
      fault: "",
      own: "",
      isSaved: false,
      button: { color: "primary", unelevated: true, noCaps: true },
      field: { outlined: true, dense: true, stackLabel: true, autocomplete: "off" },
    };
  },
  computed: {
    shapes() {
      return [...this.now.lines, ...this.now.zones];
    },
    isChanged() {
      return JSON.stringify(this.now) !== JSON.stringify(filled(this.saved));
    },
    hint() {
      return HINTS[this.tool];
    },
  },
  mounted() {
    addEventListener("beforeunload", (event) => this.isChanged && event.preventDefault());
  },
  methods: {
    kind: (shape) => (shape.points ? "lines" : "zones"),
    summary(shape) {
      const alerts = [
        shape.alert_left_to_right && "L to R",
        shape.alert_right_to_left && "R to L",
        shape.flow?.length && "wrong way",
        shape.stopped_after_s && `stopped for ${shape.stopped_after_s} s`,
      ].filter(Boolean);
      return alerts.length ? `Alerts: ${alerts.join(", ")}` : "No alerts";
    },
    choose(shape) {
      [this.chosen, this.tool] = [shape, ""];
    },
    pick(kind) {
      [this.chosen, this.tool] = [null, this.tool === kind ? "" : kind];
    },
    add(points) {
      if (this.tool === "flow") {
        this.chosen.flow = points;
        return this.choose(this.chosen);
      }
      const [word, key] = this.tool === "lines" ? ["Line", "points"] : ["Zone", "corners"];
      const list = this.now[this.tool];
      let number = list.length + 1;
      while (list.some((shape) => shape.name.toLowerCase() === `${word} ${number}`.toLowerCase())) number++;
      list.push({ ...structuredClone(OFF[this.tool]), name: `${word} ${number}`, [key]: points });
      this.choose(list.at(-1));
    },
    remove() {
      const list = this.now[this.kind(this.chosen)];
      list.splice(list.indexOf(this.chosen), 1);
      this.choose(null);
    },
    setOneWay(isOn) {
      [this.chosen.flow, this.tool] = [[], isOn ? "flow" : ""];
    },
    setNoStopping(isOn) {
      this.chosen.stopped_after_s = isOn ? STOPPED_S : null;
    },
    open({ target }) {
      if (target.files.length) this.own = URL.createObjectURL(target.files[0]);
    },
    save() {
      const blank = this.now.zones.find((zone) => zone.stopped_after_s === "");
      this.fault = blank ? `Say after how many seconds a vehicle in ${blank.name} has stopped.` : "";
      if (this.tool) this.fault = "Finish what you are drawing, or press Esc.";
      if (!this.fault) this.$emit("save", this.now);
    },
    discard() {
      [this.now, this.fault] = [filled(this.saved), ""];
      this.choose(null);
    },
    take(layout) {
      [this.saved, this.isSaved] = [layout, true];
      this.discard();
    },
    refuse(reason) {
      this.fault = reason;
    },
  },
};
