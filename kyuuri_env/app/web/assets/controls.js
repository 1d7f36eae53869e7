// Turns taps, clicks and keys into requests. A control's data-* attributes say what it does.

import { byId } from "./dom.js";
import { showBriefly } from "./notices.js";

/** @import { Stage } from "./stage.js" */
/** @import { Request } from "./types.js" */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** @type {(ask: (request: Request) => void, stage: Stage) => void} */
export function listen(ask, stage) {
  document.addEventListener("click", ({ target }) => {
    const control = target instanceof Element && target.closest("button, a");
    if (!(control instanceof HTMLElement)) return;
    const does = control.dataset;
    const dialog = document.getElementById(does.open ?? "");
    if (dialog instanceof HTMLDialogElement) dialog.showModal();
    if ("close" in does) control.closest("dialog")?.close();
    if ("skip" in does) stage.skip();
    if ("language" in does && control instanceof HTMLAnchorElement) control.hash = location.hash;
    if (does.why) showBriefly(does.why);
    if (does.copy) copyLink(does.copy);
    if (does.send) ask(JSON.parse(does.send));
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.target instanceof HTMLFormElement) ask(requestOf(event.target, event.submitter));
  });
  document.addEventListener("pointerdown", () => {
    stage.usesKeys = false;
  });
  document.addEventListener("keydown", (event) => {
    stage.usesKeys = true;
    if (stage.kind === "table" && !document.querySelector("dialog[open]")) pressAtTheTable(event);
  });
}

/** @type {(form: HTMLFormElement, button: HTMLElement | null) => Request} */
function requestOf(form, button) {
  const values = new FormData(form);
  return {
    type: button?.getAttribute("value") ?? "",
    game: form.dataset.game,
    policies: values.getAll("policies"),
    players: Number(values.get("players")) || undefined,
    password: values.get("password") ?? undefined,
  };
}

/** @param {KeyboardEvent} event */
function pressAtTheTable(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const moves = [...document.querySelectorAll("[data-move]")];
  const step = STEPS[event.key];
  if (step && moves.length && !document.activeElement?.matches(".text")) {
    event.preventDefault();
    const at = document.activeElement ? moves.indexOf(document.activeElement) : -1;
    const next = moves.at(at < 0 ? 0 : (at + step) % moves.length);
    if (next instanceof HTMLElement) next.focus();
  } else if (event.repeat) {
    // A key that is held down would play the next turn too.
    if (event.key === "Enter") event.preventDefault();
  } else {
    const move = moves.find((each) => each.getAttribute("aria-keyshortcuts") === event.key);
    if (move instanceof HTMLElement) move.click();
  }
}

/** @param {string} done */
function copyLink(done) {
  const field = byId("link");
  if (!(field instanceof HTMLInputElement)) return;
  field.select();
  // The newer clipboard is missing without TLS, as on a home network.
  if (document.execCommand("copy")) showBriefly(done);
}
