// A text area over a copy of its lines, which carries their numbers and marks.
const PAUSE_MS = 350;

export default {
  template: `
    <div class="yaml mono">
      <div>
        <div aria-hidden="true" ref="lines">
          <p v-for="(line, index) in text.split('\\n')" :data-line="index + 1"
            :class="{ bad: faults.includes(index + 1), chosen: chosen.includes(index + 1) }">{{ line }}</p>
        </div>
        <textarea ref="field" v-model="text" aria-label="YAML" wrap="off" spellcheck="false" autocapitalize="off"
          :readonly="!editable" :maxlength="most" @input="wait" @blur="send"></textarea>
      </div>
    </div>`,
  props: { first: String, editable: Boolean, most: Number, faults: Array, chosen: Array },
  emits: ["typed"],
  data() {
    return { text: this.first, timer: 0 };
  },
  watch: {
    chosen(lines, before) {
      if (!lines.length || lines[0] === before[0] || document.activeElement === this.$refs.field) return;
      this.$el.scrollTop = (this.$refs.lines.children[lines[0] - 1]?.offsetTop ?? 0) - this.$el.clientHeight / 3;
    },
  },
  methods: {
    wait() {
      clearTimeout(this.timer);
      this.timer = setTimeout(this.send, PAUSE_MS);
    },
    send() {
      if (!this.timer) return;
      clearTimeout(this.timer);
      this.timer = 0;
      this.$emit("typed", this.text);
    },
    replace(text) {
      this.text = text;
    },
    goTo(line) {
      const lines = this.text.split("\n");
      const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      this.$refs.field.focus({ preventScroll: true });
      this.$refs.field.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
      this.$refs.lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
    },
  },
};
