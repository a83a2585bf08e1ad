// The clip is fetched whole, so seeking asks for nothing more. A browser may claim a codec and then fail on the
// camera's profile of it, so after an error it asks again as if it had only the plainest.
const TYPES = {
  h264: 'video/mp4; codecs="avc1.640028"',
  hevc: 'video/mp4; codecs="hvc1.1.6.L120.90"',
  av1: 'video/mp4; codecs="av01.0.08M.08"',
  vp9: 'video/mp4; codecs="vp09.00.40.08"',
  vp8: 'video/webm; codecs="vp8"',
};
const NAMES = { h264: "H.264", hevc: "H.265", av1: "AV1", vp9: "VP9", vp8: "VP8", mjpeg: "Motion JPEG", mpeg4: "MPEG-4" };
const AROUND_S = [5, 30, 120];
const LEAD_S = 1;
const RETRY_MS = 10000;
const UNREACHED = { title: "The console did not answer", advice: "Check the connection, or log in again." };
const UNPLAYABLE = { title: "This browser cannot play the video", advice: "Save the clip, and open it in a video player." };

export default {
  template: `
    <div class="card stack player" role="group" aria-label="Video" :aria-busy="!clip && !failure">
      <div class="line">
        <h2>Video of this {{ subject }}</h2>
        <span v-if="clip" class="soft">{{ clip.camera }}</span>
        <q-btn class="shut" flat round dense icon="close" aria-label="Close" @click="$emit('close')" />
      </div>
      <div v-if="failure" class="state" role="status">
        <i class="material-icons" aria-hidden="true">videocam_off</i>
        <h2>{{ failure.title }}</h2>
        <p>{{ failure.advice }}</p>
        <q-btn outline no-caps color="primary" label="Try again" @click="load()" />
      </div>
      <div v-else-if="!clip" class="state" role="status"><q-spinner size="2em" color="primary" /><p>Fetching the video…</p></div>
      <template v-else>
        <video ref="video" :src="source" controls muted playsinline controlslist="nodownload"
          @loadedmetadata="begin" @timeupdate="at = $event.target.currentTime" @error="fallBack"></video>
        <div class="line">
          <time>{{ clock }}</time>
          <q-btn flat dense no-caps color="primary" icon="replay" :label="'To the ' + subject" @click="jump" />
          <span class="soft around">Before and after</span>
          <q-btn-toggle v-model="around" dense unelevated no-caps toggle-color="primary" padding="2px 10px" :options="arounds" />
        </div>
        <p v-if="clip.reEncoded" class="note">
          This browser cannot play the camera's {{ codec }}, so this is a converted copy. A saved clip is the camera's own video.
        </p>
        <p v-for="note in clip.notes" class="note warn">{{ note }}</p>
      </template>
      <div class="line saving">
        <q-btn v-if="clip?.soon" flat dense no-caps color="primary" label="Try again" @click="load()" />
        <a v-if="clip" :href="address('clip')" target="_blank">Save the clip</a>
        <a :href="address('case')" target="_blank">Export as a case</a>
      </div>
    </div>`,
  props: { asked: Object, addresses: Object, subject: String },
  emits: ["close"],
  data: () => ({ clip: null, failure: null, source: "", at: 0, around: AROUND_S[0], codecs: [] }),
  computed: {
    arounds: () => AROUND_S.map((value) => ({ value, label: value < 60 ? `${value} s` : `${value / 60} min` })),
    codec() {
      return NAMES[this.clip.codec] ?? this.clip.codec;
    },
    clock() {
      const time = new Date(Number(this.clip.fromMs) + this.at * 1000);
      const day = { year: "numeric", month: "2-digit", day: "2-digit" };
      const hour = { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" };
      return time.toLocaleString("sv-SE", { ...day, ...hour, timeZone: this.clip.zone });
    },
  },
  watch: {
    around() {
      this.load();
    },
  },
  mounted() {
    const probe = document.createElement("video");
    this.codecs = Object.keys(TYPES).filter((name) => probe.canPlayType(TYPES[name]));
    this.load();
  },
  unmounted() {
    this.stop();
  },
  methods: {
    address(kind, more = {}) {
      return `${this.addresses[kind]}?${new URLSearchParams({ ...this.asked, around: this.around, ...more })}`;
    },
    stop() {
      this.fetching?.abort();
      clearTimeout(this.retry);
      URL.revokeObjectURL(this.source);
    },
    async load() {
      this.stop();
      this.clip = this.failure = null;
      const { signal } = (this.fetching = new AbortController());
      try {
        const reply = await fetch(this.address("play", { codecs: this.codecs }), { signal });
        if (reply.ok) {
          this.source = URL.createObjectURL(await reply.blob());
          this.clip = JSON.parse(reply.headers.get("roadmesh-clip"));
        } else {
          this.failure = await reply.json();
          if (this.failure.soon) this.retry = setTimeout(this.load, RETRY_MS);
        }
      } catch {
        if (!signal.aborted) this.failure = UNREACHED;
      }
    },
    begin() {
      if (this.$refs.video.videoWidth) this.jump();
      else this.fallBack();
    },
    jump() {
      const video = this.$refs.video;
      this.at = video.currentTime = Math.max(this.clip.momentOffsetMs / 1000 - LEAD_S, 0);
      video.play().catch(() => {});
    },
    fallBack() {
      if (!this.clip) return;
      const played = this.clip.reEncoded ? (this.clip.suffix === "mp4" ? "h264" : "vp8") : this.clip.codec;
      if (played === "vp8" && this.clip.reEncoded) this.failure = UNPLAYABLE;
      else {
        this.codecs = this.codecs.filter((name) => name !== played);
        this.load();
      }
    },
  },
};
