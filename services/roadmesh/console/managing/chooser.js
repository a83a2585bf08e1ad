// Sends the chosen files one by one. NiceGUI's own upload would hold each in the server's memory or copy it twice.
export default {
  template: `
    <div class="stack">
      <input ref="input" type="file" :multiple="!single" :aria-label="label" @change="choose" :disabled="busy"
        style="width: 100%; padding: 20px 14px; border: 1px dashed #8593a3; border-radius: 6px; background: var(--wash)">
      <progress v-if="busy" :value="share" aria-label="Sent so far" style="width: 100%"></progress>
    </div>`,
  props: { label: String, single: Boolean },
  data: () => ({ busy: false, share: 0 }),
  methods: {
    choose() {
      if (this.$refs.input.files.length) this.$emit("chosen");
    },
    clear() {
      this.$refs.input.value = "";
    },
    async send(ticket) {
      const files = [...this.$refs.input.files];
      const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
      let before = 0;
      this.busy = true;
      try {
        for (const file of files) {
          await post(ticket, file, (sent) => (this.share = (before + sent) / total));
          before += file.size;
        }
        this.$emit("received");
      } catch (reason) {
        this.clear();
        this.$emit("failed", reason);
      }
      this.busy = false;
      this.share = 0;
    },
  },
};

function post(ticket, file, progress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", "/upload/file?" + new URLSearchParams({ ticket, name: file.name, modified_ms: file.lastModified }));
    call.upload.onprogress = (event) => progress(event.loaded);
    call.onerror = () => reject("The connection was lost. Choose the files again.");
    call.onload = () => {
      if (call.status === 204) return resolve();
      reject(call.getResponseHeader("content-type")?.startsWith("text/plain") ? call.responseText : "Log in again.");
    };
    call.send(file);
  });
}
