// The server draws every screen. This script keeps the connection, shows what comes, and sends
// what the person chose.

import { listen } from "./controls.js";
import { byId } from "./dom.js";
import { Line } from "./line.js";
import { fillInLobby, invitation, isShared, typedName } from "./lobby.js";
import { hideNotice, showNotice, showOffline } from "./notices.js";
import { Stage } from "./stage.js";

/** @import { Message, Request } from "./types.js" */

const stage = new Stage(fillInLobby);
const line = new Line(receive, showOffline);

/** @param {Message} message */
function receive(message) {
  if (message.type === "screens") {
    stage.play(message);
    // An invitation holds until the person is in a room or at a table.
    const isSeated = message.place?.was_waiting || message.place?.was_playing;
    if (isSeated && location.hash) history.replaceState(null, "", location.search || "./");
  } else if (message.type === "notice") {
    stage.isWaiting = false;
    showNotice(message.text, message.final);
  }
}

/** @param {Request} request */
function ask(request) {
  if (stage.isWaiting) return;
  hideNotice();
  if (stage.kind === "lobby") line.open(typedName(), request);
  else stage.isWaiting = line.send(request);
}

listen(ask, stage);
fillInLobby();
byId("again").addEventListener("click", () => {
  hideNotice();
  line.comeBack();
});
// Within a tab, a link that differs only after the # loads nothing.
addEventListener("hashchange", () => location.reload());
if (line.name && invitation().has("password")) line.open(line.name, { type: "return" });
else if (line.name || !isShared) line.comeBack();
