// What the lobby knows without the server: the person's name, and the room that a link names.

import { knownName } from "./line.js";

export const isShared = "shared" in document.body.dataset;

const DRAFT = "kyuuri typed name";
const guest = `${document.body.dataset.guest} ${10000 + Math.floor(90000 * Math.random())}`;

/** It stands after the #, which a browser sends to no server, and so to no log. */
export const invitation = () => new URLSearchParams(isShared ? location.hash.slice(1) : "");

function nameField() {
  const field = document.getElementById("name");
  return field instanceof HTMLInputElement ? field : null;
}

export const typedName = () => nameField()?.value.trim() || guest;

export function fillInLobby() {
  const field = nameField();
  if (!field) return;
  field.placeholder = guest;
  field.value = sessionStorage.getItem(DRAFT) ?? knownName();
  // Another game, or another language, is another page.
  field.oninput = () => sessionStorage.setItem(DRAFT, field.value);
  const joining = document.getElementById("joining");
  const isInvited = document.body.classList.toggle("is-invited", invitation().has("password"));
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const next = document.querySelector(isInvited ? "#joining button" : ".tile input");
    if (next instanceof HTMLElement) next[isInvited ? "click" : "focus"]();
  };
  if (!isInvited || !(joining instanceof HTMLDetailsElement)) return;
  joining.open = true;
  for (const each of joining.querySelectorAll("input"))
    each.value = invitation().get(each.name) ?? "";
}
