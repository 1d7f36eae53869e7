// The connection. It signs in, notices a drop, and comes back to the same place.

/** @import { Message, Request } from "./types.js" */

const BEAT_MS = 4000;
const MOST_MISSED_BEATS = 2;
const RETRY_MS = [200, 1000, 2000, 4000];

/** Servers under different paths of one host must not get each other's tokens. */
const keyOf = (/** @type {string} */ name) => `kyuuri ${name} ${location.pathname}`;

/** This browser's secret. It travels only in the first message, and never in an address. */
function token() {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  const fresh = Array.from(bytes, (each) => each.toString(16).padStart(2, "0")).join("");
  const kept = localStorage.getItem(keyOf("token")) ?? fresh;
  localStorage.setItem(keyOf("token"), kept);
  return kept;
}

/** The last name that the server has accepted. */
export const knownName = () => localStorage.getItem(keyOf("name")) ?? "";

export class Line {
  name = sessionStorage.getItem(keyOf("name")) ?? knownName();
  /** @type {Request | null} What leads back to where the person is. */
  #place = JSON.parse(sessionStorage.getItem(keyOf("place")) ?? "null");
  /** @type {WebSocket | null} */
  #socket = null;
  #isWanted = false;
  #pauses = false;
  #failures = 0;
  #missedBeats = 0;
  #retry = 0;
  #receive;
  #showOffline;

  /**
   * @param {(message: Message) => void} receive
   * @param {(isOffline: boolean) => void} showOffline
   */
  constructor(receive, showOffline) {
    this.#receive = receive;
    this.#showOffline = showOffline;
    setInterval(() => this.#beat(), BEAT_MS);
    document.addEventListener("visibilitychange", () => this.#lookAgain());
    addEventListener("online", () => this.#lookAgain());
  }

  /** @type {(name: string, request: Request) => void} */
  open(name, request) {
    this.name = name;
    this.#place = request;
    this.comeBack();
  }

  comeBack() {
    this.#close();
    this.#isWanted = true;
    const url = new URL("kyuuri-page", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.searchParams.set("lang", document.documentElement.lang);
    url.searchParams.set("game", document.body.dataset.game ?? "");
    const socket = new WebSocket(url);
    this.#socket = socket;
    socket.onopen = () => {
      this.send({ type: "hello", protocol: 1, name: this.name, token: token() });
      this.send(this.#place ?? { type: "return" });
    };
    socket.onmessage = (event) => this.#take(JSON.parse(event.data));
    socket.onclose = () => this.#drop();
  }

  /** @param {Request} request Lost while the connection is down. The next screen asks again. */
  send(request) {
    const isOpen = this.#socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket?.send(JSON.stringify(request));
    return isOpen;
  }

  /** @param {Message} message */
  #take(message) {
    this.#failures = this.#missedBeats = 0;
    this.#showOffline(false);
    if (message.type === "screens") {
      this.#place = message.place;
      this.#pauses = message.pauses;
      sessionStorage.setItem(keyOf("place"), JSON.stringify(message.place));
      for (const store of message.place ? [localStorage, sessionStorage] : []) {
        store.setItem(keyOf("name"), this.name);
      }
    }
    if (message.type === "screens" ? !message.place : message.type === "notice" && message.final) {
      this.#isWanted = false;
      this.#close();
    }
    this.#receive(message);
    if (document.hidden) this.#lookAgain();
  }

  #close() {
    clearTimeout(this.#retry);
    this.#missedBeats = 0;
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #drop() {
    this.#close();
    this.#showOffline(this.#failures > 0);
    const wait = RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)];
    this.#retry = setTimeout(() => this.#lookAgain(), wait);
  }

  #beat() {
    if (!this.#socket) return;
    if (this.#missedBeats++ < MOST_MISSED_BEATS) this.send({ type: "beat" });
    else this.#drop();
  }

  /** A phone may keep its connection while it is locked, and the clock would run on. */
  #lookAgain() {
    if (document.hidden && this.#pauses) this.#close();
    else if (this.#isWanted && !this.#socket) this.comeBack();
  }
}
