// One gesture does one thing, to the thing that was seen. This holds for every button of every page.
(() => {
  const PAUSE = 600;
  const LAST_PRESS = "hardwon press";

  // After a press, a clear patch lies under the pointer for a moment. It takes the second half of a
  // double click, whatever has come to that place since: the next card, a dialog or another page.
  function shield({ x, y, time }) {
    const left = time + PAUSE - Date.now();
    if (left <= 0) return;
    const patch = document.createElement("div");
    patch.className = "shield";
    Object.assign(patch.style, { left: `${x}px`, top: `${y}px` });
    for (const type of ["mousedown", "touchstart", "click"]) {
      patch.addEventListener(type, (event) => {
        event.preventDefault();
        event.stopPropagation();
      });
    }
    document.body.append(patch);
    setTimeout(() => patch.remove(), Math.min(left, PAUSE));
  }

  addEventListener("click", (event) => {
    const isByPointer = event.detail > 0;
    if (!isByPointer || !event.target.closest("button:not(.repeats), [role=switch]")) return;
    const press = { x: event.clientX, y: event.clientY, time: Date.now() };
    sessionStorage.setItem(LAST_PRESS, JSON.stringify(press));
    shield(press);
  }, true);

  addEventListener("keydown", (event) => {
    if (event.repeat && ["Enter", " "].includes(event.key) && event.target.closest("button")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);

  // The buttons of a card that has just come or moved take no click until it could have been seen.
  const cards = new WeakMap();
  let hasDrawn = false;

  function topOf(element) {
    return element ? element.offsetTop + topOf(element.offsetParent) : 0;
  }

  function settle() {
    for (const card of document.querySelectorAll(".page section.card:has(button)")) {
      const known = cards.get(card) ?? {};
      const top = topOf(card);
      if (hasDrawn && !(Math.abs(top - known.top) < 8)) {
        card.dataset.settling = "";
        clearTimeout(known.timer);
        known.timer = setTimeout(() => delete card.dataset.settling, PAUSE);
      }
      cards.set(card, { ...known, top });
    }
    hasDrawn = Boolean(document.querySelector(".page"));
  }

  addEventListener("DOMContentLoaded", () => {
    const press = sessionStorage.getItem(LAST_PRESS);
    if (press) shield(JSON.parse(press));
    settle();
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(settle).observe(document.body, changes);
  });
})();
