// What the Scratchpad's page must do in the browser itself, without waiting for the server.
window.pad = (() => {
  const composer = () => document.querySelector(".chat textarea");

  function write(text) {
    composer().value = text;
    composer().dispatchEvent(new Event("input", { bubbles: true }));
  }

  // The field is emptied at once, so what is typed next begins the next message.
  function send(emit, event) {
    const text = composer().value.trim();
    if (!text || event.isComposing || !window.socket?.connected) return;
    write("");
    emit(text);
  }

  function putBack(text) {
    write([text, composer().value].filter(Boolean).join("\n"));
  }

  // The sheet shows the body character for character, so a place in one is a place in the other.
  function selected() {
    const sheet = document.querySelector(".sheet");
    const selection = getSelection();
    if (!sheet || !selection.rangeCount || !sheet.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0).cloneRange();
    const before = new Range();
    before.selectNodeContents(sheet);
    if (!sheet.contains(range.startContainer)) range.setStart(sheet, 0);
    if (!sheet.contains(range.endContainer)) range.setEnd(sheet, sheet.childNodes.length);
    before.setEnd(range.startContainer, range.startOffset);
    return { text: range.toString(), start: [...before.toString()].length };
  }

  let timer;
  document.addEventListener("selectionchange", () => {
    const selection = selected();
    if (!selection) return;
    clearTimeout(timer);
    timer = setTimeout(() => emitEvent("selected", selection), 150);
  });

  return { send, putBack };
})();
