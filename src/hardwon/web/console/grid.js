// The rows under review. Moving and typing stay in the browser; confirming and correcting are events.
export default {
  template: `
    <div class="card scroll grid" tabindex="0" @keydown="press" aria-label="Rows">
      <div class="muted picks" v-if="rows.length && picks.length">
        <span v-for="(choice, n) in picks"><kbd>{{ n + 1 }}</kbd> {{ choice }}</span>
      </div>
      <table class="plain" v-if="rows.length">
        <tr>
          <th v-for="(column, c) in columns" :aria-sort="column.order">
            <button @click="$emit('sort', c)">{{ column.name }}</button>
          </th>
          <th>Why</th>
          <th></th>
        </tr>
        <tr v-for="(row, r) in rows" :key="row.key" :class="{on: r === at, confirmed: row.confirmed}"
            @click="at = r">
          <td v-for="(cell, c) in row.cells" @click="begin(r, c)" :title="cell.pinned ? 'Pinned' : null"
              :data-name="columns[c].name"
              :class="{answer: columns[c].answer, editable: canEdit(r, c), on: r === at && c === column}">
            <select v-if="columns[c].choices.length && columns[c].editable" :aria-label="columns[c].name"
                    @change="pick(r, c, +$event.target.value, $event.target)" @keydown.stop>
              <option v-if="!columns[c].choices.includes(cell.text)" selected disabled>{{ cell.text }}</option>
              <option v-for="(choice, n) in columns[c].choices" :value="n" :selected="choice === cell.text"
                >{{ choice }}</option>
            </select>
            <textarea v-else-if="editing && r === at && c === column" v-model="draft" ref="editor"
                      :aria-label="columns[c].name" @keydown.stop="type" @blur="save" @click.stop></textarea>
            <div v-else class="cell">{{ cell.text }}</div>
          </td>
          <td class="muted why">{{ row.why }}</td>
          <td>
            <span v-if="row.confirmed" class="status good">confirmed</span>
            <button v-else class="confirm" @click.stop="confirm(r)" @keydown.stop>Confirm</button>
          </td>
        </tr>
      </table>
      <div v-else class="empty muted">No rows match. A run fills this table.</div>
    </div>`,
  props: { rows: Array, columns: Array },
  data: () => ({ at: 0, chosen: null, editing: false, draft: "" }),
  computed: {
    column() {
      const answer = this.columns.findIndex((one) => one.answer);
      return this.chosen ?? (answer < 0 ? this.columns.findIndex((one) => one.editable) : answer);
    },
    picks() {
      return this.columns[this.column]?.choices.slice(0, 9) ?? [];
    },
  },
  watch: {
    rows(now, before) {
      if (now[this.at]?.key !== before[this.at]?.key) [this.at, this.editing] = [0, false];
    },
  },
  mounted() {
    this.focus();
  },
  methods: {
    focus() {
      this.$el.focus({ preventScroll: true });
    },
    canEdit(r, c) {
      return this.columns[c]?.editable && !this.rows[r].cells[c].cut;
    },
    move(by) {
      this.at = Math.max(0, Math.min(this.rows.length - 1, this.at + by));
      this.$nextTick(() => this.$el.querySelector("tr.on")?.scrollIntoView({ block: "nearest" }));
    },
    confirm(r) {
      this.$emit("confirm", this.rows[r].key);
      this.at = r;
      this.move(1);
      this.focus();
    },
    pick(r, c, choice, select) {
      this.$emit("correct", { key: this.rows[r].key, column: c, choice });
      // What is shown is what is stored, so the choice appears when the server has taken it.
      if (select) select.value = this.columns[c].choices.indexOf(this.rows[r].cells[c].text);
      this.focus();
    },
    begin(r, c) {
      [this.at, this.chosen] = [r, c];
      if (!this.canEdit(r, c) || this.columns[c].choices.length) return;
      [this.editing, this.draft] = [true, this.rows[r].cells[c].text];
      this.$nextTick(() => this.$refs.editor[0].select());
    },
    save() {
      if (!this.editing) return;
      this.editing = false;
      const row = this.rows[this.at];
      if (this.draft !== row.cells[this.column].text)
        this.$emit("correct", { key: row.key, column: this.column, text: this.draft });
    },
    type(event) {
      if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.editing = false;
      this.save();
      this.focus();
    },
    press(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target !== this.$el) return;
      const side = (by) => () => (this.chosen = Math.max(0, Math.min(this.columns.length - 1, this.column + by)));
      const edit = () => {
        this.begin(this.at, this.column);
        this.$el.querySelector("td.on select")?.showPicker();
      };
      const keys = {
        ArrowDown: () => this.move(1),
        ArrowUp: () => this.move(-1),
        ArrowLeft: side(-1),
        ArrowRight: side(1),
        Enter: () => event.repeat || this.confirm(this.at),
        e: edit,
        u: () => this.$emit("undo"),
      };
      this.picks.forEach((_, n) => {
        keys[n + 1] = () => event.repeat || (this.pick(this.at, this.column, n), this.move(1));
      });
      const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (!action || !this.rows.length) return;
      event.preventDefault();
      action();
    },
  },
};
