import { byId } from "./dom.js";

let timer = 0;

/**
 * @param {string} text
 * @param {boolean} isFinal The connection has ended, and only the person may open it again.
 */
export function showNotice(text, isFinal = false) {
  clearTimeout(timer);
  byId("notice-text").textContent = text;
  byId("notice").hidden = false;
  byId("again").hidden = !isFinal;
  byId("dismiss").hidden = isFinal;
}

/** @param {string} text */
export function showBriefly(text) {
  if (!byId("again").hidden) return;
  showNotice(text);
  timer = setTimeout(hideNotice, 2500);
}

export function hideNotice() {
  byId("notice").hidden = byId("again").hidden = true;
}

/** @param {boolean} isOffline */
export function showOffline(isOffline) {
  byId("offline").hidden = !isOffline;
}

byId("dismiss").addEventListener("click", hideNotice);
