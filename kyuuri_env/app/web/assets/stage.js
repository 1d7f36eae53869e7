// Shows the screens one after another, with the clock, the focus and the words to be spoken.

import { byId, morph } from "./dom.js";

/** @import { Screen, Update } from "./types.js" */

const HURRY_SECONDS = 30;
const LINES_SPOKEN = 12;

/** @param {string} text */
function speak(text) {
  const log = byId("spoken");
  if (log.lastElementChild?.textContent === text) return;
  log.appendChild(document.createElement("p")).textContent = text;
  while (log.childElementCount > LINES_SPOKEN) log.firstElementChild?.remove();
}

export class Stage {
  /** A request is on its way, so that a second tap does nothing. */
  isWaiting = false;
  usesKeys = false;
  #root = byId("screen");
  /** @type {Screen[]} */
  #queue = [];
  #timer = 0;
  /** @type {number | null} */
  #deadline = null;
  #afterEach;

  /** @param {() => void} afterEach */
  constructor(afterEach) {
    this.#afterEach = afterEach;
    setInterval(() => this.#showClock(), 500);
    document.addEventListener("visibilitychange", () => this.skip());
  }

  get kind() {
    return this.#root.querySelector("main")?.dataset.screen;
  }

  /** @param {Update} update */
  play(update) {
    for (const [id, shapes] of Object.entries(update.pictures)) {
      if (!document.getElementById(id)) byId("pictures").insertAdjacentHTML("beforeend", shapes);
    }
    this.#deadline = update.seconds === null ? null : Date.now() + 1000 * update.seconds;
    this.#queue.push(...update.screens);
    if (document.hidden) this.skip();
    else if (!this.#timer) this.#next();
  }

  skip() {
    clearTimeout(this.#timer);
    this.#queue = this.#queue.slice(-1);
    this.#next();
  }

  #next() {
    this.#timer = 0;
    // A position at rest is out of date once another screen follows it.
    while (this.#queue.length > 1 && !this.#queue[0]?.ms) this.#queue.shift();
    const screen = this.#queue.shift();
    if (!screen) return;
    if (screen.ms) this.#timer = setTimeout(() => this.#next(), screen.ms);
    this.#show(screen);
  }

  /** @param {Screen} screen */
  #show(screen) {
    const before = this.kind;
    const parsed = document.createElement("template");
    parsed.innerHTML = screen.html;
    morph(this.#root, parsed.content);
    this.isWaiting = false;
    if (this.kind !== before) scrollTo(0, 0);
    const resigning = byId("resign");
    if (this.kind !== "table" && resigning instanceof HTMLDialogElement) resigning.close();
    document.title = this.#root.querySelector("h1")?.textContent ?? "";
    for (const field of this.#root.querySelectorAll("input[data-link]")) {
      const link = new URL(field.getAttribute("data-link") ?? "", location.href);
      if (field instanceof HTMLInputElement) field.value = link.href;
    }
    this.#afterEach();
    this.#showClock();
    this.#placeFocus(this.kind !== before);
    if (screen.spoken) speak(screen.spoken);
  }

  /** @param {boolean} isNewScreen */
  #placeFocus(isNewScreen) {
    const focused = document.activeElement;
    if (document.querySelector("dialog[open]") || focused?.matches("[data-move]")) return;
    const move =
      this.usesKeys && !focused?.closest(".bar") && this.#root.querySelector("[data-move]");
    const isLost = isNewScreen || focused === document.body;
    const target = move || (isLost && this.#root.querySelector("[data-start]"));
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  }

  #showClock() {
    const clock = this.#root.querySelector(".clock");
    const digits = clock?.querySelector("b");
    if (!(clock instanceof HTMLElement) || !digits) return;
    clock.hidden = this.#deadline === null || Boolean(this.#timer);
    if (clock.hidden || this.#deadline === null) return;
    const left = Math.max(Math.floor((this.#deadline - Date.now()) / 1000), 0);
    digits.textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
    const isShort = clock.classList.toggle("hurry", left < HURRY_SECONDS);
    if (isShort && clock.closest(".asked")) speak(clock.dataset.hurry ?? "");
  }
}
