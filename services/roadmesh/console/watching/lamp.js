// A silent page must never pass for a quiet road, so this part needs no server to say that it has none.
const LOST = { tone: "bad", heading: "Not connected", advice: "The console cannot be reached. Alerts will follow when it can." };
const SOUND = "roadmesh-sound";

export default {
  template: `
    <div class="line lamp">
      <p class="note grow" :class="shown.tone" role="status" aria-label="Connection"><b>{{ shown.heading }}.</b> {{ shown.advice }}</p>
      <slot></slot>
      <q-toggle v-model="sound" label="Sound" dense />
    </div>`,
  props: { tone: String, heading: String, advice: String },
  data: () => ({ lost: false, unseen: 0, sound: localStorage.getItem(SOUND) === "true", title: document.title }),
  computed: {
    shown() {
      return this.lost ? LOST : { tone: this.tone, heading: this.heading, advice: this.advice };
    },
    tab() {
      return `${this.unseen ? `(${this.unseen}) ` : ""}${this.shown.tone === "bad" ? "Not connected · " : ""}${this.title}`;
    },
  },
  watch: {
    tab(text) {
      document.title = text;
    },
    sound(wanted) {
      localStorage.setItem(SOUND, wanted);
      this.beep();
    },
  },
  mounted() {
    setInterval(() => (this.lost = window.did_handshake && !(window.socket.connected && navigator.onLine)), 500);
    for (const sign of ["focus", "pointerdown", "keydown"]) addEventListener(sign, () => (this.unseen = 0));
  },
  methods: {
    ring(alerts) {
      this.unseen += alerts;
      this.beep();
    },
    beep() {
      if (!this.sound) return;
      this.audio ??= new AudioContext();
      this.audio.resume();
      const tone = new OscillatorNode(this.audio, { frequency: 880 });
      tone.connect(new GainNode(this.audio, { gain: 0.2 })).connect(this.audio.destination);
      tone.start();
      tone.stop(this.audio.currentTime + 0.2);
    },
  },
};
