// What was typed and not yet saved. The browser keeps it, so it outlasts the page and the server.
window.drafts = (() => {
  const PREFIX = "hardwon draft ";
  const MOST_AGE = 30 * 24 * 3600 * 1000;
  const stored = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const fields = () => [...document.querySelectorAll("[data-draft]")];
  // The text that each field was drawn with, which needs no keeping.
  const drawnWith = new WeakMap();
  let focused = null;

  function recall(name) {
    return JSON.parse(localStorage.getItem(PREFIX + name))?.value ?? null;
  }

  function remember(name, value) {
    try {
      localStorage.setItem(PREFIX + name, JSON.stringify({ value, time: Date.now() }));
    } catch {
      // The storage is full. An older draft must not come back in place of this one.
      localStorage.removeItem(PREFIX + name);
    }
  }

  function forget(name) {
    localStorage.removeItem(PREFIX + name);
    for (const field of fields()) if (field.dataset.draft === name) drawnWith.set(field, null);
  }

  function restore() {
    for (const field of fields().filter((one) => !drawnWith.has(one))) {
      drawnWith.set(field, field.value);
      const text = recall(field.dataset.draft);
      if (text !== null && text !== field.value) {
        field.value = text;
        field.dispatchEvent(new Event("input", { bubbles: true }));
      }
      if (focused?.isConnected === false && focused.dataset.draft === field.dataset.draft) {
        const { selectionStart, selectionEnd } = focused;
        field.focus({ preventScroll: true });
        if (selectionStart !== null) field.setSelectionRange(selectionStart, selectionEnd);
      }
    }
    if (focused?.isConnected === false) focused = null;
  }

  addEventListener("input", ({ target }) => {
    const name = target.dataset?.draft;
    if (!name) return;
    if (target.value === drawnWith.get(target)) localStorage.removeItem(PREFIX + name);
    else remember(name, target.value);
  }, true);

  addEventListener("focusin", ({ target }) => (focused = target.dataset?.draft ? target : null));

  addEventListener("click", ({ target }) => {
    if (target !== focused) focused = document.activeElement.dataset.draft ? document.activeElement : null;
    if (target.closest(".sign-out")) for (const key of stored()) localStorage.removeItem(key);
  }, true);

  addEventListener("DOMContentLoaded", () => {
    for (const key of stored()) {
      if (Date.now() - JSON.parse(localStorage.getItem(key)).time > MOST_AGE) localStorage.removeItem(key);
    }
    restore();
    new MutationObserver(restore).observe(document.body, { subtree: true, childList: true });
  });

  return { recall, remember, forget };
})();
