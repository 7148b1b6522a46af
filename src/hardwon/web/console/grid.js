// The rows under review. Moving and typing stay in the browser; confirming and correcting are events.
// An event names its row by key, or its page by `turn`, so that it acts on what was seen or not at all.
const REASON = "_reason";
const TAKES_KEYS = "textarea, input:not([type=checkbox]), .q-dialog, .q-menu, .q-field";

const Editor = {
  template: `
    <div class="editor" @click.stop @dblclick.stop>
      <textarea :value="edit.text" :aria-label="label" @input="$emit('type', $event.target.value)"
                @keydown="press"></textarea>
      <div class="line tight">
        <button class="mini main" @click="$emit('save')">Save</button>
        <button class="mini" @click="$emit('drop')">Cancel</button>
      </div>
    </div>`,
  props: { edit: Object, label: String },
  emits: ["type", "save", "drop"],
  methods: {
    press(event) {
      if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) this.$emit(event.key === "Enter" ? "save" : "drop");
    },
  },
};

export default {
  components: { Editor },
  template: `
    <div class="review">
      <div class="notice line" v-for="edit in elsewhere" :key="edit.id">
        <span class="grow">Your edit of {{ labelOf(edit.name) }} in the row {{ edit.row }} is not saved yet:
          “{{ edit.text.slice(0, 2000) }}”</span>
        <button class="mini" @click="$emit('find', edit.row)">Show the row</button>
        <button class="mini" @click="drop(edit)">Discard</button>
      </div>
      <div class="card scroll grid" tabindex="0" ref="grid" aria-label="Rows">
        <div class="muted picks" v-if="rows.length && picks.length">
          <span v-for="(choice, n) in picks"><kbd>{{ n + 1 }}</kbd> {{ choice }}</span>
        </div>
        <table class="plain" v-if="rows.length">
          <tr>
            <th class="tick">
              <input type="checkbox" aria-label="Select this page" :checked="selected.length === rows.length"
                     @change="ticked = $event.target.checked ? rows.map((row) => row.key) : []" />
            </th>
            <th v-for="column in columns" :aria-sort="column.order">
              <button @click="$emit('sort', column.name)">{{ column.name }}</button>
            </th>
            <th>Why</th>
            <th></th>
          </tr>
          <tr v-for="(row, r) in rows" :key="row.key" :class="{on: r === at, confirmed: row.confirmed}"
              @click="at = r">
            <td class="tick">
              <input type="checkbox" :aria-label="'Select ' + row.name" :value="row.key" v-model="ticked"
                     @click.stop />
            </td>
            <td v-for="(cell, c) in row.cells" @click="chosen = c" @dblclick="begin(r, c)"
                :title="cell.pinned ? 'Pinned' : null" :data-name="columns[c].name"
                :class="{answer: columns[c].answer, on: r === at && c === column}">
              <select v-if="columns[c].choices.length && columns[c].editable" :aria-label="columns[c].name"
                      :value="columns[c].choices.indexOf(cell.text)" @change="choose(r, c, $event.target)">
                <option v-if="!columns[c].choices.includes(cell.text)" :value="-1" disabled>{{ cell.text }}</option>
                <option v-for="(choice, n) in columns[c].choices" :value="n">{{ choice }}</option>
              </select>
              <Editor v-else-if="isOpen(row, columns[c].name)" v-bind="editorOf(row, columns[c].name)" />
              <div v-else>
                <div class="cell" :class="{short: cell.text.length <= 12, long: cell.text.length > 30}"
                  >{{ editOf(row, columns[c].name)?.text ?? cell.text }}</div>
                <button v-if="cell.cut" class="link" @click="$emit('open', row.key)">Read it all</button>
              </div>
            </td>
            <td class="muted why">
              {{ row.why }}
              <Editor v-if="isOpen(row, REASON)" v-bind="editorOf(row, REASON)" />
              <button v-else-if="row.pinned" class="link" @click="explain(row)"
                >{{ row.reason ? "Change the reason" : "Add a reason" }}</button>
            </td>
            <td class="ends">
              <span v-if="row.confirmed" class="status good">confirmed</span>
              <button v-else class="mini" @click.stop="confirm(r)">Confirm</button>
              <button class="mini" @click="$emit('open', row.key)">Open</button>
            </td>
          </tr>
        </table>
        <div v-else class="empty muted">{{ nothing }}</div>
      </div>
      <div class="line bar">
        <span class="muted grow" role="status">{{ count }}</span>
        <button v-if="news" class="mini" @click="$emit('refresh')">Show what is new</button>
        <button v-if="selected.length" class="mini" @click="$emit('delete', {keys: selected})"
          >Delete {{ selected.length }} selected</button>
        <button class="mini" :disabled="!undoes" :title="undoes" @click="$emit('undo')">Undo</button>
        <button class="mini" :disabled="!back" @click="$emit('previous', turn)">Previous</button>
        <button class="mini" :disabled="!forth" @click="$emit('next', turn)">Next</button>
        <button class="mini main" :disabled="rows.every((row) => row.confirmed)"
                @click="$emit('confirm_page', turn)">Confirm this page</button>
      </div>
    </div>`,
  props: {
    rows: Array,
    columns: Array,
    turn: Number,
    count: String,
    nothing: String,
    undoes: String,
    back: Boolean,
    forth: Boolean,
    news: Boolean,
    store: String,
  },
  data() {
    // What she has typed into cells stays here, and in the browser's storage, until the server has saved it.
    const edits = (drafts.recall(this.store) ?? []).map((edit) => ({ ...edit, isSent: false }));
    return { at: 0, chosen: null, ticked: [], corrected: null, edits, REASON };
  },
  computed: {
    column() {
      const answer = this.columns.findIndex((one) => one.answer);
      const usual = answer < 0 ? this.columns.findIndex((one) => one.editable) : answer;
      return Math.min(this.chosen ?? usual, this.columns.length - 1);
    },
    // The column that the number keys answer: the current one if it has choices, or else the first that has.
    picked() {
      if (this.columns[this.column]?.choices.length) return this.column;
      const answer = this.columns.findIndex((one) => one.answer && one.choices.length);
      return answer < 0 ? this.columns.findIndex((one) => one.choices.length) : answer;
    },
    picks() {
      return this.columns[this.picked]?.choices.slice(0, 9) ?? [];
    },
    selected() {
      return this.rows.map((row) => row.key).filter((key) => this.ticked.includes(key));
    },
    elsewhere() {
      return this.edits.filter((edit) => !edit.isSent && !this.rows.some((row) => row.key === edit.key));
    },
  },
  watch: {
    rows(now, before) {
      const place = now.findIndex((row) => row.key === before[this.at]?.key);
      this.at = place < 0 ? Math.max(0, Math.min(this.at, now.length - 1)) : place;
      this.ticked = this.selected;
    },
    edits: {
      deep: true,
      handler(edits) {
        const typed = edits.filter((edit) => edit.text !== edit.was);
        if (typed.length) drafts.remember(this.store, typed);
        else drafts.forget(this.store);
      },
    },
  },
  mounted() {
    addEventListener("keydown", this.press);
    addEventListener("click", this.takeFocusBack, true);
    this.focus();
  },
  unmounted() {
    removeEventListener("keydown", this.press);
    removeEventListener("click", this.takeFocusBack, true);
  },
  methods: {
    focus() {
      this.$refs.grid.focus({ preventScroll: true });
    },
    // Or else Enter would press that button once more, in place of confirming a row.
    takeFocusBack({ target }) {
      if (target.closest(".page button") && !target.closest(".q-field")) this.focus();
    },
    // The server calls this when it has sent other rows.
    restart() {
      this.$nextTick(() => {
        this.at = 0;
        if (this.$el.getBoundingClientRect().top < 0) this.$el.scrollIntoView({ block: "start" });
      });
    },
    // And this, to bring a row that it has changed into view.
    point(key) {
      this.$nextTick(() => {
        const place = this.rows.findIndex((row) => row.key === key);
        if (place >= 0) this.move(place - this.at);
      });
    },
    move(by) {
      this.at = Math.max(0, Math.min(this.rows.length - 1, this.at + by));
      this.$nextTick(() => this.$el.querySelector("tr.on")?.scrollIntoView({ block: "nearest" }));
    },
    confirm(r) {
      this.$emit("confirm", this.rows[r].key);
      this.at = r;
      this.move(1);
    },
    pick(r, c, choice) {
      this.corrected = this.rows[r].key;
      this.$emit("pick", { key: this.corrected, name: this.columns[c].name, choice: this.columns[c].choices[choice] });
    },
    choose(r, c, select) {
      this.pick(r, c, +select.value);
      // What is shown is what is stored, so the choice appears when the server has taken it.
      select.value = this.columns[c].choices.indexOf(this.rows[r].cells[c].text);
      this.at = r;
      this.focus();
    },
    labelOf: (name) => (name === REASON ? "Reason" : name),
    textOf(row, name) {
      return name === REASON ? row.reason : row.cells[this.columns.findIndex((one) => one.name === name)]?.text;
    },
    editOf(row, name) {
      return this.edits.find((edit) => edit.key === row.key && edit.name === name);
    },
    isOpen(row, name) {
      return this.editOf(row, name)?.isSent === false;
    },
    editorOf(row, name) {
      const edit = this.editOf(row, name);
      return {
        edit,
        label: this.labelOf(name),
        "data-edit": edit.id,
        onType: (text) => (edit.text = text),
        onSave: () => this.save(edit),
        onDrop: () => this.drop(edit),
      };
    },
    begin(r, c) {
      const [row, column] = [this.rows[r], this.columns[c]];
      [this.at, this.chosen] = [r, c];
      if (row.cells[c]?.cut) this.$emit("open", row.key);
      else if (column?.editable && !column.choices.length) this.open(row, column.name);
    },
    explain(row) {
      if (row) this.open(row, REASON);
    },
    open(row, name) {
      const [id, was] = [JSON.stringify([row.key, name]), this.textOf(row, name)];
      this.edits = this.edits.filter((edit) => edit.text !== edit.was);
      if (!this.editOf(row, name)) this.edits.push({ id, key: row.key, row: row.name, name, was, text: was, isSent: false });
      this.$nextTick(() => {
        const editor = [...this.$el.querySelectorAll(".editor")].find((one) => one.dataset.edit === id);
        const field = editor?.querySelector("textarea");
        field?.focus();
        // At the end, with nothing selected, so that a stray key cannot replace the text.
        field?.setSelectionRange(field.value.length, field.value.length);
      });
    },
    save(edit) {
      if (edit.text === edit.was) return this.drop(edit);
      [edit.isSent, this.corrected] = [true, edit.key];
      this.$emit("correct", { ...edit });
      this.focus();
    },
    drop(edit) {
      this.edits = this.edits.filter((one) => one !== edit);
      this.focus();
    },
    // The server calls this for each edit that was sent. One that it refused opens again, as she typed it.
    settle(id, isSaved) {
      this.$nextTick(() => {
        const edit = this.edits.find((one) => one.id === id);
        if (!edit || isSaved) return void (this.edits = this.edits.filter((one) => one !== edit));
        const row = this.rows.find((one) => one.key === edit.key);
        edit.isSent = false;
        if (row) edit.was = this.textOf(row, edit.name);
      });
    },
    press(event) {
      const { target } = event;
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(".q-dialog")) return;
      if (event.key === "ArrowDown" && target.closest(".finding .q-input")) {
        event.preventDefault();
        return this.focus();
      }
      if (target.closest(TAKES_KEYS) || (event.key === "Enter" && target.closest("a, button, select"))) return;
      const row = this.rows[this.at];
      const side = (by) => () => (this.chosen = Math.max(0, Math.min(this.columns.length - 1, this.column + by)));
      const once = (action) => () => event.repeat || action();
      const keys = { u: once(() => this.$emit("undo")) };
      if (row) {
        Object.assign(keys, {
          ArrowDown: () => this.move(1),
          ArrowUp: () => this.move(-1),
          ArrowLeft: side(-1),
          ArrowRight: side(1),
          Enter: once(() => this.confirm(this.at)),
          e: () => (this.begin(this.at, this.column), this.$el.querySelector("td.on select")?.showPicker()),
          o: once(() => this.$emit("open", row.key)),
          r: () => this.explain(row.pinned ? row : this.rows.find((one) => one.key === this.corrected)),
        });
        this.picks.forEach((_, n) => (keys[n + 1] = once(() => (this.pick(this.at, this.picked, n), this.move(1)))));
      }
      const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      // A list that has the focus would take any letter for the start of a choice.
      if (action || (event.key.trim().length === 1 && target.matches("select"))) event.preventDefault();
      if (!action) return;
      this.focus();
      action();
    },
  },
};
