// A place to choose or drop one file. The server judges it, but one that is too large is never sent.
export default {
  template: `
    <label class="upload" :class="{over, busy}" @dragover.prevent="over = true" @dragleave="over = false"
           @drop.prevent="(over = false), send($event.dataTransfer.files)">
      <input type="file" :accept="accept" :aria-label="label" :disabled="busy" @change="choose" />
      <q-spinner v-if="busy" size="24px" />
      <q-icon v-else name="o_upload_file" size="24px" />
      <span class="subtitle">{{ label }}</span>
      <span class="muted">{{ hint }}</span>
    </label>`,
  props: { address: String, label: String, hint: String, accept: String, most: Number },
  data: () => ({ over: false, busy: false }),
  methods: {
    async choose(event) {
      await this.send(event.target.files);
      // Or else the same file, once she has mended it, could not be chosen again.
      event.target.value = "";
    },
    async send(files) {
      if (this.busy || !files.length) return;
      if (files.length > 1) return this.$emit("refused", "several", "");
      const file = files[0];
      if (file.size > this.most) return this.$emit("refused", "large", file.name);
      this.busy = true;
      const address = `${this.address}?${new URLSearchParams({ name: file.name })}`;
      const answer = await fetch(address, { method: "POST", body: file }).catch(() => null);
      this.busy = false;
      if (!answer?.ok) this.$emit("refused", "lost", file.name);
    },
  },
};
